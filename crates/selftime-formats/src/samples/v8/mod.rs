//! V8's samples: in a `.cpuprofile` of their own, or in a Chrome trace beside its slices.

pub(crate) mod cpuprofile;
mod nodes;
mod recording;
pub(crate) mod trace;

use selftime_core::base::time::{self, MICROSECONDS};

/// As nanoseconds. Hermes writes its numbers as strings.
fn microseconds(text: &[u8]) -> Option<i64> {
    let bare = text.strip_prefix(b"\"").and_then(|it| it.strip_suffix(b"\""));
    time::decimal(bare.unwrap_or(text), MICROSECONDS)
}
