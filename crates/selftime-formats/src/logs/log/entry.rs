//! One entry of a log, and the order that entries must keep.

use std::ops::Range;

use selftime_core::base::error::{Error, Result, quoted};
use selftime_core::base::message::{Message, Setting, message};
use selftime_core::collect::Entry;
pub use selftime_core::profile::list::{id_out_of_range, numeric_id};

const FORM: &str = "write each entry as id:start:time or id:end:time, such as 0:start:5";

pub struct ParsedEntry<'a> {
    pub id: &'a [u8],
    pub stamp: Stamp,
    pub id_range: Range<usize>,
    pub stamp_range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub tick: i64,
    pub is_end: bool,
}

impl From<&Entry> for Stamp {
    fn from(entry: &Entry) -> Self {
        Self { tick: entry.time, is_end: entry.is_end() }
    }
}

impl Stamp {
    /// An inclusive end lies half a step after the start of its tick.
    #[inline(always)]
    pub fn may_follow(self, previous: Self, is_inclusive: bool) -> bool {
        let moment = |it: Self| i128::from(it.tick) << 64 | i128::from(it.is_end & is_inclusive);
        moment(previous) <= moment(self)
    }

    /// The instant of this entry, if it may come after `previous`.
    #[inline(always)]
    pub fn follow(self, previous: Option<Self>, is_inclusive: bool) -> Result<i64> {
        if let Some(previous) =
            previous.filter(|&previous| !self.may_follow(previous, is_inclusive))
        {
            return Err(self.out_of_order(previous));
        }
        if self.tick >= i64::MAX - 1 {
            Err(too_large())
        } else {
            Ok(self.tick + i64::from(self.is_end & is_inclusive))
        }
    }

    #[cold]
    fn out_of_order(self, previous: Self) -> Error {
        let (tick, before) = (self.tick, previous.tick);
        if tick == before {
            return Error::malformed(format!("tick {tick} would belong to two functions: the entry before ends with it, and this one starts with it"))
                .with_fix(message![format!("if an end means the instant {tick} itself, as from a real clock, use "), Setting::ExclusiveEnds]);
        }
        Error::malformed(format!("time runs backwards, from {before} to {tick}")).with_fix(
            message![
                "put the entries in time order; for a counter that overflows, use ",
                Setting::WrapBits
            ],
        )
    }
}

fn too_large() -> Error {
    Error::malformed("the timestamp is too large for 64 bits")
        .with_fix("count from the start of the run")
}

/// Reads `text`, which is one entry and nothing else. The id may hold colons.
/// An error comes with the faulty part of `text`.
pub fn parse_entry(text: &[u8]) -> Result<ParsedEntry<'_>, (Error, Range<usize>)> {
    let fault = |cause: &str, range, fix: Message| (Error::malformed(cause).with_fix(fix), range);
    let Ok(line) = str::from_utf8(text) else {
        return Err(fault("the entry is not UTF-8", 0..text.len(), "save the log as UTF-8".into()));
    };
    let mut parts = line.rsplitn(3, ':').map(str::trim);
    let (Some(tick), Some(kind), Some(id)) = (parts.next(), parts.next(), parts.next()) else {
        return Err(fault("this is not an entry of three parts", 0..text.len(), FORM.into()));
    };
    let range_of = |part: &str| {
        let start = part.as_ptr().addr() - line.as_ptr().addr();
        start..start + part.len()
    };
    let is_end = kind.eq_ignore_ascii_case("end");
    if !is_end && !kind.eq_ignore_ascii_case("start") {
        return Err(fault(
            &format!("{} is neither `start` nor `end`", quoted(kind)),
            range_of(kind),
            FORM.into(),
        ));
    }
    if id.is_empty() {
        return Err(fault("the entry has no id", range_of(id), FORM.into()));
    }
    let stamp_range = range_of(tick);
    match tick.parse() {
        Ok(tick) => Ok(ParsedEntry {
            id: id.as_bytes(),
            stamp: Stamp { tick, is_end },
            id_range: range_of(id),
            stamp_range,
        }),
        Err(_) if !tick.is_empty() && numeric_id(tick.as_bytes()).is_some() => {
            Err((too_large(), stamp_range))
        }
        Err(_) => {
            let cause = format!("the timestamp {} is not a whole number", quoted(tick));
            let fix = message!["write whole ticks; ", Setting::TimeUnit, " says how long one is"];
            Err(fault(&cause, stamp_range, fix))
        }
    }
}
