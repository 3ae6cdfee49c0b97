//! The fast path: checks an event against the layouts already seen.
//!
//! A writer repeats a few layouts millions of times. A layout is a chain of steps. Each is a
//! template, in which every byte has a range, and then a value of any length. Ids, the phase and
//! the timestamp seldom change their width, so they lie inside a template:
//!
//! ```text
//! ,{"ts":251036711.188,"ph":"B","pid":5331,"name":"  sort"     }
//! ,{"ts":ddddddddd.ddd,"ph":"L","pid":dddd,"name":"  string    }
//! └──────────────────── template ─────────────────┘            └ end
//! ```
//!
//! A layout is learned from an event that the plain path has accepted, and each value is checked
//! against the same grammar, so whatever matches is an event that the plain path would read alike.
//! Layouts share their beginnings in a trie.

use std::ops::Range;

use super::fields::{Fields, UNREAD};
use super::pattern::{self, Pattern, TEMPLATE, Value};
use super::places::{Places, Steps};
use super::values;
use crate::scan::simd::{self, Window};

/// Past this, the layouts are forgotten: their writer does not repeat itself.
const MOST_STEPS: usize = 4096;
const LONGEST_EVENT: usize = 16 << 10;
const NO_STEP: u32 = u32::MAX;

/// A step looks at this many bytes: its template, and a window after that.
const REACH: usize = TEMPLATE + size_of::<Window>();

/// The pattern comes first, so that no load of it straddles two lines of the cache.
#[repr(C, align(64))]
struct Node {
    pattern: Pattern,
    /// Where to go on after a match, and what to try instead after none. After the end of an event,
    /// `next` is the index of its places.
    next: u32,
    other: u32,
}

pub(super) struct Layouts {
    steps: Vec<Node>,
    first: u32,
    places: Vec<Places>,
}

/// An event of a known layout.
pub(super) struct Match<'a> {
    pub range: Range<usize>,
    pub places: &'a Places,
    /// `ts` and `dur` in nanoseconds, or else [`UNREAD`].
    pub times: [i64; 2],
}

impl Default for Layouts {
    fn default() -> Self {
        Self { steps: Vec::new(), first: NO_STEP, places: Vec::new() }
    }
}

impl Layouts {
    /// Reads the separator and the event at `first`, and notes where its `steps` begin.
    #[inline(always)]
    pub fn read(&self, text: &[u8], first: usize, steps: &mut Steps) -> Option<Match<'_>> {
        let (mut step, mut at, mut count) = (self.steps.get(self.first as usize)?, first, 0u8);
        let [mut time, mut duration] = [UNREAD; 2];
        loop {
            let (pattern, near) = (&step.pattern, simd::chunk::<REACH>(text, at)?);
            let length = usize::from(pattern.length) % TEMPLATE;
            let (window, start) = (simd::chunk(near, length)?, at + length);
            steps.0[usize::from(count)] = at as u32;
            let end = match pattern.value {
                _ if !pattern.admits(near.first_chunk()?) => None,
                Value::None => Some(start),
                Value::String => values::string_end(window, text, start),
                Value::Number => values::number_end(window, text, start),
                Value::Start => values::microseconds(window, text, start, &mut time),
                Value::Duration => values::microseconds(window, text, start, &mut duration),
                Value::Array => values::array_end(text, start),
                Value::End => {
                    let places = self.places.get(step.next as usize)?;
                    let time = places.start(text, steps).unwrap_or(time);
                    let range = first + places.separator..start;
                    return Some(Match { range, places, times: [time, duration] });
                }
            };
            let next = match end {
                Some(end) => {
                    (at, count) = (end, count + 1);
                    step.next
                }
                None => step.other,
            };
            step = self.steps.get(next as usize)?;
        }
    }

    /// Learns from a valid event, which follows `separator`, and from its fields.
    pub fn learn(&mut self, separator: &[u8], event: &[u8], fields: &Fields) {
        if fields.is_irregular || separator.len() + event.len() > LONGEST_EVENT {
            return;
        }
        let Some((patterns, tokens)) = pattern::of_event(separator, event, fields) else { return };
        if self.steps.len() + patterns.len() > MOST_STEPS {
            *self = Self::default();
        }
        let mut previous: Option<usize> = None;
        for pattern in patterns {
            let index = self.take_choice(previous, &pattern).unwrap_or(self.steps.len() as u32);
            if index as usize == self.steps.len() {
                self.steps.push(Node { pattern, next: NO_STEP, other: NO_STEP });
            }
            // Try this step first from now on. The old first choice has just failed, and may never
            // match again, as when the timestamps have grown a digit.
            self.steps[index as usize].other = std::mem::replace(self.first_after(previous), index);
            previous = Some(index as usize);
        }
        if *self.first_after(previous) == NO_STEP {
            *self.first_after(previous) = self.places.len() as u32;
            self.places.push(Places::new(separator.len(), tokens, event, fields));
        }
    }

    fn first_after(&mut self, previous: Option<usize>) -> &mut u32 {
        previous.map_or(&mut self.first, |previous| &mut self.steps[previous].next)
    }

    /// Unlinks the step with this pattern from the choices after `previous`, if it is among them.
    fn take_choice(&mut self, previous: Option<usize>, pattern: &Pattern) -> Option<u32> {
        let (mut before, mut index) = (None, *self.first_after(previous));
        while self.steps.get(index as usize)?.pattern != *pattern {
            (before, index) = (Some(index as usize), self.steps[index as usize].other);
        }
        let after = self.steps[index as usize].other;
        match before {
            Some(before) => self.steps[before].other = after,
            None => *self.first_after(previous) = after,
        }
        Some(index)
    }
}
