//! Whether whole calls that cross show that several stacks have been taken for one.
//!
//! On one stack, a pause between a program's two looks at the clock can shift a caller against its
//! callee. That is rare, the callee still fits, and other calls of the two functions nest. Any other
//! crossing is of calls that interleave.

use std::collections::{BTreeMap, HashSet};

use selftime_core::base::error::{Error, Position, quoted};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::message::{Setting, message};
use selftime_core::collect::Trace;

use crate::logs::table::Layout;

const INTERLEAVE: &str = "calls interleave";

/// More pairs of functions than this are not remembered.
pub(super) const MOST_PAIRS: usize = 1 << 18;

#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub line: u64,
    /// The call that ends first, and the one that starts in it and outlasts it.
    pub names: [SymbolId; 2],
}

impl Crossing {
    pub fn refusal(self, layout: &Layout, trace: &Trace) -> Error {
        let [first, second] = self.names.map(|it| quoted(trace.symbols.names.function_name(it)));
        let apart = match layout.track.all().find(|&it| !layout.names[it].is_empty()) {
            Some(_) => "in one thread and request",
            None => "and no field tells them apart",
        };
        let cause = format!("{INTERLEAVE}, {apart}: {second} starts in {first} and outlasts it");
        Error::malformed(cause).at(Position::Line(self.line)).with_fix(message![
            "log the thread or the request of each; if the lines hold it, name it with ",
            Setting::Pattern,
            " or ",
            Setting::Column,
            " thread=KEY"
        ])
    }
}

pub(crate) fn is_interleaving(error: &Error) -> bool {
    error.cause().to_string().starts_with(INTERLEAVE)
}

/// What the whole calls of all stacks have shown. A pair is a caller and its callee.
#[derive(Default)]
pub(super) struct Crossings {
    pub calls: u64,
    nested: HashSet<[SymbolId; 2], foldhash::fast::RandomState>,
    /// How many crossings a pause may explain, and the first of each pair.
    pub shifts: u64,
    shifted: BTreeMap<[SymbolId; 2], Crossing>,
    first_unexplained: Option<Crossing>,
}

impl Crossings {
    #[inline]
    pub fn add_nested(&mut self, pair: [SymbolId; 2]) {
        if self.nested.len() < MOST_PAIRS {
            self.nested.insert(pair);
        }
    }

    pub fn has_nested(&self, pair: [SymbolId; 2]) -> bool {
        self.nested.contains(&pair)
    }

    /// `pair`: the two as they would nest, if the callee fits. Says whether they may.
    pub fn add(&mut self, crossing: Crossing, pair: Option<[SymbolId; 2]>) -> bool {
        let pair =
            pair.filter(|[caller, callee]| caller != callee && self.shifted.len() < MOST_PAIRS);
        match pair {
            Some(pair) => _ = self.shifted.entry(pair).or_insert(crossing),
            None => _ = self.first_unexplained.get_or_insert(crossing),
        }
        self.shifts += u64::from(pair.is_some());
        pair.is_some()
    }

    /// The first crossing that no pause explains.
    pub fn interleaving(&self) -> Option<Crossing> {
        const CALLS_PER_PAUSE: u64 = 50;
        let are_rare = self.shifts * CALLS_PER_PAUSE < self.calls;
        let doubtful =
            self.shifted.iter().filter(|(pair, _)| !are_rare || !self.has_nested(**pair));
        doubtful.map(|it| *it.1).chain(self.first_unexplained).min_by_key(|it| it.line)
    }
}
