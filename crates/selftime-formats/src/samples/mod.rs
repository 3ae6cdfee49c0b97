//! Sampled profiles, and cProfile's sums. speedscope's samples are read beside its events.

pub(crate) mod callgrind;
pub(crate) mod firefox;
pub(crate) mod folded;
pub(crate) mod jfr;
mod libraries;
mod namer;
pub(crate) mod perf;
pub(crate) mod perf_data;
pub(crate) mod pprof;
pub(crate) mod pstats;
mod text;
pub(crate) mod v8;

use crate::scan::json::{self, Step};
use selftime_core::base::error::{Error, Result, quoted};
use selftime_core::base::limits::{self, SAMPLES_HELD};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::time::{self, Unit};
use selftime_core::input::Source;

type Map<K, V> = hashbrown::HashMap<K, V, foldhash::fast::RandomState>;

/// The unit that a profile's name for one stands for, and the power of ten that converts to it.
pub(crate) fn unit_named(name: &str) -> (Unit, u32) {
    match (time::unit_exponent(name), name) {
        (Some(exponent), _) => (Unit::Nanoseconds, exponent),
        (None, "bytes") => (Unit::Bytes, 0),
        (None, "ticks") => (Unit::Ticks, 0),
        (None, _) => (Unit::Samples, 0),
    }
}

/// Adds to a list that a format needs whole before it can add anything up.
fn hold<T>(list: &mut Vec<T>, item: T) -> Result<()> {
    SAMPLES_HELD.check(list.len() + 1)?;
    limits::reserve(list, 1)?;
    list.push(item);
    Ok(())
}

/// Appends what `convert` makes of each item of a JSON array, or of none for `null`.
pub(crate) fn read_list<T>(
    source: &mut Source<'_>,
    list: &mut Vec<T>,
    convert: impl Fn(&[u8]) -> T,
) -> Step<()> {
    json::array(source, |source| Ok(hold(list, json::with_value(source, &convert)?)?))
}

pub(crate) fn index(text: &[u8]) -> Option<u32> {
    str::from_utf8(text).ok()?.parse().ok()
}

fn no_such_type<'a>(wanted: &str, present: impl Iterator<Item = &'a [u8]>) -> Error {
    let present = present.take(20).map(quoted).collect::<Vec<_>>().join(", ");
    Error::usage(message![
        Setting::SampleType,
        format!(" {} is not in this profile", quoted(wanted))
    ])
    .with_fix(format!("it has {present}"))
}

/// For a format whose samples mean nothing without what comes after them.
pub(crate) fn cut_off(source: &Source<'_>) -> Error {
    Error::malformed("the profile is cut off, and its samples cannot be named without the rest")
        .at(source.position())
        .cut_off(true)
        .with_fix("record or copy it again")
}
