//! Where the fields of a layout's events lie, and taking them from there.

use std::ops::Range;

use super::fields::{Field, Fields};
use super::pattern::{Place, STEPS, Token, Tokens};
use crate::scan::lines::Digits;
use crate::scan::simd;
use selftime_core::base::time::MICROSECONDS;

/// Where in the text each step of one event has begun.
pub(super) struct Steps(pub [u32; STEPS]);

impl Steps {
    #[inline(always)]
    fn at(&self, place: Place) -> usize {
        self.0[usize::from(place.step)] as usize + usize::from(place.offset)
    }

    #[inline(always)]
    pub fn range(&self, token: Token) -> Range<usize> {
        self.at(token.start)..self.at(token.end)
    }
}

/// Worked out once for each layout.
pub(super) struct Places {
    /// The length of what stands between two events.
    pub separator: usize,
    tokens: Tokens,
    /// A `ts` that lies in a template, and where it ends.
    start: Option<(Digits, Place)>,
    pub call: Option<CallPlaces>,
}

/// Of a layout that has all that a call needs, and nothing that calls for a second look.
pub(super) struct CallPlaces {
    phase: Place,
    /// `pid` and `tid`, each with a mask for its digits.
    ids: [(Place, u64); 2],
    pub name: Token,
    pub category: Token,
}

impl Places {
    /// `event` is the one from which the layout is learned.
    pub fn new(separator: usize, tokens: Tokens, event: &[u8], fields: &Fields) -> Self {
        let token = |field: Field| {
            tokens.iter().find(|it| it.0 == field as usize).map(|it| it.1).unwrap_or_default()
        };
        let id = |field| {
            let length = token(field).fixed_length().filter(|&length| length <= 8)?;
            Some((token(field).start, simd::first_bytes(length.into())))
        };
        let is_usual = token(Field::Phase).fixed_length() == Some(3)
            && !fields.has(Field::SummaryArgument)
            && !fields.has(Field::Correlation);
        let call = id(Field::Pid).zip(id(Field::Tid)).filter(|_| is_usual).map(|ids| CallPlaces {
            phase: token(Field::Phase).start,
            ids: ids.into(),
            name: token(Field::Name),
            category: token(Field::Category),
        });
        let (start, text) = (token(Field::Start), fields.token(event, Field::Start as usize));
        let digits = start.fixed_length().and(Digits::like(text, Some(b'.'), MICROSECONDS));
        Self { separator, tokens, start: digits.zip(Some(start.end)), call }
    }

    /// In nanoseconds, where `ts` lies in a template.
    #[inline(always)]
    pub fn start(&self, text: &[u8], steps: &Steps) -> Option<i64> {
        let (digits, end) = self.start.as_ref()?;
        digits.before(text, steps.at(*end))
    }

    pub fn fields(&self, steps: &Steps, [start, duration]: [i64; 2]) -> Fields {
        let mut fields = Fields { start, duration, ..Fields::default() };
        for &(field, token) in &self.tokens {
            fields.tokens[field] = [token.start, token.end].map(|place| steps.at(place) as u32);
        }
        fields
    }
}

impl CallPlaces {
    #[inline(always)]
    pub fn phase(&self, text: &[u8], steps: &Steps) -> Option<u8> {
        text.get(steps.at(self.phase) + 1).copied()
    }

    /// As they are spelt.
    #[inline(always)]
    pub fn ids(&self, text: &[u8], steps: &Steps) -> Option<[u64; 2]> {
        let id = |(place, mask): (Place, u64)| {
            Some(u64::from_le_bytes(*simd::chunk(text, steps.at(place))?) & mask)
        };
        Some([id(self.ids[0])?, id(self.ids[1])?])
    }
}
