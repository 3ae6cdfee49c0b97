//! The steps of a layout, learned from one event.

use super::fields::{Field, Fields};
use crate::scan::json;

/// A template is shorter than this.
pub(super) const TEMPLATE: usize = 64;

/// A layout has fewer steps than this.
pub(super) const STEPS: usize = 256;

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
#[repr(C)]
pub(super) struct Pattern {
    /// For each byte, the least that it may be, and how far above that it may lie.
    least: [u8; TEMPLATE],
    leeway: [u8; TEMPLATE],
    pub length: u8,
    pub value: Value,
}

impl Pattern {
    const EMPTY: Self =
        Self { least: [0; TEMPLATE], leeway: [u8::MAX; TEMPLATE], length: 0, value: Value::None };

    #[inline(always)]
    pub fn admits(&self, bytes: &[u8; TEMPLATE]) -> bool {
        // Without an early exit, this becomes a few vector instructions.
        let mut excess = 0;
        for (at, byte) in bytes.iter().enumerate() {
            excess |= byte.wrapping_sub(self.least[at]).saturating_sub(self.leeway[at]);
        }
        excess == 0
    }
}

/// A byte of an event: so far into the template of this step.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub step: u8,
    pub offset: u8,
}

/// Where a field's value lies, quotes included. The default is empty, as for an absent field.
#[derive(Clone, Copy, Default)]
pub(super) struct Token {
    pub start: Place,
    pub end: Place,
}

impl Token {
    /// Its length, if it lies within a template and so has the same in each event.
    pub fn fixed_length(self) -> Option<u8> {
        (self.start.step == self.end.step).then(|| self.end.offset - self.start.offset)
    }
}

struct Learner {
    done: Vec<Pattern>,
    current: Pattern,
}

impl Learner {
    fn place(&self) -> Place {
        Place { step: self.done.len() as u8, offset: self.current.length }
    }

    fn close(&mut self, value: Value) {
        self.done.push(Pattern { value, ..std::mem::replace(&mut self.current, Pattern::EMPTY) });
    }

    fn make_room(&mut self, bytes: usize) {
        if usize::from(self.current.length) + bytes >= TEMPLATE {
            self.close(Value::None);
        }
    }

    fn allow(&mut self, least: u8, greatest: u8) {
        self.make_room(1);
        let at = usize::from(self.current.length);
        (self.current.least[at], self.current.leeway[at]) = (least, greatest - least);
        self.current.length += 1;
    }

    fn literal(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.allow(byte, byte));
    }

    /// Puts a value into the template, if it is of a kind that keeps its width.
    fn try_inline(&mut self, field: Option<usize>, token: &[u8]) -> Option<Token> {
        let is = |wanted: Field| field == Some(wanted as usize);
        let whole = token.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let fits = match &token[whole..] {
            _ if whole > 16 => false,
            [] => is(Field::Pid) || is(Field::Tid) || is(Field::Start),
            [b'.', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] => whole > 0 && is(Field::Start),
            [b'"', letter, b'"'] => letter.is_ascii_alphabetic() && is(Field::Phase),
            _ => false,
        };
        if !fits {
            return None;
        }
        // Keep the byte after the value in this template, so that a wider value fails here, where
        // other templates can still be tried.
        self.make_room(token.len() + 1);
        let start = self.place();
        for (index, &byte) in token.iter().enumerate() {
            match byte {
                b'A'..=b'Z' => self.allow(b'A', b'Z'),
                b'a'..=b'z' => self.allow(b'a', b'z'),
                b'0'..=b'9' => self.allow(if index == 0 && whole > 1 { b'1' } else { b'0' }, b'9'),
                _ => self.allow(byte, byte),
            }
        }
        Some(Token { start, end: self.place() })
    }

    /// Ends the template before a value of any length.
    fn leave_open(&mut self, field: Option<usize>, value: Value) -> Token {
        self.make_room(1);
        let start = self.place();
        self.literal(if value == Value::String { b"\"" } else { b"" });
        self.close(match value {
            Value::Number if field == Some(Field::Start as usize) => Value::Start,
            Value::Number if field == Some(Field::Duration as usize) => Value::Duration,
            _ => value,
        });
        Token { start, end: self.place() }
    }
}

/// The token of each field that an event has.
pub(super) type Tokens = Vec<(usize, Token)>;

/// `None` where a field is no string, number or array, or has two uses.
pub(super) fn of_event(
    separator: &[u8],
    event: &[u8],
    fields: &Fields,
) -> Option<(Vec<Pattern>, Tokens)> {
    let (mut learner, mut tokens) =
        (Learner { done: Vec::new(), current: Pattern::EMPTY }, Tokens::new());
    learner.literal(separator);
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
        let (text, range) = (&event[at..end], [at as u32, end as u32]);
        at = end;
        if value == Value::None || event[end..].trim_ascii_start().starts_with(b":") {
            learner.literal(text);
            continue;
        }
        let field = fields.tokens.iter().position(|token| *token == range);
        let token =
            learner.try_inline(field, text).unwrap_or_else(|| learner.leave_open(field, value));
        tokens.extend(field.zip(Some(token)));
    }
    learner.close(Value::End);
    let has_all = tokens.len() == fields.tokens.iter().filter(|token| token[1] != 0).count();
    (has_all && learner.done.len() < STEPS).then_some((learner.done, tokens))
}
