//! The self time of a span, and its time on the critical path.
//!
//! ```text
//! request   [==..............====.......==)     self: no child runs
//! auth        [======)
//! query         [===========)                   critical: ends last before the gap
//! render                        [======)        critical
//! ```
//!
//! `auth` ends after `query` starts, so making it faster would gain nothing. From its start to that
//! of `query`, the critical path is the request's own.

use std::cmp::Reverse;
use std::ops::Range;

use super::milliseconds::MILLISECOND;
use selftime_core::base::error::Result;
use selftime_core::base::limits;
use selftime_core::order::Span;

/// How much of `times` lies in `window`.
pub(super) fn within(times: Range<u64>, window: &Range<u64>) -> u64 {
    times.end.min(window.end).saturating_sub(times.start.max(window.start))
}

/// The time of `span` in `window` that no child covers. `children` go by their starts.
pub(super) fn self_time(span: &Span, spans: &[Span], children: &[u32], window: &Range<u64>) -> u64 {
    let (mut own, mut now) = (0, span.start);
    for child in children.iter().map(|&child| &spans[child as usize]) {
        own += within(now..child.start.min(span.end), window);
        now = now.max(child.end);
    }
    own + within(now..span.end, window)
}

/// A child, cut to its parent.
struct Candidate {
    start: u64,
    end: u64,
    /// Among its siblings; the first has the least.
    rank: u32,
}

/// Finds the critical paths of one trace after another.
#[derive(Default)]
pub(super) struct CriticalPath {
    /// By span: the part of it that the path goes through, itself or in its descendants.
    parts: Vec<Range<u64>>,
    candidates: Vec<Candidate>,
}

impl CriticalPath {
    pub fn begin_trace(&mut self, spans: &[Span], roots: &[u32]) -> Result<()> {
        self.parts.clear();
        limits::lengthen(&mut self.parts, spans.len(), 0..0)?;
        for root in roots.iter().map(|&root| root as usize) {
            self.parts[root] = spans[root].start..spans[root].end;
        }
        Ok(())
    }

    /// Goes back from the end of a span, whose parent has been walked, through each child that was
    /// the last to end. Gives the time in the gaps that lies in `window`.
    pub fn walk(
        &mut self,
        index: u32,
        spans: &[Span],
        children: &[u32],
        window: &Range<u64>,
    ) -> Result<u64> {
        let part = self.parts[index as usize].clone();
        if part.is_empty() || children.is_empty() {
            return Ok(within(part, window));
        }
        let cut = (0..).zip(children).map(|(rank, &child)| {
            let Span { start, end, .. } = spans[child as usize];
            Candidate { start: start.max(part.start), end: end.min(part.end), rank }
        });
        self.candidates.clear();
        limits::reserve(&mut self.candidates, children.len())?;
        self.candidates.extend(cut.filter(|it| it.start < it.end));
        self.candidates.sort_unstable_by_key(|it| (Reverse(it.end), it.rank));

        let (mut own, mut now) = (0, part.end);
        while let Some(child) = last_to_end(&self.candidates, now) {
            let end = child.end.min(now);
            self.parts[children[child.rank as usize] as usize] = child.start..end;
            own += within(end..now, window);
            now = child.start;
        }
        Ok(own + within(part.start..now, window))
    }
}

/// `candidates` go by falling end, and then by rank.
fn last_to_end(candidates: &[Candidate], now: u64) -> Option<&Candidate> {
    let ending_by = |time| &candidates[candidates.partition_point(|it| it.end > time)..];
    // A start may be cut to the millisecond where its parent's is not. Then a span seems to
    // outlast the start of the next. No child is looked at here twice, since each time `now` is at
    // least a millisecond earlier.
    let running = now.is_multiple_of(MILLISECOND).then(|| {
        let nearly_ended = ending_by(now.saturating_add(MILLISECOND - 1)).iter();
        let running = nearly_ended.take_while(|it| it.end >= now).filter(|it| it.start < now);
        running.min_by_key(|it| it.rank)
    });
    running.flatten().or_else(|| ending_by(now).first())
}
