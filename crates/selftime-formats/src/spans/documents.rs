//! JSON documents that follow each other, where damage to one does not cost the rest.

use super::Builder;
use crate::scan::json::{self, Step, Stop};
use selftime_core::base::error::{Error, Result};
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
            Err(Stop::Invalid(error))
                if source.offset() > start && is_interrupted(source, &error) =>
            {
                builder.report_loss(ProblemKind::InvalidEvent, source.offset())
            }
            Err(Stop::Invalid(_)) => {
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

/// Whether a bracket opens where none should, as where a writer has crashed and begun again.
fn is_interrupted(source: &Source<'_>, fault: &Error) -> bool {
    fault.position() == Some(source.position()) && matches!(source.buffered(), [b'{' | b'[', ..])
}

fn skip_line(source: &mut Source<'_>) -> Result<()> {
    if source.skip_while(|byte| !matches!(byte, b'\n' | b'\r'))?.is_some() {
        source.consume(1);
    }
    Ok(())
}

/// `member` gets each of these `keys` that the object has, and must consume its value. The other
/// values are checked, so that a line that is cut short in one does not swallow the next lines.
pub(super) fn object(
    source: &mut Source<'_>,
    keys: &[&str],
    mut member: impl FnMut(&mut Source<'_>, &str) -> Step,
) -> Step {
    json::object(source, |source, key| match keys.contains(&key) {
        true => member(source, key),
        false => json::with_value(source, |_| ()),
    })
}

/// The keys of the first object in an array, or in an array of arrays, as far as `head` goes.
pub(super) fn keys_of_first_item(head: &[u8]) -> Vec<String> {
    let is_outer = |byte: &&u8| b"[],".contains(byte) || byte.is_ascii_whitespace();
    match head.trim_ascii_start() {
        text @ [b'[', ..] => json::leading_keys(&text[text.iter().take_while(is_outer).count()..]),
        _ => Vec::new(),
    }
}
