//! Steps through a JSON document that is too large to hold. `serde_json` reads the values.

use std::borrow::Cow;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};

use selftime_core::base::error::{Error, Result, quoted};
use selftime_core::base::limits::EVENT_BYTES;
use selftime_core::input::Source;

/// Why a document cannot be read on.
pub(crate) enum Stop {
    /// The input ends too early.
    Cut,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(crate) type Step<T> = Result<T, Stop>;

pub(crate) enum Parsed<T> {
    /// The value, and where it ends.
    Whole(T, usize),
    Incomplete,
    /// The offset just past the fault.
    Invalid(usize),
}

/// The value at the start of `bytes`, which more bytes may follow.
pub(crate) fn parse<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Parsed<T> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter();
    match values.next() {
        None => Parsed::Incomplete,
        Some(Ok(_))
            if values.byte_offset() == bytes.len()
                && !matches!(bytes.last(), Some(b'}' | b']' | b'"')) =>
        {
            Parsed::Incomplete
        }
        Some(Ok(value)) => Parsed::Whole(value, values.byte_offset()),
        Some(Err(error)) => {
            let line_start =
                error.line().checked_sub(2).and_then(|n| memchr::memchr_iter(b'\n', bytes).nth(n));
            let offset = line_start.map_or(0, |at| at + 1) + error.column();
            if error.is_eof() || offset >= bytes.len() {
                Parsed::Incomplete
            } else {
                Parsed::Invalid(offset)
            }
        }
    }
}

/// What a token says: a string unescaped, anything else as it stands. `None`: not UTF-8.
///
/// One bare backslash shows that the writer escapes nothing, so `a\new\path` keeps both of its own.
pub(crate) fn text(token: &[u8]) -> Option<Cow<'_, str>> {
    struct Bytes;
    impl serde::de::Visitor<'_> for Bytes {
        type Value = String;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a string")
        }

        // Tracers cut names in the middle of a surrogate pair, which a `String` would refuse.
        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
    }
    let token = str::from_utf8(token).ok()?;
    match token.strip_prefix('"').and_then(|token| token.strip_suffix('"')) {
        None => Some(token.into()),
        Some(plain) if !plain.contains('\\') => Some(plain.into()),
        Some(escaped) => {
            let unescaped = serde_json::Deserializer::from_str(token).deserialize_bytes(Bytes);
            Some(unescaped.map_or(escaped.into(), Cow::Owned))
        }
    }
}

/// [`text`] with whatever is not UTF-8 replaced.
pub(crate) fn lossy_text(token: &[u8]) -> String {
    text(String::from_utf8_lossy(token).as_bytes()).unwrap_or_default().into_owned()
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

/// The next byte that is not blank.
pub(crate) fn next_byte(source: &mut Source<'_>) -> Step<u8> {
    source.skip_while(|byte| byte <= b' ')?.ok_or(Stop::Cut)
}

fn unexpected(source: &Source<'_>, expected: &str) -> Stop {
    let found = quoted(&source.buffered()[..source.buffered().len().min(20)]);
    let error = Error::malformed(format!("not valid JSON: expected {expected} at {found}"));
    error.at(source.position()).with_fix("mend or record the file again").into()
}

pub(crate) fn expect(source: &mut Source<'_>, byte: u8) -> Step<()> {
    if next_byte(source)? != byte {
        return Err(unexpected(source, &quoted([byte])));
    }
    source.consume(1);
    Ok(())
}

/// Checks that nothing follows the document.
pub(crate) fn end(source: &mut Source<'_>) -> Step<()> {
    match next_byte(source) {
        Ok(_) => Err(unexpected(source, "the end of the file")),
        Err(Stop::Cut) => Ok(()),
        Err(failed) => Err(failed),
    }
}

/// Calls `item` at each item of a list that `close` ends.
fn list(
    source: &mut Source<'_>,
    close: u8,
    mut item: impl FnMut(&mut Source<'_>) -> Step<()>,
) -> Step<()> {
    loop {
        match next_byte(source)? {
            b',' => source.consume(1),
            b']' | b'}' => return expect(source, close),
            _ => item(source)?,
        }
    }
}

/// `item` must consume one value.
pub(crate) fn array(
    source: &mut Source<'_>,
    item: impl FnMut(&mut Source<'_>) -> Step<()>,
) -> Step<()> {
    expect(source, b'[')?;
    list(source, b']', item)
}

/// `member` gets each key and must consume its value.
pub(crate) fn object(
    source: &mut Source<'_>,
    mut member: impl FnMut(&mut Source<'_>, &str) -> Step<()>,
) -> Step<()> {
    expect(source, b'{')?;
    list(source, b'}', |source| {
        let key: String = value(source)?;
        expect(source, b':')?;
        member(source, &key)
    })
}

/// Lends the text of the next value, which must be small enough to hold, to `take`.
pub(crate) fn with_value<T>(source: &mut Source<'_>, take: impl FnOnce(&[u8]) -> T) -> Step<T> {
    next_byte(source)?;
    loop {
        match parse::<IgnoredAny>(source.buffered()) {
            Parsed::Whole(_, length) => {
                let taken = take(&source.buffered()[..length]);
                source.consume(length);
                return Ok(taken);
            }
            Parsed::Incomplete if source.peek_further()? => {}
            Parsed::Incomplete => return Err(Stop::Cut),
            Parsed::Invalid(offset) => {
                source.consume(offset.saturating_sub(1));
                return Err(unexpected(source, "a whole value"));
            }
        }
    }
}

pub(crate) fn value<T: DeserializeOwned>(source: &mut Source<'_>) -> Step<T> {
    let position = source.position();
    let parsed = with_value(source, |text| serde_json::from_slice(text))?;
    parsed.map_err(|error| {
        Error::malformed(format!("unexpected JSON: {error} of this value")).at(position).into()
    })
}

/// Consumes a value of any size, minding only its brackets and strings.
pub(crate) fn skip(source: &mut Source<'_>) -> Step<()> {
    next_byte(source)?;
    let (mut depth, mut in_string, mut is_escaped) = (0usize, false, false);
    // The bytes since the last item, or line of a string, began.
    let mut unbroken = 0;
    loop {
        let bytes = source.peek(1)?;
        if bytes.is_empty() {
            return Err(Stop::Cut);
        }
        let end = bytes.iter().position(|&byte| {
            unbroken += 1;
            match byte {
                _ if is_escaped => (is_escaped, unbroken) = (false, 0),
                b'\\' => is_escaped = in_string,
                b'"' => in_string = !in_string,
                _ if in_string => {}
                b',' | b'}' | b']' if depth == 0 => return true,
                b',' => unbroken = 0,
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            false
        });
        let length = end.unwrap_or(bytes.len());
        source.consume(length);
        EVENT_BYTES.check(depth.max(unbroken)).map_err(|error| error.at(source.position()))?;
        if end.is_some() {
            return Ok(());
        }
    }
}

/// Calls `visit` with each line of a string of any size, and with the line's offset.
pub(crate) fn string_lines(
    source: &mut Source<'_>,
    mut visit: impl FnMut(&str, u64) -> Result<()>,
) -> Step<()> {
    expect(source, b'"')?;
    let mut searched = 0;
    loop {
        let bytes = source.buffered();
        let stop = bytes
            .get(searched..)
            .and_then(|rest| memchr::memchr2(b'"', b'\\', rest))
            .map(|at| searched + at);
        let (length, is_last) = match stop.map(|at| (at, &bytes[at..])) {
            Some((at, [b'"', ..])) => (at, true),
            Some((at, [_, b'n', ..])) => (at, false),
            Some((at, [_, _, ..])) => {
                searched = at + 2;
                continue;
            }
            _ => match source.peek_further()? {
                true => continue,
                false => return Err(Stop::Cut),
            },
        };
        visit(&lossy_text(&[b"\"", &bytes[..length], b"\""].concat()), source.offset())?;
        source.consume(length + if is_last { 1 } else { 2 });
        if is_last {
            return Ok(());
        }
        searched = 0;
    }
}
