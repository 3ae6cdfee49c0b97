//! Takes tokens apart. They have been scanned, so nothing can be wrong with them.

use std::borrow::Cow;

use super::Scanner;

/// What a token says: a string is unescaped, `null` is empty, and anything else stays as it is
/// written. Bytes that are not UTF-8 become U+FFFD.
pub(crate) fn text(token: &[u8]) -> Cow<'_, str> {
    match token {
        [b'"', inner @ .., b'"'] => unescape(inner),
        b"null" => "".into(),
        _ => lossy(token),
    }
}

/// Most text is valid, which `from_utf8` finds out several times as fast.
fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// One bare backslash shows that the writer escapes nothing, so `a\new\path` keeps both of its own.
pub(super) fn unescape(between_quotes: &[u8]) -> Cow<'_, str> {
    let written = lossy(between_quotes);
    let unescaped = if written.contains('\\') { without_escapes(&written) } else { None };
    unescaped.map_or(written, Cow::Owned)
}

/// `None` if a backslash starts no escape.
fn without_escapes(mut rest: &str) -> Option<String> {
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = rest.find('\\') {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        if rest.starts_with("\\u") {
            let mut units = Vec::new();
            while let Some(digits) = rest.strip_prefix("\\u") {
                let (digits, after) = digits.split_at_checked(4)?;
                units.push(u16::from_str_radix(digits, 16).ok().filter(|_| !digits.contains('+'))?);
                rest = after;
            }
            // Tracers cut names in the middle of a surrogate pair.
            text.push_str(&String::from_utf16_lossy(&units));
            continue;
        }
        text.push(match *rest.as_bytes().get(1)? {
            b'b' => '\u{8}',
            b'f' => '\u{C}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            itself @ (b'"' | b'\\' | b'/') => itself.into(),
            _ => return None,
        });
        rest = &rest[2..];
    }
    Some(text + rest)
}

/// Calls `visit` with each key and its value. Anything but an object has none.
pub(crate) fn members<'a>(token: &'a [u8], mut visit: impl FnMut(&[u8], &'a [u8])) {
    each_member(token, &mut visit);
}

/// Not generic, so that the scanner's inner loop is compiled once for all callers.
fn each_member<'a>(token: &'a [u8], visit: &mut dyn FnMut(&[u8], &'a [u8])) {
    let _ = Scanner::of_whole(token).object(|scanner, key| {
        visit(key, &token[scanner.value()?]);
        Ok(())
    });
}

/// The value of each of these keys; `null` where there is none. Of two, the last counts.
pub(crate) fn pick<'a, const N: usize>(token: &'a [u8], keys: [&str; N]) -> [&'a [u8]; N] {
    let mut picked = [&b"null"[..]; N];
    members(token, |key, value| {
        if let Some(index) = keys.iter().position(|it| it.as_bytes() == key) {
            picked[index] = value;
        }
    });
    picked
}

/// Anything but an array has none.
pub(crate) fn items(token: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut scanner = Scanner::of_whole(if token.starts_with(b"[") { token } else { b"[]" });
    std::iter::from_fn(move || {
        scanner.peek().ok().filter(|&before| before != b']')?;
        scanner.at += 1;
        scanner.value().ok().map(|place| &token[place])
    })
}
