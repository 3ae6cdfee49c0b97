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

use super::fields::{FIELD_COUNT, Fields};
use super::pattern::{self, Pattern, TEMPLATE, Value};
use super::values;
use crate::scan::simd::{self, Window};

/// Past this, the layouts are forgotten: their writer does not repeat itself.
const MOST_STEPS: usize = 4096;
const LONGEST_EVENT: usize = 16 << 10;
const NO_STEP: u32 = u32::MAX;

/// A step looks at this many bytes: its template, and a window after that.
const REACH: usize = TEMPLATE + size_of::<Window>();

struct Node {
    pattern: Pattern,
    /// Where to go on after a match, and what to try instead after none.
    next: u32,
    other: u32,
}

pub(super) struct Layouts {
    steps: Vec<Node>,
    first: u32,
}

impl Default for Layouts {
    fn default() -> Self {
        Self { steps: Vec::new(), first: NO_STEP }
    }
}

impl Layouts {
    /// Reads the separator and the event at `first`, and says where the event starts and ends.
    #[inline(always)]
    pub fn read(&self, text: &[u8], first: usize, fields: &mut Fields) -> Option<Range<usize>> {
        let (mut step, mut at) = (self.steps.get(self.first as usize)?, first);
        loop {
            let (pattern, near) = (&step.pattern, simd::chunk::<REACH>(text, at)?);
            let length = usize::from(pattern.length) % TEMPLATE;
            let (window, start) = (simd::chunk(near, length)?, at + length);
            let end = match pattern.value {
                _ if !pattern.admits(near.first_chunk()?) => None,
                Value::None | Value::End => Some(start),
                Value::String => values::string_end(window, text, start),
                Value::Number => values::number_end(window, text, start),
                Value::Start => values::microseconds(window, text, start, &mut fields.start),
                Value::Duration => values::microseconds(window, text, start, &mut fields.duration),
                Value::Array => values::array_end(text, start),
            };
            let Some(end) = end else {
                step = self.steps.get(step.other as usize)?;
                continue;
            };
            if pattern.has_fixed_fields {
                for &(field, [from, to]) in &pattern.fixed {
                    fields.tokens[usize::from(field) % FIELD_COUNT] =
                        [at as u32 + from, at as u32 + to];
                }
                if let Some([offset, whole, fraction]) =
                    pattern.start.map(|start| start.map(usize::from))
                {
                    fields.start = values::nanoseconds(
                        simd::chunk(near, offset % TEMPLATE)?,
                        whole,
                        fraction,
                    )?;
                }
            }
            if pattern.value == Value::End {
                return Some(first + usize::from(pattern.field)..end);
            }
            let quote = u32::from(pattern.value == Value::String);
            fields.tokens[usize::from(pattern.field) % FIELD_COUNT] =
                [start as u32 - quote, end as u32];
            at = end;
            step = self.steps.get(step.next as usize)?;
        }
    }

    /// Learns from a valid event, which follows `separator`, and from its fields.
    pub fn learn(&mut self, separator: &[u8], event: &[u8], fields: &Fields) {
        if fields.is_irregular || separator.len() + event.len() > LONGEST_EVENT {
            return;
        }
        let Some(patterns) = pattern::of_event(separator, event, fields) else { return };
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
