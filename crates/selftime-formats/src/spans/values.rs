//! What the JSON tokens of a span say.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::scan::json::{members, pick, text};
use selftime_core::base::time::decimal;
use selftime_core::order::SpanKind;

/// Offers each member of an object whose keys are the names of attributes.
pub(super) fn attributes(token: &[u8], mut offer: impl FnMut(&str, &dyn Fn() -> String)) {
    members(token, |key, value| {
        offer(&String::from_utf8_lossy(key), &|| text(value).into_owned());
    });
}

/// Hexadecimal, perhaps after `0x`, or base64. An absent id is 0; `None` is one that cannot be read.
pub(super) fn id<T: TryFrom<u128>>(token: &[u8]) -> Option<T> {
    id_in(&text(token))?.try_into().ok()
}

pub(super) fn id_in(text: &str) -> Option<u128> {
    if text.ends_with('=') {
        big_endian(&STANDARD.decode(text).ok()?)
    } else {
        let mut digits = text.strip_prefix("0x").unwrap_or(text).chars();
        digits.try_fold(0u128, |id, it| Some(id.checked_mul(16)? | u128::from(it.to_digit(16)?)))
    }
}

pub(super) fn big_endian(bytes: &[u8]) -> Option<u128> {
    bytes.iter().try_fold(0u128, |id, &byte| Some(id.checked_mul(256)? | u128::from(byte)))
}

/// A number, in quotes or not, times ten to the `exponent`.
pub(super) fn number(token: &[u8], exponent: u32) -> Option<i64> {
    decimal(text(token).as_bytes(), exponent)
}

/// In nanoseconds; 0 where there is none.
pub(super) fn instant(token: &[u8], exponent: u32) -> u64 {
    if token.starts_with(b"{") {
        // A release of the exporter for JavaScript wrote the two halves, each with a sign.
        let [low, high] =
            pick(token, ["low", "high"]).map(|half| number(half, 0).map(|it| it as u32));
        return low.zip(high).map_or(0, |(low, high)| u64::from(high) << 32 | u64::from(low));
    }
    let whole = || text(token).parse::<u64>().ok()?.checked_mul(10u64.pow(exponent));
    whole().or_else(|| number(token, exponent)?.try_into().ok()).unwrap_or(0)
}

/// In nanoseconds. One without a zone is taken as UTC.
pub(super) fn date(text: &str) -> Option<u64> {
    let without_zone = || jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok();
    let time = text.parse::<jiff::Timestamp>().ok().or_else(without_zone)?;
    time.as_nanosecond().try_into().ok()
}

/// `server`, `SERVER`, `SPAN_KIND_SERVER`, `SpanKind.SERVER`, or OTLP's number for it.
pub(super) fn kind(token: &[u8]) -> SpanKind {
    named_kind(&text(token))
}

pub(super) fn named_kind(text: &str) -> SpanKind {
    match text.parse() {
        Ok(number) => numbered_kind(number),
        Err(_) => SpanKind::named(text.rsplit(['_', '.']).next().unwrap_or_default()),
    }
}

pub(super) fn numbered_kind(number: u64) -> SpanKind {
    match number {
        1 => SpanKind::INTERNAL,
        2 => SpanKind::SERVER,
        3 => SpanKind::CLIENT,
        4 => SpanKind::PRODUCER,
        5 => SpanKind::CONSUMER,
        _ => SpanKind::NONE,
    }
}
