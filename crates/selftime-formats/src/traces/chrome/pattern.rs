//! The steps of a layout, learned from one event.

use wide::u8x16;

use super::fields::{Field, Fields, NO_FIELD};
use crate::scan::json;

/// A template is shorter than this.
pub(super) const TEMPLATE: usize = 64;

/// What follows a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Value {
    /// The next template.
    None,
    /// The text of a string, whose opening quote ends the template.
    String,
    Number,
    Start,
    Duration,
    Array,
    /// The template ends the event.
    End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Pattern {
    /// For each byte, the least that it may be, and how far above that it may lie.
    least: [u8x16; TEMPLATE / 16],
    leeway: [u8x16; TEMPLATE / 16],
    pub length: u8,
    /// The phase, `pid` and `tid`, if they lie in this template, and where.
    pub fixed: [(u8, [u32; 2]); 3],
    /// If `ts` lies in it: its offset, and its digits before and after the point.
    pub start: Option<[u8; 3]>,
    pub has_fixed_fields: bool,
    pub value: Value,
    /// Where the value goes; at the end, the length of the separator before the event.
    pub field: u8,
}

impl Pattern {
    const EMPTY: Self = Self {
        least: [u8x16::new([0; 16]); TEMPLATE / 16],
        leeway: [u8x16::new([u8::MAX; 16]); TEMPLATE / 16],
        length: 0,
        fixed: [(NO_FIELD as u8, [0; 2]); 3],
        start: None,
        has_fixed_fields: false,
        value: Value::None,
        field: NO_FIELD as u8,
    };

    #[inline(always)]
    pub fn admits(&self, bytes: &[u8; TEMPLATE]) -> bool {
        let lanes: [u8x16; TEMPLATE / 16] = bytemuck::cast(*bytes);
        let excess =
            |lane: usize| (lanes[lane] - self.least[lane]).saturating_sub(self.leeway[lane]);
        let excess = if self.length <= 16 {
            excess(0)
        } else {
            excess(0) | excess(1) | excess(2) | excess(3)
        };
        excess.cmp_eq(u8x16::splat(0)).all()
    }
}

struct Learner {
    done: Vec<Pattern>,
    current: Pattern,
}

impl Learner {
    fn close(&mut self, value: Value, field: u8) {
        self.done.push(Pattern {
            value,
            field,
            ..std::mem::replace(&mut self.current, Pattern::EMPTY)
        });
    }

    fn make_room(&mut self, bytes: usize) {
        if usize::from(self.current.length) + bytes >= TEMPLATE {
            self.close(Value::None, NO_FIELD as u8);
        }
    }

    fn allow(&mut self, least: u8, greatest: u8) {
        self.make_room(1);
        let at = usize::from(self.current.length);
        self.current.least[at / 16].as_array_mut()[at % 16] = least;
        self.current.leeway[at / 16].as_array_mut()[at % 16] = greatest - least;
        self.current.length += 1;
    }

    fn literal(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.allow(byte, byte));
    }

    /// Puts a value into the template, if it is of a kind that keeps its width.
    fn try_inline(&mut self, field: usize, token: &[u8]) -> bool {
        let whole = token.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let is_integer = whole == token.len() && whole <= 16;
        let has_nanoseconds = (1..=16).contains(&whole)
            && matches!(&token[whole..], [b'.', digits @ ..] if digits.len() == 3 && digits.iter().all(u8::is_ascii_digit));
        let place = [Field::Phase, Field::Pid, Field::Tid]
            .iter()
            .position(|&fixed| fixed as usize == field);
        let fits = match place {
            Some(0) => matches!(token, [b'"', letter, b'"'] if letter.is_ascii_alphabetic()),
            Some(_) => is_integer,
            None => field == Field::Start as usize && (is_integer || has_nanoseconds),
        };
        if !fits {
            return false;
        }
        // Keep the byte after the value in this template, so that a wider value fails here, where
        // other templates can still be tried.
        self.make_room(token.len() + 1);
        let at = self.current.length;
        match place {
            Some(place) => {
                self.current.fixed[place] =
                    (field as u8, [at.into(), u32::from(at) + token.len() as u32])
            }
            None => self.current.start = Some([at, whole as u8, if is_integer { 0 } else { 3 }]),
        }
        self.current.has_fixed_fields = true;
        for (index, &byte) in token.iter().enumerate() {
            match byte {
                b'A'..=b'Z' => self.allow(b'A', b'Z'),
                b'a'..=b'z' => self.allow(b'a', b'z'),
                b'0'..=b'9' => self.allow(if index == 0 && whole > 1 { b'1' } else { b'0' }, b'9'),
                _ => self.allow(byte, byte),
            }
        }
        true
    }
}

/// `None` where a field is no string, number or array, or has two uses.
pub(super) fn of_event(separator: &[u8], event: &[u8], fields: &Fields) -> Option<Vec<Pattern>> {
    let mut learner = Learner { done: Vec::new(), current: Pattern::EMPTY };
    learner.literal(separator);
    let mut unplaced = fields.tokens.iter().filter(|token| token[1] != 0).count();
    let mut at = 0;
    while let Some(&byte) = event.get(at) {
        let value = match byte {
            b'"' => Value::String,
            b'[' => Value::Array,
            _ if json::starts_number(&event[at..]) => Value::Number,
            _ => Value::None,
        };
        let end =
            at + if value == Value::None { 1 } else { json::value_length(&event[at..]).ok()? };
        let (token, range) = (&event[at..end], [at as u32, end as u32]);
        at = end;
        if value == Value::None || event[end..].trim_ascii_start().starts_with(b":") {
            learner.literal(token);
            continue;
        }
        let field = fields.tokens.iter().position(|token| *token == range).unwrap_or(NO_FIELD);
        unplaced -= usize::from(field != NO_FIELD);
        if !learner.try_inline(field, token) {
            learner.literal(if value == Value::String { b"\"" } else { b"" });
            let times = [(Field::Start, Value::Start), (Field::Duration, Value::Duration)];
            let time =
                times.into_iter().find(|time| time.0 as usize == field && value == Value::Number);
            learner.close(time.map_or(value, |time| time.1), field as u8);
        }
    }
    learner.close(Value::End, separator.len().try_into().ok()?);
    (unplaced == 0).then_some(learner.done)
}
