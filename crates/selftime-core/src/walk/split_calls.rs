//! Calls that cross from one stretch into the next. Percentiles and the slowest calls need each call
//! whole, so the threads put its pieces together here.

use std::collections::HashMap;

use super::call_finder::Beginning;

/// What one stretch has seen of a call, or what several have.
#[derive(Clone, Copy, Default)]
pub(super) struct Piece {
    pub self_time: u64,
    pub duration: u64,
    /// Known where the call starts.
    pub is_counted: bool,
    /// The numbers of the stretches in which it starts and ends.
    pub first: Option<u64>,
    pub last: Option<u64>,
    /// Of a call that may be among the slowest.
    pub beginning: Option<Beginning>,
    pub end: Option<i64>,
}

/// By the call's serial number: the sum of its pieces so far, and how many they are.
#[derive(Default)]
pub(super) struct SplitCalls(HashMap<u64, (Piece, u64)>);

impl SplitCalls {
    /// Gives the whole call once its last missing piece has come.
    pub fn add(&mut self, serial: u64, piece: Piece) -> Option<Piece> {
        let (sum, pieces) = self.0.entry(serial).or_default();
        *pieces += 1;
        *sum = Piece {
            self_time: sum.self_time + piece.self_time,
            duration: sum.duration + piece.duration,
            is_counted: sum.is_counted || piece.is_counted,
            first: sum.first.or(piece.first),
            last: sum.last.or(piece.last),
            beginning: sum.beginning.or(piece.beginning),
            end: sum.end.or(piece.end),
        };
        let is_whole = sum.last? - sum.first? + 1 == *pieces;
        is_whole.then(|| self.0.remove(&serial)).flatten().map(|(whole, _)| whole)
    }
}
