//! Finds the calls that start and end within one stretch of a track, and nest. That needs nothing
//! of what came before, so every thread can do it at once.
//!
//! ```text
//! ======)  [==================================        loose: an end and a start
//!  [=)       [=====)  [==)                            nested: three calls, in two parts
//! ```
//!
//! Whether the next event starts or ends a call is as good as random, and each wrong guess of the
//! processor costs more than the event itself. So the loops here do not branch on it.

use std::ops::Range;

use crate::base::ids::SymbolId;
use crate::base::vectors::widest;

/// Calls that lie deeper than this within the stretch make their callers loose.
const DEEPEST: usize = 255;

/// A start or an end.
#[derive(Clone, Copy)]
pub struct Edge {
    pub time: i64,
    pub symbol: SymbolId,
    pub name: SymbolId,
    pub is_end: bool,
    /// It is an end that closes the innermost call only if that has its name.
    pub must_match: bool,
}

#[derive(Clone, Copy, Default)]
pub struct NestedCall {
    pub start: i64,
    pub end: i64,
    pub symbol: SymbolId,
    /// An index into the outline. One that lies before a call's part means that it has no caller there.
    pub caller: u32,
}

/// Some events that make whole calls, and the loose one that follows them.
pub struct Part {
    pub calls: Range<usize>,
    pub events: Range<usize>,
}

#[derive(Default)]
pub struct Outline {
    /// By start. The first stands for no call.
    calls: Vec<NestedCall>,
    /// Each but the last is followed by a loose event.
    parts: Vec<Part>,
    next_part: [usize; 2],
    /// By call, on request: where it stands in the file.
    positions: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
struct OpenEdge {
    call: u32,
    name: SymbolId,
}

impl Outline {
    /// How much deeper than its loose events a stretch may reach.
    pub const DEPTH: usize = DEEPEST;

    pub fn calls(&self) -> &[NestedCall] {
        &self.calls
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Of some calls of a part, the last that has no caller among them. It is the last to end.
    pub fn last_outermost(&self, calls: Range<usize>) -> usize {
        let caller =
            |&call: &usize| Some(self.calls[call].caller as usize).filter(|it| calls.contains(it));
        std::iter::successors(Some(calls.end - 1), caller).last().unwrap_or(calls.start)
    }

    /// 0 unless the positions have been [noted](Self::note_positions).
    pub fn position(&self, call: usize) -> u64 {
        self.positions.get(call).copied().unwrap_or(0)
    }

    /// `place_of` gives the position of each outlined event, and whether it is an end.
    pub fn note_positions<T>(&mut self, events: &[T], place_of: impl Fn(&T) -> (u64, bool)) {
        self.positions.resize(events.len() + 2, 0);
        for part in &self.parts {
            let mut call = part.calls.start;
            for (position, is_end) in events[part.events.clone()].iter().map(&place_of) {
                // The next start overwrites that of an end.
                self.positions[call] = position;
                call += usize::from(!is_end);
            }
        }
    }

    fn clear(&mut self, events: usize) {
        self.calls.resize(self.calls.len().max(events + 2), NestedCall::default());
        self.parts.clear();
        self.next_part = [1, 0];
    }

    /// Ends a part before this call and this event. `skipped` calls belong to that event.
    fn end_part(&mut self, call: usize, event: usize, skipped: usize) {
        let [first_call, first_event] = self.next_part;
        self.parts.push(Part { calls: first_call..call, events: first_event..event });
        self.next_part = [call + skipped, event + 1];
    }

    /// The plain way: every one of so many events is loose.
    pub fn of_nothing(&mut self, events: usize) {
        self.clear(0);
        (0..=events).for_each(|event| self.end_part(1, event, 0));
    }

    /// Of starts and ends in time order.
    #[inline(always)]
    pub fn of_edges<T>(&mut self, events: &[T], edge_of: impl Fn(&T) -> Edge) {
        self.clear(events.len());
        // Place 0 stands for whatever was open before.
        let mut stack = [OpenEdge::default(); DEEPEST + 2];
        loop {
            let [first_call, first_event] = self.next_part;
            let (depth, count) = widest(
                #[inline(always)]
                || pair(&events[first_event..], &edge_of, &mut stack, &mut self.calls, first_call),
            );
            // Each call before an open one has had two events, but for its callers.
            let event_of =
                |call: usize, callers: usize| first_event + 2 * (call - first_call) - callers;
            for (callers, open) in stack[1..=depth].iter().enumerate() {
                self.end_part(open.call as usize, event_of(open.call as usize, callers), 1);
            }
            self.end_part(count, event_of(count, depth), 0);
            if event_of(count, depth) == events.len() {
                return;
            }
        }
    }

    /// Of whole calls, by start and then outermost first. Call `i + 1` is event `i`.
    #[inline(always)]
    pub fn of_spans<T>(&mut self, events: &[T], span_of: impl Fn(&T) -> (Range<i64>, SymbolId)) {
        /// So many of the innermost calls are looked at at once, and so many places lie below them.
        const REACH: usize = 4;
        self.clear(events.len());
        let (mut ends, mut open) = ([i64::MAX; REACH + DEEPEST + 1], [0u32; REACH + DEEPEST + 1]);
        let (mut depth, mut index) = (0u8, 0);
        loop {
            let calls = &mut self.calls[1..];
            while let Some((event, call)) = events.get(index).zip(calls.get_mut(index)) {
                let (Range { start, end }, symbol) = span_of(event);
                // The places below the stack must never end.
                let now = start.min(i64::MAX - 1);
                loop {
                    let innermost = &ends[depth.into()..][..REACH];
                    let ended = innermost.iter().map(|&end| u8::from(end <= now)).sum::<u8>();
                    depth -= ended;
                    if usize::from(ended) < REACH {
                        break;
                    }
                }
                let top = usize::from(depth) + REACH - 1;
                if end > ends[top] || end == i64::MAX || depth == u8::MAX {
                    break;
                }
                *call = NestedCall { start, end, symbol, caller: open[top] };
                (ends[top + 1], open[top + 1]) = (end, index as u32 + 1);
                (depth, index) = (depth + 1, index + 1);
            }
            for &call in &open[REACH..][..depth.into()] {
                self.end_part(call as usize, call as usize - 1, 1);
            }
            self.end_part(index + 1, index, 1);
            if index == events.len() {
                return;
            }
            (depth, index) = (0, index + 1);
        }
    }
}

/// Takes events up to the first that is loose or too deep, and writes their calls from `count` on.
/// Gives the number of open calls, and where the calls end.
#[inline(always)]
fn pair<T>(
    events: &[T],
    edge_of: impl Fn(&T) -> Edge,
    stack: &mut [OpenEdge; DEEPEST + 2],
    calls: &mut [NestedCall],
    mut count: usize,
) -> (usize, usize) {
    let mut depth = 0;
    for event in events {
        let Edge { time, symbol, name, is_end, must_match } = edge_of(event);
        let top = stack[depth];
        let next_depth = (depth + 1).wrapping_sub(2 * usize::from(is_end));
        if (name.0 ^ top.name.0) & u32::from(must_match).wrapping_neg() != 0 || next_depth > DEEPEST
        {
            break;
        }
        // After a start, the end that this writes is overwritten later. After an end, the new call
        // and its place on the stack are never read.
        calls[top.call as usize].end = time;
        let call = &mut calls[count];
        (call.start, call.symbol, call.caller) = (time, symbol, top.call);
        stack[depth + 1] = OpenEdge { call: count as u32, name };
        (depth, count) = (next_depth, count + usize::from(!is_end));
    }
    (depth, count)
}
