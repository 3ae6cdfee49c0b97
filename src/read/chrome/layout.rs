//! The fast path: checks an event against the layouts already seen.
//!
//! A writer repeats a few layouts millions of times. Only the values differ:
//!
//! ```text
//! ,{"ts":  251036711.188  ,"ph":"  B  ","pid":  5331  ,"name":"  sort  "}
//! literal  time           literal  …
//! ```
//!
//! A layout is learned from an event that the real parser has accepted, and each value is checked
//! against JSON's grammar, so whatever matches is an event that the real parser would read alike.
//! Layouts share their beginnings in a trie.

use super::fields::{Field, Fields};
use crate::read::json;
use crate::read::scan::{self, Lanes, Window};
use crate::time::{self, MICROSECONDS};

/// Past this, the layouts are forgotten: their writer does not repeat itself.
const MOST_STEPS: usize = 8192;
const LONGEST_EVENT: usize = 16 << 10;
const NO_STEP: u32 = u32::MAX;
const NO_FIELD: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Value {
    /// The literal goes on in the next step.
    None,
    String,
    Number,
    Start,
    Duration,
    Array,
    /// The literal ends the event.
    End,
}

/// A literal of up to 16 bytes, and the value that follows it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Pattern {
    literal: [u8; 16],
    length: u8,
    value: Value,
    field: u8,
}

struct Step {
    pattern: Pattern,
    /// The bits of a comparison that lie beyond the literal.
    ignored: u32,
    /// Where to go on after a match, and what to try instead after none.
    next: u32,
    other: u32,
}

#[derive(Default)]
pub(super) struct Layouts {
    steps: Vec<Step>,
}

impl Layouts {
    /// Reads the separator and the event at `at`, and says where the event ends.
    #[inline(always)]
    pub fn read(&self, text: &[u8], mut at: usize, fields: &mut Fields) -> Option<usize> {
        let mut step = self.steps.first()?;
        loop {
            let Pattern { ref literal, length, value, field } = step.pattern;
            let start = at + usize::from(length);
            let end = if Lanes::at(text, at)?.equal(Lanes::new(literal)) | step.ignored != 0xFFFF {
                None
            } else {
                match value {
                    Value::None => Some(start),
                    Value::String => string_end(text, start),
                    Value::Number => number_end(text, start),
                    Value::Start => microseconds(text, start, &mut fields.start),
                    Value::Duration => microseconds(text, start, &mut fields.duration),
                    Value::Array => array_end(text, start),
                    Value::End => return Some(start),
                }
            };
            let Some(end) = end else {
                step = self.steps.get(step.other as usize)?;
                continue;
            };
            if let Some(token) = fields.tokens.get_mut(usize::from(field)) {
                *token = [start as u32 - u32::from(value == Value::String), end as u32];
            }
            at = end;
            step = self.steps.get(step.next as usize)?;
        }
    }

    /// Learns from a valid event, which follows `separator`, and from its fields.
    pub fn learn(&mut self, separator: &[u8], event: &[u8], fields: &Fields) {
        if separator.len() + event.len() > LONGEST_EVENT {
            return;
        }
        let Some(patterns) = patterns(separator, event, fields) else { return };
        if self.steps.len() + patterns.len() > MOST_STEPS {
            self.steps.clear();
        }
        let mut index = 0;
        for pattern in patterns {
            let fresh = self.steps.len() as u32;
            while let Some(step) =
                self.steps.get_mut(index as usize).filter(|step| step.pattern != pattern)
            {
                step.other = step.other.min(fresh);
                index = step.other;
            }
            if index == fresh {
                let ignored = 0xFFFF << pattern.length & 0xFFFF;
                self.steps.push(Step { pattern, ignored, next: NO_STEP, other: NO_STEP });
            }
            let fresh = self.steps.len() as u32;
            if pattern.value != Value::End {
                let step = &mut self.steps[index as usize];
                step.next = step.next.min(fresh);
                index = step.next;
            }
        }
    }
}

/// `None` where a field is no string, number or array, or has two uses.
fn patterns(separator: &[u8], event: &[u8], fields: &Fields) -> Option<Vec<Pattern>> {
    let mut patterns = Vec::new();
    let mut literal = separator.to_vec();
    let mut close = |literal: &mut Vec<u8>, value, field| {
        let count = literal.len().div_ceil(16);
        for (index, piece) in literal.chunks(16).enumerate() {
            let (value, field) =
                if index + 1 == count { (value, field) } else { (Value::None, NO_FIELD) };
            let mut pattern = Pattern { literal: [0; 16], length: piece.len() as u8, value, field };
            pattern.literal[..piece.len()].copy_from_slice(piece);
            patterns.push(pattern);
        }
        literal.clear();
    };
    let mut unplaced = fields.tokens.iter().filter(|token| token[1] != 0).count();
    let mut at = 0;
    while let Some(&byte) = event.get(at) {
        let mut value = match byte {
            b'"' => Value::String,
            b'-' | b'0'..=b'9' => Value::Number,
            b'[' => Value::Array,
            _ => Value::None,
        };
        let end = at + if value == Value::None { 1 } else { json::value_length(&event[at..])? };
        if value == Value::None || event[end..].trim_ascii_start().starts_with(b":") {
            literal.extend(&event[at..end]);
        } else {
            let field = fields.tokens.iter().position(|token| *token == [at as u32, end as u32]);
            unplaced -= usize::from(field.is_some());
            match value {
                Value::String => literal.push(b'"'),
                Value::Number if field == Some(Field::Start as usize) => value = Value::Start,
                Value::Number if field == Some(Field::Duration as usize) => value = Value::Duration,
                _ => {}
            }
            close(&mut literal, value, field.map_or(NO_FIELD, |field| field as u8));
        }
        at = end;
    }
    close(&mut literal, Value::End, NO_FIELD);
    // With a key given twice, what a value means would depend on the steps after it.
    (unplaced == 0 && !fields.has_repeats).then_some(patterns)
}

/// Past the quote that ends the string whose text starts at `at`.
#[inline(always)]
fn string_end(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        let stops = scan::mask(scan::chunk(text, at)?, Lanes::string_stops);
        at += stops.trailing_zeros() as usize;
        if stops != 0 {
            if *text.get(at)? == b'"' {
                return Some(at + 1);
            }
            at += escape_length(&text[at..])?;
        }
    }
}

fn escape_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Some(2),
        [b'\\', b'u', rest @ ..] if rest.get(..4)?.iter().all(u8::is_ascii_hexdigit) => Some(6),
        _ => None,
    }
}

/// The lengths of the whole part, of the fraction and of all of a number such as `12.345`, with at
/// most 16 digits before the point, no sign and no exponent.
#[inline(always)]
fn usual_number(window: &Window) -> Option<(usize, usize, usize)> {
    let others = !u64::from(scan::mask(window, Lanes::digits));
    let whole = others.trailing_zeros() as usize;
    if whole.wrapping_sub(1) >= 16 || (window[0] == b'0') & (whole > 1) {
        return None;
    }
    let (mut fraction, mut length) = (0, whole);
    if window[whole] == b'.' {
        fraction = (others >> (whole + 1)).trailing_zeros() as usize;
        length += 1 + fraction;
        if fraction == 0 || length >= 32 {
            return None;
        }
    }
    (window[length] | 0x20 != b'e').then_some((whole, fraction, length))
}

#[inline(always)]
fn number_end(text: &[u8], at: usize) -> Option<usize> {
    match usual_number(scan::chunk(text, at)?) {
        Some((_, _, length)) => Some(at + length),
        None => unusual_number_end(text, at),
    }
}

#[cold]
fn unusual_number_end(text: &[u8], at: usize) -> Option<usize> {
    matches!(text.get(at)?, b'-' | b'0'..=b'9')
        .then(|| Some(at + json::value_length(&text[at..])?))?
}

fn array_end(text: &[u8], at: usize) -> Option<usize> {
    (*text.get(at)? == b'[').then(|| Some(at + json::value_length(&text[at..])?))?
}

#[inline(always)]
fn microseconds(text: &[u8], at: usize, nanoseconds: &mut i64) -> Option<usize> {
    let window = scan::chunk(text, at)?;
    let Some((whole, fraction, length)) = usual_number(window) else {
        let end = unusual_number_end(text, at)?;
        *nanoseconds = time::decimal(&text[at..end], MICROSECONDS)?;
        return Some(end);
    };
    // Four digits of the fraction, as tenths of a nanosecond, decide the rounding.
    let digits = scan::word(window, whole + 1) & ((1 << (8 * fraction.min(4))) - 1);
    let rounded = (scan::eight_digits(digits << 32) as u32 + 5) / 10;
    *nanoseconds =
        i64::try_from(scan::number(window, 0, whole) * 1000 + u64::from(rounded)).ok()?;
    Some(at + length)
}
