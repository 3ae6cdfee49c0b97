//! Turns the spans of one track, sorted by start, into starts and ends in time order.
//!
//! Spans may cross. Neither is cut short, and the later one lies on top:
//!
//! ```text
//! parent  [======....)         self 6, total 10
//! child          [=======)     self 7, total 7
//! ```

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::ToWalk;
use super::event::{Event, Kind, UNFINISHED};
use crate::base::error::Result;
use crate::base::limits::DEPTH;
use crate::base::time::unsigned;
use crate::profile::Total;
use crate::walk::{Call, Dispatcher, Outline};

/// Its maximum is the next call to close: the earliest end, and of equal ends the innermost call.
type Ending = (Reverse<i64>, Call);

/// Finds the calls among spans in order that need no [`Sweep`].
#[inline(never)]
pub fn outline_spans(outline: &mut Outline, spans: &[Event]) {
    outline.of_spans(spans, |span| {
        // Only the sweep reports a call without an end.
        let end = if span.is(Kind::UnclosedPair) { UNFINISHED } else { span.end() };
        (span.time..end, span.symbol)
    });
}

#[derive(Default)]
pub struct Sweep {
    /// Where calls without an end stop: at the track's latest timestamp.
    latest: i64,
    /// Open calls that each end no later than the one before: all of them, on a sound track.
    nested: Vec<Ending>,
    /// Open calls that outlive one of those.
    crossing: BinaryHeap<Ending>,
    /// Open `Source` calls, kept apart because crossing them is no problem.
    sources: BinaryHeap<Ending>,
    /// The time that unclosed calls, and that overlaps, have affected.
    unclosed: Total,
    overlapped: Total,
    has_unfinished: bool,
}

/// Adds `times` to the time `affected`, and says by how much that grows.
fn affect(affected: &mut Total, times: Range<i64>) -> u64 {
    let before = affected.time();
    affected.cover(unsigned(times.start)..unsigned(times.end));
    affected.time() - before
}

impl Sweep {
    pub fn depth(&self) -> usize {
        self.nested.len() + self.crossing.len() + self.sources.len()
    }

    pub fn open_calls(&self) -> Vec<Call> {
        self.nested.iter().chain(&self.crossing).chain(&self.sources).map(|it| it.1).collect()
    }

    /// Sweeps the loose spans, and hands the others on as they are where they fit in.
    pub fn take(
        &mut self,
        spans: &[Event],
        outline: &Outline,
        latest: i64,
        to: &mut ToWalk,
    ) -> Result<()> {
        self.latest = latest;
        for part in outline.parts() {
            let mut rest = part.events.clone();
            while !rest.is_empty() {
                rest.start = self.take_nested(spans, rest.clone(), outline, to)?;
            }
            spans.get(part.events.end).map_or(Ok(()), |loose| self.open(loose, to))?;
        }
        Ok(())
    }

    /// Takes those of the nested spans in `range` that start before the next open call ends, and
    /// says where it has stopped.
    fn take_nested(
        &mut self,
        spans: &[Event],
        range: Range<usize>,
        outline: &Outline,
        to: &mut ToWalk,
    ) -> Result<usize> {
        let first = range.start;
        self.close_until(spans[first].time, to)?;
        let bound = self.next_to_end().map_or(i64::MAX, |(end, _)| end.0);
        let starting_before =
            |time| first + spans[range.clone()].partition_point(|it| it.time < time);
        // The outline counts its calls from 1.
        let end = starting_before(bound);
        let last = outline.last_outermost(first + 1..end + 1) - 1;
        let has_room = Dispatcher::has_room_for_nested(self.depth());
        if spans[last].end() <= bound && has_room {
            to.dispatcher.take_nested(outline, first + 1..end + 1)?;
            return Ok(end);
        }
        // The last one crosses an open call, so it and those inside it take the plain way.
        let (fitting, end) =
            (if has_room { last } else { first }, starting_before(spans[last].end()).max(end));
        to.dispatcher.take_nested(outline, first + 1..fitting + 1)?;
        spans[fitting..end].iter().try_for_each(|span| self.open(span, to))?;
        Ok(end)
    }

    fn open(&mut self, span: &Event, to: &mut ToWalk) -> Result<()> {
        let (start, end) = (span.time, span.end().min(self.latest));
        self.close_until(start, to)?;
        self.has_unfinished |= span.end() == UNFINISHED;
        DEPTH.check(self.depth() + 1)?;
        let ending = (Reverse(end), to.dispatcher.enter(start, span.symbol, span.position())?);
        if span.end() == UNFINISHED || span.is(Kind::UnclosedPair) {
            to.reporter.unclosed_call(span.position(), affect(&mut self.unclosed, start..end));
            to.dispatcher.mark_unclosed(ending.1);
        }
        match self.nested.last().max(self.crossing.peek()) {
            _ if span.is(Kind::Source) => self.sources.push(ending),
            Some(&(Reverse(other_end), other)) if end > other_end => {
                let time = affect(&mut self.overlapped, start..other_end);
                to.reporter.overlap(span.position(), time, [other.symbol, span.symbol]);
                self.crossing.push(ending);
            }
            _ => self.nested.push(ending),
        }
        Ok(())
    }

    fn next_to_end(&self) -> Option<Ending> {
        self.nested.last().max(self.crossing.peek()).max(self.sources.peek()).copied()
    }

    fn close_until(&mut self, time: i64, to: &mut ToWalk) -> Result<()> {
        while let Some(next) = self.next_to_end().filter(|(end, _)| end.0 <= time) {
            if self.nested.last() == Some(&next) {
                self.nested.pop();
            } else if self.crossing.peek() == Some(&next) {
                self.crossing.pop();
            } else {
                self.sources.pop();
            }
            to.dispatcher.leave(next.0.0, next.1)?;
        }
        Ok(())
    }

    /// Says whether a call was unfinished.
    pub fn finish(&mut self, to: &mut ToWalk) -> Result<bool> {
        self.close_until(i64::MAX, to)?;
        Ok(self.has_unfinished)
    }
}
