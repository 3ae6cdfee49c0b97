//! Steps through a document that is too large to hold.

use selftime_core::base::error::{Error, Position, Result, quoted};
use selftime_core::input::Source;

use super::scanner::escape_length;
use super::token::unescape;
use super::{Flaw, skip, text, value_length};

/// Why a document cannot be read on.
pub(crate) enum Stop {
    /// The input ends too early.
    Cut,
    /// The text is no JSON. The source stands at the fault, or at the token that holds it.
    Invalid(Error),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(crate) type Step<T = ()> = Result<T, Stop>;

/// The fault lies `ahead` bytes from where the source stands.
#[cold]
fn unexpected(source: &Source<'_>, ahead: usize, expected: &str) -> Stop {
    let rest = &source.buffered()[ahead..];
    let found = quoted(&rest[..rest.len().min(20)]);
    let error = Error::malformed(format!("not valid JSON: expected {expected} at {found}"));
    let position = Position::Byte(source.offset() + ahead as u64);
    Stop::Invalid(error.at(position).with_fix("mend or record the file again"))
}

/// The next byte that is not blank.
#[inline]
pub(crate) fn next_byte(source: &mut Source<'_>) -> Step<u8> {
    match source.buffered().first() {
        Some(&byte) if byte > b' ' => Ok(byte),
        _ => skip_blanks(source),
    }
}

fn skip_blanks(source: &mut Source<'_>) -> Step<u8> {
    source.skip_while(|byte| byte <= b' ')?.ok_or(Stop::Cut)
}

pub(crate) fn expect(source: &mut Source<'_>, byte: u8) -> Step {
    if next_byte(source)? != byte {
        return Err(unexpected(source, 0, &quoted([byte])));
    }
    source.consume(1);
    Ok(())
}

/// Checks that nothing follows the document.
pub(crate) fn end(source: &mut Source<'_>) -> Step {
    match next_byte(source) {
        Ok(_) => Err(unexpected(source, 0, "the end of the file")),
        Err(Stop::Cut) => Ok(()),
        Err(failed) => Err(failed),
    }
}

/// Lends the next token, which must be small enough to hold, and its offset.
#[inline]
pub(crate) fn with_token<T>(
    source: &mut Source<'_>,
    take: impl FnOnce(&[u8], u64) -> Result<T>,
) -> Step<T> {
    let length = buffer_token(source)?;
    let taken = take(&source.buffered()[..length], source.offset())?;
    source.consume(length);
    Ok(taken)
}

/// [`with_token`] for a `take` that needs no offset and cannot fail.
#[inline]
pub(crate) fn with_value<T>(source: &mut Source<'_>, take: impl FnOnce(&[u8]) -> T) -> Step<T> {
    with_token(source, |token, _| Ok(take(token)))
}

/// The [`text`] of the next token.
pub(crate) fn string(source: &mut Source<'_>) -> Step<String> {
    with_value(source, |token| text(token).into_owned())
}

/// Reads until the buffer starts with a whole token, and gives its length.
fn buffer_token(source: &mut Source<'_>) -> Step<usize> {
    next_byte(source)?;
    loop {
        match value_length(source.buffered()) {
            Ok(length) => return Ok(length),
            Err(Flaw::Incomplete) if source.peek_further()? => {}
            Err(Flaw::Incomplete) => return Err(Stop::Cut),
            Err(Flaw::Invalid(past)) => return Err(unexpected(source, past - 1, "a whole value")),
        }
    }
}

/// Calls `item` at each item between two brackets. `null` has none.
///
/// Spare commas do no harm, and neither does a missing one before a quote. Any other is a fault:
/// a line that a crash has cut short must not swallow the document on the next.
fn list(
    source: &mut Source<'_>,
    [open, close]: [u8; 2],
    item: &mut dyn FnMut(&mut Source<'_>) -> Step,
) -> Step {
    if next_byte(source)? == b'n' && source.peek(4)?.starts_with(b"null") {
        source.consume(4);
        return Ok(());
    }
    expect(source, open)?;
    let mut is_separated = true;
    loop {
        match next_byte(source)? {
            b',' => {
                source.consume(1);
                is_separated = true;
            }
            next if next == b'"' || (is_separated && !matches!(next, b']' | b'}')) => {
                item(source)?;
                is_separated = false;
            }
            _ => return expect(source, close),
        }
    }
}

/// `item` must consume one value.
pub(crate) fn array(
    source: &mut Source<'_>,
    mut item: impl FnMut(&mut Source<'_>) -> Step,
) -> Step {
    list(source, *b"[]", &mut item)
}

/// `member` gets each key, and must consume its value.
pub(crate) fn object(
    source: &mut Source<'_>,
    mut member: impl FnMut(&mut Source<'_>, &str) -> Step,
) -> Step {
    let mut key = String::new();
    list(source, *b"{}", &mut |source| {
        read_key(source, &mut key)?;
        member(source, &key)
    })
}

/// Consumes a key and its colon.
fn read_key(source: &mut Source<'_>, key: &mut String) -> Step {
    if next_byte(source)? != b'"' {
        return Err(unexpected(source, 0, "a key"));
    }
    key.clear();
    with_value(source, |token| key.push_str(&text(token)))?;
    expect(source, b':')
}

/// The keys of the object that `head` starts with, as far as it goes.
pub(crate) fn leading_keys(head: &[u8]) -> Vec<String> {
    let mut keys = Vec::new();
    if head.trim_ascii_start().starts_with(b"{") {
        // A head mostly ends within the object, which is no fault.
        let _ = object(&mut Source::plain(head, 0), |source, key| {
            keys.push(key.to_owned());
            // Nothing that follows the events changes what the file is.
            if key == "traceEvents" { Err(Stop::Cut) } else { skip(source) }
        });
    }
    keys
}

/// Calls `visit` with each line of a string of any size, and with the line's offset.
pub(crate) fn string_lines(
    source: &mut Source<'_>,
    mut visit: impl FnMut(&str, u64) -> Result<()>,
) -> Step {
    expect(source, b'"')?;
    let mut searched = 0;
    loop {
        let bytes = source.buffered();
        let stop = memchr::memchr2(b'"', b'\\', &bytes[searched..]).map(|at| searched + at);
        let stop = stop.unwrap_or(bytes.len());
        let is_last = match &bytes[stop..] {
            [b'"', ..] => true,
            [b'\\', b'n', ..] => false,
            rest => {
                match escape_length(rest, false) {
                    Some(length) => searched = stop + length,
                    None if source.peek_further()? => searched = stop,
                    None => return Err(Stop::Cut),
                }
                continue;
            }
        };
        visit(&unescape(&bytes[..stop]), source.offset())?;
        source.consume(stop + if is_last { 1 } else { 2 });
        if is_last {
            return Ok(());
        }
        searched = 0;
    }
}
