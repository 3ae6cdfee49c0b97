//! Estimates the starts that OpenTelemetry's SDK for JavaScript has cut to the millisecond.
//!
//! It measures lengths exactly, so each span truly lay up to a millisecond later than it says.
//!
//! ```text
//! ms          0         1         2            0         1         2
//! recorded    [==)      [==)         placed    [==)        [==)
//!             [==)      [=====)                   [==)        [=====)
//!             [=====)                                [=====)
//! ```
//!
//! Children are put in a row wherever each can still start in its own millisecond and the row fits
//! in the parent. Otherwise they must have run side by side.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use selftime_core::base::error::Result;
use selftime_core::base::limits;
use selftime_core::order::{Span, SpanFlags};

pub(super) const MILLISECOND: u64 = 1_000_000;

/// Where the language is not stated, the sign is a whole start with an end that is not whole.
pub(super) fn may_be_cut(span: &Span) -> bool {
    span.start.is_multiple_of(MILLISECOND)
        && !span.flags.has(SpanFlags::OTHER_LANGUAGE)
        && (span.flags.has(SpanFlags::JAVASCRIPT) || !span.end.is_multiple_of(MILLISECOND))
}

/// Where the language is not stated, the starts of the children must bear the sign out. A server
/// among them may be another program's.
fn are_cut<'a>(parent: &Span, mut children: impl Iterator<Item = &'a Span> + Clone) -> bool {
    // Spans that all start at one round instant and end within its millisecond show nothing.
    let is_telling =
        parent.duration() >= MILLISECOND || children.clone().any(|it| it.start != parent.start);
    may_be_cut(parent)
        && (parent.flags.has(SpanFlags::JAVASCRIPT)
            || (is_telling
                && children.all(|it| it.is_server() || it.start.is_multiple_of(MILLISECOND))))
}

/// Whether only the cut makes `child` seem to start before `parent`.
pub(super) fn starts_within_cut(child: &Span, parent: &Span) -> bool {
    may_be_cut(child) && child.start.abs_diff(parent.start) < MILLISECOND
}

#[derive(Default)]
pub(super) struct Layout {
    /// The children, each with how much later than recorded it is placed.
    delays: Vec<(u32, i64)>,
    /// Of the children that have been placed.
    ends: BinaryHeap<Reverse<u64>>,
}

impl Layout {
    /// Each child, with how much later it lies within `parent` than their starts say. `children` go
    /// by their starts.
    pub fn delays(
        &mut self,
        parent: &Span,
        spans: &[Span],
        children: &[u32],
    ) -> Result<&[(u32, i64)]> {
        self.delays.clear();
        limits::reserve(&mut self.delays, children.len())?;
        self.delays.extend(children.iter().map(|&child| (child, 0)));
        if !are_cut(parent, children.iter().map(|&child| &spans[child as usize])) {
            return Ok(&self.delays);
        }
        // Only the last of a row can run on into the next millisecond, so the longest comes last.
        self.delays
            .sort_by_key(|&(child, _)| (spans[child as usize].start, spans[child as usize].end));
        for in_rows in [true, false] {
            let overrun = self.place(parent, spans, 0, in_rows);
            if overrun < MILLISECOND
                && (overrun == 0 || self.place(parent, spans, overrun, in_rows) == 0)
            {
                return Ok(&self.delays);
            }
        }
        self.delays.iter_mut().for_each(|(_, delay)| *delay = 0);
        Ok(&self.delays)
    }

    /// Places each child as early as it can be, if the parent truly started `late` after its
    /// recorded start. Gives how far they then run past its end.
    fn place(&mut self, parent: &Span, spans: &[Span], late: u64, in_rows: bool) -> u64 {
        let Self { delays, ends } = self;
        let span = |child: &(u32, i64)| &spans[child.0 as usize];
        let mut last_end = 0;
        ends.clear();
        ends.push(Reverse(parent.start.saturating_add(late)));
        for group in delays.chunk_by_mut(|one, next| span(one).start == span(next).start) {
            let start = span(&group[0]).start;
            let is_cut = start.is_multiple_of(MILLISECOND)
                && !span(&group[0]).flags.has(SpanFlags::OTHER_LANGUAGE);
            let next_millisecond = start.saturating_add(MILLISECOND);
            let mut now = start;
            while let Some(&Reverse(end)) =
                ends.peek().filter(|it| is_cut && it.0 < next_millisecond)
            {
                now = now.max(end);
                ends.pop();
            }
            // Nothing that starts in this millisecond can have waited for a longer span.
            let wait_for = |child: &(u32, i64)| {
                Some(span(child).duration()).filter(|&it| it < MILLISECOND).unwrap_or(0)
            };
            let last_start =
                now.saturating_add(group[..group.len() - 1].iter().map(wait_for).sum());
            let is_row = in_rows && is_cut && last_start < next_millisecond;
            for child in group {
                child.1 = (now - start).cast_signed() - late.cast_signed();
                let end = span(child).at(now).end;
                // A later end is that of work in the background, wherever the parent started.
                if span(child).end < parent.end.saturating_add(MILLISECOND) {
                    last_end = last_end.max(end);
                }
                if in_rows {
                    ends.push(Reverse(end));
                }
                now = now.saturating_add(if is_row { wait_for(child) } else { 0 });
            }
        }
        last_end.saturating_sub(parent.end.saturating_add(late))
    }
}
