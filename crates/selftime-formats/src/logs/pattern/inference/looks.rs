//! What a word of a log probably is, going by its looks alone.

use crate::logs::csv::Separator;
use crate::logs::pattern::names::is_among;
pub(super) use crate::logs::pattern::text::has_digit;
use selftime_core::base::time::unit_exponent;
use selftime_core::order::Kind;

#[rustfmt::skip]
const STARTS: &[&str] = &[
    "start", "begin", "enter", "entry", "call", "in", "b", "e", "entering", "entered", "started",
    "starting", "beginning", "calling", "opened", ">", ">>", ">>>", "->", "-->", "→",
];
#[rustfmt::skip]
const ENDS: &[&str] = &[
    "end", "exit", "stop", "leave", "return", "out", "e", "x", "exiting", "exited", "leaving",
    "left", "finish", "finished", "ended", "ending", "done", "completed", "complete", "failed",
    "stopped", "returned", "returning", "closed", "<", "<<", "<<<", "<-", "<--", "←",
];

/// Words that no sentence about a server's day has.
const TECHNICAL: &str = "enter entry entering entered begin";

/// An `E` may be either.
pub(crate) fn may_mean(word: &[u8], kind: Kind) -> bool {
    let words = if kind == Kind::Begin { STARTS } else { ENDS };
    words.iter().any(|it| word.eq_ignore_ascii_case(it.as_bytes()))
}

/// How many lines must pair up before these words are taken for events, and not for prose.
pub(super) fn lines_needed([start, end]: &[String; 2]) -> usize {
    if !start.contains(char::is_lowercase) || is_among(start.as_bytes(), TECHNICAL) {
        2
    } else if is_among(end.as_bytes(), "stop stopped closed left") {
        8
    } else {
        4
    }
}

/// `logged in` and `incoming call` end a sentence, and are no events of what stands before them.
pub(super) fn may_follow_name(word: &str) -> bool {
    !["in", "out", "call", "return", "left"].contains(&word)
}

pub(super) fn is_message_key(key: &str) -> bool {
    is_among(key.as_bytes(), "msg message")
}

/// The most telling first.
pub(super) const FUNCTION_KEYS: [&str; 9] =
    ["function", "func", "fn", "method", "span", "operation", "op", "name", "step"];

/// The words of a key, which may end in a unit: `elapsed_ms`.
fn has_part(key: &str, words: &str) -> bool {
    key.split(['_', '.', '-']).any(|part| is_among(part.as_bytes(), words))
}

pub(super) fn is_duration_key(key: &str) -> bool {
    has_part(key, "duration dur elapsed took latency")
}

pub(super) fn is_time_key(key: &str) -> bool {
    has_part(key, "t ts time timestamp at tick ticks cycles") || unit_exponent(key).is_some()
}

/// The power of ten to nanoseconds.
pub(super) fn unit_in_key(key: &str) -> Option<u32> {
    unit_exponent(key.rsplit(['_', '.', '-']).next()?)
}

pub(super) fn is_number(word: &str) -> bool {
    has_digit(word) && word.bytes().all(|it| it.is_ascii_digit() || it == b'.')
}

/// `shop.db`, `app::io`, `main.go`, `root`.
pub(super) fn is_logger(word: &str) -> bool {
    let is_path = word.trim_matches('.').contains('.') || word.contains("::");
    (is_path && word.starts_with(char::is_alphabetic)) || word == "root" || word == "__main__"
}

/// `worker-3`, `MainThread`, `t1`, `req-17`, a UUID.
pub(super) fn separator(word: &str) -> Option<Separator> {
    const THREADS: [&str; 9] =
        ["thread", "tid", "worker", "pool", "task", "exec", "core", "cpu", "goroutine"];
    let word = word.to_ascii_lowercase();
    let stem = word.trim_end_matches(|it: char| it.is_ascii_digit() || "-_# ".contains(it));
    let is_hexadecimal = word.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-');
    let is_id = is_hexadecimal && word.len() >= 8 && has_digit(&word) && !is_number(&word);
    let names_request =
        ["req-", "req_", "request-", "trace-"].iter().any(|it| word.starts_with(it));
    if is_id || (names_request && has_digit(&word)) {
        Some(Separator::Request)
    } else if word == "mainprocess" || (stem.ends_with("process") && has_digit(&word)) {
        Some(Separator::Process)
    } else {
        let is_numbered = ["t", "w"].contains(&stem) || THREADS.iter().any(|it| word.contains(it));
        (word == "mainthread" || (is_numbered && has_digit(&word))).then_some(Separator::Thread)
    }
}
