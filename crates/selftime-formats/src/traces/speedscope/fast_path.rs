//! The fast path: a writer spells every event alike, so only its three values need parsing.
//!
//! ```text
//! {"type":"O","frame":12,"at":3.25}
//! '-------' '--------'  '----'    '   the same text in every event
//! ```

use crate::scan::simd::{self, Lanes, POWERS_OF_TEN, Window};
use selftime_core::base::sorting::IndirectSort;
use selftime_core::order::Kind;

const LONGEST_TEXT: usize = 32;
/// The most digits that [`simd::number`] takes.
const MOST_DIGITS: usize = 16;

#[derive(Clone, Copy)]
enum Value {
    Letter,
    Frame,
    Time,
}

/// The fixed text between two values.
struct Text {
    halves: [Lanes; 2],
    length: usize,
    /// A bit for each of its bytes.
    mask: u32,
}

pub(super) struct Layout {
    /// In the writer's order, each with the text before it.
    values: [(Text, Value); 3],
    closing: Text,
    exponent: Option<u32>,
}

pub(super) struct Event {
    pub kind: Kind,
    pub frame: usize,
    pub time: i64,
    /// In bytes.
    pub length: usize,
}

impl Text {
    fn new(text: &[u8]) -> Option<Self> {
        let mut padded = [0; LONGEST_TEXT];
        padded.get_mut(..text.len())?.copy_from_slice(text);
        let halves = [Lanes::at(&padded, 0)?, Lanes::at(&padded, LONGEST_TEXT / 2)?];
        Some(Self { halves, length: text.len(), mask: ((1u64 << text.len()) - 1) as u32 })
    }

    /// Where the text ends, if it stands at `at`.
    #[inline(always)]
    fn skip(&self, bytes: &[u8], at: usize) -> Option<usize> {
        let bytes: &[u8; LONGEST_TEXT] = simd::chunk(bytes, at)?;
        let half = |half: usize| Some(Lanes::at(bytes, 16 * half)?.equal(self.halves[half]));
        (!(half(0)? | half(1)? << 16) & self.mask == 0).then_some(at + self.length)
    }
}

impl Layout {
    /// The layout of a valid event. Its `type`, `frame` and `at` are slices of it.
    pub fn of(event: &[u8], [kind, frame, at]: [&[u8]; 3], exponent: Option<u32>) -> Option<Self> {
        let [b'"', letter @ .., b'"'] = kind else { return None };
        let mut values = [(letter, Value::Letter), (frame, Value::Frame), (at, Value::Time)];
        values.indirect_sort_by_key(|(token, _)| token.as_ptr());
        let mut end = 0;
        let [first, second, third] = values.map(|(token, value)| {
            let start = token.as_ptr().addr() - event.as_ptr().addr();
            let text = Text::new(&event[std::mem::replace(&mut end, start + token.len())..start]);
            Some((text?, value))
        });
        Some(Self {
            values: [first?, second?, third?],
            closing: Text::new(&event[end..])?,
            exponent,
        })
    }

    /// The event that `bytes` begin with. `None` leaves it to the plain path.
    #[inline(always)]
    pub fn parse(&self, bytes: &[u8]) -> Option<Event> {
        let (mut letter, mut frame, mut time, mut at) = (0, 0, 0, 0);
        for (text, value) in &self.values {
            at = text.skip(bytes, at)?;
            let window = simd::chunk(bytes, at)?;
            let length;
            match value {
                Value::Letter => (letter, length) = (window[0], 1),
                Value::Frame => (frame, length) = whole_number(window)?,
                Value::Time => match self.exponent {
                    Some(exponent) => (time, length) = decimal(window, exponent as usize)?,
                    None => (time, length) = whole_number(window)?,
                },
            }
            at += length;
        }
        // `O` and `C` are as good as random, so they are told apart without a branch.
        let kind = if letter == b'C' { Kind::End } else { Kind::Begin };
        (letter == if kind == Kind::End { b'C' } else { b'O' }).then_some(Event {
            kind,
            frame: frame.try_into().ok()?,
            time: time.try_into().ok()?,
            length: self.closing.skip(bytes, at)?,
        })
    }
}

/// The digits that `window` begins with, as JSON allows them: their value and their count.
#[inline(always)]
fn digits(window: &Window) -> Option<(u64, usize)> {
    let count = Lanes::at(window, 0)?.digits().trailing_ones() as usize;
    let has_leading_zero = (window[0] == b'0') & (count > 1);
    ((1..=MOST_DIGITS).contains(&count) && !has_leading_zero)
        .then(|| (simd::number(window, 0, count), count))
}

/// `12` or `12.0`, and its length.
#[inline(always)]
fn whole_number(window: &Window) -> Option<(u64, usize)> {
    let (value, count) = digits(window)?;
    Some((value, if simd::chunk(window, count) == Some(b".0") { count + 2 } else { count }))
}

/// A decimal number times ten to the `exponent`, rounded half up, and its length.
#[inline(always)]
fn decimal(window: &Window, exponent: usize) -> Option<(u64, usize)> {
    let (whole, point) = digits(window)?;
    let whole = whole.checked_mul(*POWERS_OF_TEN.get(exponent)?)?;
    if window[point] != b'.' {
        return Some((whole, point));
    }
    let first = point + 1;
    let decimals = (simd::mask(window, Lanes::digits) >> first).trailing_ones() as usize;
    let kept = decimals.min(exponent);
    let fraction = if kept == 0 { 0 } else { simd::number(window, first, kept) };
    let rounds_up = (decimals > kept) & (window[first + kept] >= b'5');
    let fraction = fraction * POWERS_OF_TEN[exponent - kept] + u64::from(rounds_up);
    (decimals > 0).then_some((whole.checked_add(fraction)?, first + decimals))
}
