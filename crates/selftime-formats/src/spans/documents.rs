//! Steps through JSON documents that follow each other, and of which each may be too large to hold.
//!
//! It wants every comma and bracket: a line that a crash has cut short must not swallow the
//! lines that follow it.

use super::{Builder, Step, Stop};
use crate::scan::json_syntax::{self, value_length};
use selftime_core::base::error::Result;
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::ProblemKind;
use selftime_core::input::Source;

const DAMAGE_SKIPPED: NoteKind = NoteKind {
    name: "damage-skipped",
    words: |note| {
        let rest = "from JSON that is not valid to the next line that starts with a bracket";
        format!("skipped {} byte(s), {rest}", note.count).into()
    },
};

/// Calls `document` at each one. After damage it goes on at the next line that starts with a bracket.
pub(super) fn read_all<'a>(
    source: &mut Source<'_>,
    builder: &mut Builder<'a>,
    mut document: impl FnMut(&mut Source<'_>, &mut Builder<'a>) -> Step,
) -> Result<()> {
    while source.skip_while(|byte| byte <= b' ')?.is_some() {
        let start = source.offset();
        match document(source, builder) {
            Ok(()) => {}
            Err(Stop::Cut) => {
                builder.report_loss(ProblemKind::Truncated, source.offset());
                break;
            }
            Err(Stop::Interrupted) if source.offset() > start => {
                builder.report_loss(ProblemKind::InvalidEvent, source.offset())
            }
            Err(Stop::Invalid | Stop::Interrupted) => {
                let damage = source.offset();
                builder.report_loss(ProblemKind::InvalidEvent, damage);
                skip_line(source)?;
                while !matches!(source.peek(1)?, [] | [b'{' | b'[', ..]) {
                    skip_line(source)?;
                }
                builder.file.notes.add(DAMAGE_SKIPPED, source.offset() - damage);
            }
            Err(Stop::Failed(error)) => return Err(error),
        }
    }
    Ok(())
}

fn skip_line(source: &mut Source<'_>) -> Result<()> {
    if source.skip_while(|byte| !matches!(byte, b'\n' | b'\r'))?.is_some() {
        source.consume(1);
    }
    Ok(())
}

/// The next byte that is not blank.
#[inline]
pub(super) fn next_byte(source: &mut Source<'_>) -> Step<u8> {
    match source.buffered().first() {
        Some(&byte) if byte > b' ' => Ok(byte),
        _ => source.skip_while(|byte| byte <= b' ')?.ok_or(Stop::Cut),
    }
}

/// Steps over `byte` if it comes next.
#[inline]
fn take(source: &mut Source<'_>, byte: u8) -> Step<bool> {
    let is_next = next_byte(source)? == byte;
    source.consume(is_next.into());
    Ok(is_next)
}

fn expect(source: &mut Source<'_>, byte: u8) -> Step {
    if take(source, byte)? { Ok(()) } else { Err(unexpected(source)) }
}

fn unexpected(source: &Source<'_>) -> Stop {
    if matches!(source.buffered(), [b'{' | b'[', ..]) { Stop::Interrupted } else { Stop::Invalid }
}

/// Lends the next value, which must be small enough to hold, and its offset.
pub(super) fn with_token<T>(
    source: &mut Source<'_>,
    visit: impl FnOnce(&[u8], u64) -> Result<T>,
) -> Step<T> {
    next_byte(source)?;
    loop {
        match value_length(source.buffered()) {
            Ok(length) => {
                let result = visit(&source.buffered()[..length], source.offset())?;
                source.consume(length);
                return Ok(result);
            }
            Err(json_syntax::Stop::Incomplete) if source.peek_further()? => {}
            Err(json_syntax::Stop::Incomplete) => return Err(Stop::Cut),
            Err(json_syntax::Stop::Invalid(_)) => return Err(Stop::Invalid),
        }
    }
}

pub(super) fn skip(source: &mut Source<'_>) -> Step {
    with_token(source, |_, _| Ok(()))
}

/// `null` is an empty list.
#[inline]
fn list(
    source: &mut Source<'_>,
    [open, close]: [u8; 2],
    mut item: impl FnMut(&mut Source<'_>) -> Step,
) -> Step {
    if next_byte(source)? == b'n' {
        return skip(source);
    }
    expect(source, open)?;
    while !take(source, close)? {
        item(source)?;
        if !take(source, b',')? {
            return expect(source, close);
        }
    }
    Ok(())
}

/// `item` must consume one value.
#[inline]
pub(super) fn array(source: &mut Source<'_>, item: impl FnMut(&mut Source<'_>) -> Step) -> Step {
    list(source, *b"[]", item)
}

/// `member` gets each of these `keys` that the object has, and must consume its value. The others
/// are skipped.
pub(super) fn object(
    source: &mut Source<'_>,
    keys: &[&'static str],
    mut member: impl FnMut(&mut Source<'_>, &'static str) -> Step,
) -> Step {
    list(source, *b"{}", |source| {
        if next_byte(source)? != b'"' {
            return Err(unexpected(source));
        }
        let key = with_token(source, |token, _| {
            Ok(keys.iter().find(|key| key.as_bytes() == &token[1..token.len() - 1]))
        })?;
        expect(source, b':')?;
        match key {
            Some(key) => member(source, key),
            None => skip(source),
        }
    })
}

/// The keys of the first object in an array, or in an array of arrays, as far as `head` goes.
pub(super) fn keys_of_first_item(head: &[u8]) -> Vec<String> {
    let is_outer = |byte: &&u8| b"[],".contains(byte) || byte.is_ascii_whitespace();
    match head.trim_ascii_start() {
        text @ [b'[', ..] => {
            crate::scan::json::leading_keys(&text[text.iter().take_while(is_outer).count()..])
        }
        _ => Vec::new(),
    }
}
