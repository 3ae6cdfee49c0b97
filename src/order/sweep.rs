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

use super::calls::{Calls, Reporter};
use super::event::{Event, Kind, UNFINISHED};
use super::extent::Extent;
use crate::base::error::Result;
use crate::base::limits::DEPTH;
use crate::base::problem::ProblemKind;
use crate::walk::{Call, Walker};

/// The greatest ends first: the earliest end, and of equal ends the innermost call.
type Ending = (Reverse<i64>, Call);

pub(crate) struct Sweep<'a, 'f> {
    walker: &'a mut Walker<'f>,
    extent: &'a Extent,
    report: Reporter<'a>,
    /// Open calls that each end no later than the one before: all of them, on a sound track.
    nested: Vec<Ending>,
    /// Open calls that outlive one of those.
    crossing: BinaryHeap<Ending>,
    /// Open `Source` calls, kept apart because crossing them is no problem.
    sources: BinaryHeap<Ending>,
    /// Spans with one and the same interval, whose order is settled once all are here.
    equals: Vec<Event>,
    has_unfinished: bool,
}

impl<'a, 'f> Sweep<'a, 'f> {
    pub fn new(walker: &'a mut Walker<'f>, extent: &'a Extent, report: Reporter<'a>) -> Self {
        let (nested, crossing, sources, equals) = Default::default();
        Self { walker, extent, report, nested, crossing, sources, equals, has_unfinished: false }
    }

    #[inline(always)]
    fn interval(&self, span: &Event) -> (i64, i64) {
        (span.time, span.end().min(self.extent.latest))
    }

    #[inline(never)]
    pub fn take(&mut self, spans: &[Event]) -> Result<()> {
        for (index, span) in spans.iter().enumerate() {
            let (start, end) = self.interval(span);
            if self.equals.first().is_some_and(|first| self.interval(first) != (start, end)) {
                self.open_equals()?;
            }
            // A call of no length holds no other, so only the steps show the order among such calls.
            let is_alone = self.equals.is_empty()
                && (spans.get(index + 1).is_some_and(|next| next.time != start)
                    || (start == end && !self.walker.keeps_steps()));
            if is_alone {
                self.open(span)?;
            } else {
                DEPTH.check(self.equals.len() + 1)?;
                self.equals.push(*span);
            }
        }
        Ok(())
    }

    /// The earlier in the file is the parent, unless the track's calls are written as they end.
    fn open_equals(&mut self) -> Result<()> {
        let mut equals = std::mem::take(&mut self.equals);
        if self.extent.is_written_as_calls_end() {
            equals.sort_unstable_by_key(|span| match span.is(Kind::Pair) {
                true => (true, span.position()),
                false => (false, !span.position()),
            });
        } else {
            equals.sort_unstable_by_key(Event::position);
        }
        equals.drain(..).try_for_each(|span| self.open(&span))?;
        self.equals = equals;
        Ok(())
    }

    #[inline(always)]
    fn open(&mut self, span: &Event) -> Result<()> {
        let (start, end) = self.interval(span);
        self.close_until(start)?;
        if span.end() == UNFINISHED {
            self.has_unfinished = true;
            self.report.timed(ProblemKind::UnclosedCall, span.position(), start, end);
        }
        DEPTH.check(self.nested.len() + self.crossing.len() + self.sources.len() + 1)?;
        let ending = (Reverse(end), self.walker.open(start, span.symbol, span.position())?);
        if span.is(Kind::Source) {
            self.sources.push(ending);
            return Ok(());
        }
        let next_end = |ending: Option<&Ending>| ending.map_or(i64::MAX, |ending| ending.0.0);
        let (nested_end, crossing_end) =
            (next_end(self.nested.last()), next_end(self.crossing.peek()));
        if end > nested_end.min(crossing_end) {
            self.report.timed(
                ProblemKind::Overlap,
                span.position(),
                start,
                nested_end.min(crossing_end),
            );
            self.crossing.push(ending);
        } else {
            self.nested.push(ending);
        }
        Ok(())
    }

    #[inline(always)]
    fn close_until(&mut self, time: i64) -> Result<()> {
        if !self.crossing.is_empty() || !self.sources.is_empty() {
            return self.close_amid_overlap(time);
        }
        while let Some((Reverse(end), call)) = self.nested.pop_if(|(end, _)| end.0 <= time) {
            self.walker.close(end, call)?;
        }
        Ok(())
    }

    fn close_amid_overlap(&mut self, time: i64) -> Result<()> {
        loop {
            let heads = [self.nested.last(), self.crossing.peek(), self.sources.peek()];
            let next = heads.into_iter().flatten().max().filter(|(end, _)| end.0 <= time);
            let Some(&(Reverse(end), call)) = next else { return Ok(()) };
            match heads.iter().position(|&head| head == next) {
                Some(0) => self.nested.pop(),
                Some(1) => self.crossing.pop(),
                _ => self.sources.pop(),
            };
            self.walker.close(end, call)?;
        }
    }

    /// Says whether a call was unfinished.
    pub fn finish(mut self) -> Result<bool> {
        self.open_equals()?;
        self.close_until(i64::MAX)?;
        Ok(self.has_unfinished)
    }
}
