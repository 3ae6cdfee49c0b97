//! V8's samples: in a `.cpuprofile` of their own, or in a Chrome trace beside its slices.

pub(crate) mod cpuprofile;
mod recording;
pub(crate) mod trace;

use serde::de::DeserializeOwned;

use selftime_core::base::time::{self, MICROSECONDS};

/// As nanoseconds. Hermes writes its numbers as strings.
fn microseconds(text: &[u8]) -> Option<i64> {
    let bare = text.strip_prefix(b"\"").and_then(|it| it.strip_suffix(b"\""));
    time::decimal(bare.unwrap_or(text), MICROSECONDS)
}

/// A byte that is not UTF-8 loses nothing.
fn parse_leniently<T: DeserializeOwned>(text: &[u8]) -> Option<T> {
    serde_json::from_str(&String::from_utf8_lossy(text)).ok()
}
