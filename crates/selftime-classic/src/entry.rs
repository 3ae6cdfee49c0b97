//! One entry of a log, and the order that entries must keep.

use std::ops::Range;

use crate::Fault;

/// `id:start:tick` or `id:end:tick`, with where its parts lie.
#[derive(Debug)]
pub struct ParsedEntry<'a> {
    /// As it is written.
    pub id: &'a str,
    /// The rest.
    pub stamp: Stamp,
    /// The bytes of the id.
    pub id_range: Range<usize>,
    /// The bytes of the tick.
    pub stamp_range: Range<usize>,
}

/// When an entry happens, and which way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// The timestamp.
    pub tick: i64,
    /// Whether a call ends, or else starts.
    pub is_end: bool,
}

impl Stamp {
    /// Whether time does not run backwards. An inclusive end lies after a start in the same tick.
    #[inline(always)]
    pub fn may_follow(self, previous: Self, is_inclusive: bool) -> bool {
        let moment = |it: Self| i128::from(it.tick) << 64 | i128::from(it.is_end & is_inclusive);
        moment(previous) <= moment(self)
    }

    /// The instant of this entry, if it may come after `previous`.
    #[inline(always)]
    pub fn follow(self, previous: Option<Self>, is_inclusive: bool) -> Result<i64, Fault> {
        match previous.filter(|&previous| !self.may_follow(previous, is_inclusive)) {
            Some(previous) if previous.tick == self.tick => Err(Fault::SharedTick(self.tick)),
            Some(previous) => Err(Fault::Backwards(previous.tick, self.tick)),
            None if self.tick >= i64::MAX - 1 => Err(Fault::TooLarge),
            None => Ok(self.tick + i64::from(self.is_end & is_inclusive)),
        }
    }
}

/// An id that is a number, so that `007` and `7` are one function. Huge ones stop at the largest.
#[inline]
pub fn numeric_id(id: &[u8]) -> Option<u64> {
    let digit = |byte: &u8| char::from(*byte).to_digit(10).map(u64::from);
    id.iter().try_fold(0u64, |id, byte| Some(id.saturating_mul(10).saturating_add(digit(byte)?)))
}

/// Reads `text`, which is one entry and nothing else. The id may hold colons.
/// A fault comes with the part of `text` in which it lies.
pub fn parse_entry(text: &str) -> Result<ParsedEntry<'_>, (Fault, Range<usize>)> {
    let mut parts = text.rsplitn(3, ':').map(str::trim);
    let (Some(tick), Some(kind), Some(id)) = (parts.next(), parts.next(), parts.next()) else {
        return Err((Fault::NotThreeParts, 0..text.len()));
    };
    let range_of = |part: &str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        start..start + part.len()
    };
    let is_end = kind.eq_ignore_ascii_case("end");
    if !is_end && !kind.eq_ignore_ascii_case("start") {
        return Err((Fault::NeitherStartNorEnd(kind.to_owned()), range_of(kind)));
    }
    let (id_range, stamp_range) = (range_of(id), range_of(tick));
    if id.is_empty() {
        return Err((Fault::NoId, id_range));
    }
    match tick.parse() {
        Ok(tick) => Ok(ParsedEntry { id, stamp: Stamp { tick, is_end }, id_range, stamp_range }),
        Err(_) if !tick.is_empty() && numeric_id(tick.as_bytes()).is_some() => {
            Err((Fault::TooLarge, stamp_range))
        }
        Err(_) => Err((Fault::NotWhole(tick.to_owned()), stamp_range)),
    }
}
