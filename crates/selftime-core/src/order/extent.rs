//! What must be known of a whole track before it is walked.

use std::ops::Range;

use super::event::{Event, Family, Kind, UNFINISHED};

#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub first_start: Option<i64>,
    pub latest: i64,
    pub has_edges: bool,
    pub has_spans: bool,
    /// Start and end of the first and the last `Complete` event in the file.
    outer: Option<[(i64, i64); 2]>,
    starts_fall: bool,
    ends_fall: bool,
}

impl Default for Extent {
    fn default() -> Self {
        Self {
            first_start: None,
            latest: i64::MIN,
            has_edges: false,
            has_spans: false,
            outer: None,
            starts_fall: false,
            ends_fall: false,
        }
    }
}

impl Extent {
    /// Of events of one family in the order of the file. Also says whether they could be walked as
    /// they come.
    pub fn of(events: &[Event]) -> (Self, bool) {
        let mut extent = Self::default();
        let are_edges = events.first().is_some_and(|first| first.family() == Family::Edge);
        if are_edges && events.is_sorted_by_key(Event::moment) {
            let first_begin = events.iter().find(|it| it.is(Kind::Begin));
            first_begin.into_iter().chain(events.last()).for_each(|event| extent.note(event));
            return (extent, true);
        }
        if let Some(extent) = Self::of_whole_calls(events) {
            return (extent, !extent.starts_fall);
        }
        events.iter().for_each(|event| extent.note(event));
        let is_in_order = !are_edges
            && events.is_sorted_by_key(|span| span.time)
            && !events.iter().any(Event::is_unfinished);
        (extent, is_in_order)
    }

    /// The fast path, for `Complete` events that all have an end. It does not branch on their order.
    fn of_whole_calls(calls: &[Event]) -> Option<Self> {
        let outer = [calls.first()?, calls.last()?].map(|call| (call.time, call.end()));
        let (mut previous, mut earliest, mut latest) = (outer[0], i64::MAX, i64::MIN);
        let (mut starts_fall, mut ends_fall) = (false, false);
        for call in calls {
            let (start, end) = (call.time, call.end());
            if !call.is(Kind::Complete) {
                return None;
            }
            (earliest, latest) = (earliest.min(start), latest.max(end));
            starts_fall |= start < previous.0;
            ends_fall |= end < previous.1;
            previous = (start, end);
        }
        (latest != UNFINISHED).then_some(Self {
            first_start: Some(earliest),
            latest,
            has_edges: false,
            has_spans: true,
            outer: Some(outer),
            starts_fall,
            ends_fall,
        })
    }

    #[inline(always)]
    pub fn note(&mut self, event: &Event) {
        if self.first_start.is_none_or(|first| event.time < first) && !event.is(Kind::End) {
            self.first_start = Some(event.time);
        }
        self.latest = self.latest.max(event.time);
        if event.family() == Family::Edge {
            self.has_edges = true;
            return;
        }
        self.has_spans = true;
        if event.end() != UNFINISHED {
            self.latest = self.latest.max(event.end());
            if event.is(Kind::Complete) {
                self.follow([(event.time, event.end()); 2]);
            }
        }
    }

    /// Adds what comes next in the file.
    pub fn join(&mut self, next: &Self) {
        self.first_start = self.first_start.into_iter().chain(next.first_start).min();
        self.latest = self.latest.max(next.latest);
        self.has_edges |= next.has_edges;
        self.has_spans |= next.has_spans;
        self.starts_fall |= next.starts_fall;
        self.ends_fall |= next.ends_fall;
        if let Some(outer) = next.outer {
            self.follow(outer);
        }
    }

    #[inline(always)]
    fn follow(&mut self, [first, last]: [(i64, i64); 2]) {
        let [_, previous] = self.outer.get_or_insert([first; 2]);
        self.starts_fall |= first.0 < previous.0;
        self.ends_fall |= first.1 < previous.1;
        *previous = last;
    }

    pub fn has_events(&self) -> bool {
        self.has_edges || self.has_spans
    }

    /// Whether whole calls have been written as they start, and some of them nest.
    pub fn has_parents_first(&self) -> bool {
        self.ends_fall && !self.starts_fall
    }

    /// Of a span of this track.
    #[inline(always)]
    pub fn times_of(&self, span: &Event) -> Range<i64> {
        span.time..span.end().min(self.latest)
    }

    /// Of sorted spans with one interval, puts the parent first. That is the earlier in the file,
    /// unless the track's calls are written as they end.
    pub fn order_equal_spans(&self, spans: &mut [Event]) {
        let is_written_as_calls_end = self.starts_fall && !self.ends_fall;
        let rank = |span: &Event| match span.is(Kind::Pair) || span.is(Kind::UnclosedPair) {
            false if is_written_as_calls_end => (false, !span.position()),
            _ => (true, span.position()),
        };
        let end = |span: &Event| self.times_of(span).end;
        let is_equal = |a: &Event, b: &Event| a.time == b.time && end(a) == end(b);
        let mut rest = spans;
        while let Some(first) = rest.windows(2).position(|pair| is_equal(&pair[0], &pair[1])) {
            let count = rest[first..].iter().take_while(|it| is_equal(it, &rest[first])).count();
            let equal;
            (equal, rest) = rest[first..].split_at_mut(count);
            equal.sort_unstable_by_key(rank);
        }
    }
}
