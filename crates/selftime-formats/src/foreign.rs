//! Says why an input is not read.

use std::path::Path;

use crate::signatures::{INSTRUMENTS, SIGNATURES};
use crate::{Head, format_names};
use selftime_core::base::error::{Error, ErrorKind, quoted};
use selftime_core::base::message::{Setting, message};

pub(crate) fn refusal(what: &str, instead: &str) -> Error {
    Error::new(ErrorKind::NotATrace, format!("this is {what}, which selftime does not read"))
        .with_fix(instead)
}

pub(crate) fn by_signature(head: &Head<'_>) -> Option<Error> {
    // An event's arguments may hold anything.
    if head.has_key("traceEvents") || head.has_key("ph") {
        return None;
    }
    let found = SIGNATURES.iter().find(|signature| signature.sign.is_in(head))?;
    Some(refusal(found.what, found.instead))
}

/// For a directory that is one recording, of a kind that is not read.
pub fn foreign_directory(directory: &Path) -> Option<Error> {
    let is_of_instruments = directory.join("form.template").is_file();
    is_of_instruments.then(|| refusal("a recording of Instruments", INSTRUMENTS))
}

/// Why nothing recognises this input.
pub(crate) fn unknown(head: &Head<'_>) -> Error {
    let Some(line) = head.lines().next() else {
        let what = if head.bytes.is_empty() {
            "is empty"
        } else {
            "starts with nothing but blanks and comments"
        };
        return Error::new(ErrorKind::NotATrace, format!("the input {what}"))
            .with_fix("check that the tracer has written it");
    };
    let zeros = head.bytes.iter().take(8).filter(|&&byte| byte == 0).count();
    let is_bare_utf16 = zeros == 4
        && head.bytes.chunks(2).take(4).all(|pair| pair.iter().any(|&byte| byte >= b'\n'));
    let start = match head.bytes.contains(&0) {
        true if is_bare_utf16 => {
            "it looks like UTF-16 without a byte-order mark; save it as UTF-8".to_owned()
        }
        true => "it is binary data".to_owned(),
        false => format!("it starts with {}", quoted(line)),
    };
    let names: Vec<_> = format_names().filter(|&name| name != "pattern").collect();
    Error::new(ErrorKind::NotATrace, format!("not a trace in a known format: {start}")).with_fix(
        message![
            format!("if it is one of {}, say which with ", names.join(", ")),
            Setting::Format,
            "; for any other log, give ",
            Setting::Pattern,
            "; to record a program, use `selftime run`"
        ],
    )
}
