//! Folded stacks: `main;parse;read 12`, a line for each stack with its number of samples.

use super::text::{self, Stacks, Syntax};

use crate::scan::lines::{Line, Lines};
use crate::{Context, Head, Likeness};
use selftime_core::base::error::Result;
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::ProblemKind;
use selftime_core::base::time::{Scaled, Unit, scale_decimal};
use selftime_core::collect::needs::Has;
use selftime_core::collect::{Collector, Samples};
use selftime_core::input::Source;
use selftime_core::profile::Tally;

const COUNTS_ROUNDED: NoteKind = NoteKind {
    name: "counts-rounded",
    words: |note| format!("{} count(s) with a fraction are rounded", note.count).into(),
};

/// The length of a line's stack, and its count.
#[inline]
fn split(line: &[u8]) -> Option<(usize, Scaled)> {
    let line = line.trim_ascii_end();
    let gap = line.iter().rposition(|&byte| !byte.is_ascii_digit() && byte != b'.')?;
    let count = scale_decimal(&line[gap + 1..], 0).filter(|_| matches!(line[gap], b' ' | b'\t'))?;
    Some((line[..gap].trim_ascii_end().len(), count))
}

/// `#7;#8 12` is a stack of XRay's ids.
fn is_skipped(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
        || line.starts_with(b"# ")
        || (line.starts_with(b"#") && split(line).is_none())
}

/// Many logs have lines that end in a number, so that alone is not enough.
pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let mut lines: Vec<_> = head.bytes.split(|byte| matches!(byte, b'\n' | b'\r')).collect();
    lines.truncate(lines.len() - usize::from(!head.is_all));
    lines.retain(|line| !is_skipped(line));
    let mut stacks: Vec<_> = lines.iter().filter_map(|it| Some(&it[..split(it)?.0])).collect();
    if stacks.is_empty() || 2 * stacks.len() < lines.len() || head.bytes.contains(&0) {
        return Likeness::None;
    }
    let has_callee = |stack: &&[u8]| stack.windows(2).any(|it| it[0] == b';' && it[1] != b' ');
    if stacks.iter().any(has_callee) {
        return Likeness::Clear;
    }
    // Without callers, each line is one function, and that comes once.
    let is_function = |name: &&[u8]| !name.contains(&b' ') || name.ends_with(b")");
    stacks.retain(is_function);
    stacks.sort_unstable();
    stacks.dedup();
    Likeness::of(false, stacks.len() == lines.len())
}

struct Folded;

impl Syntax for Folded {
    type Header = Scaled;

    fn guess_boundary(bytes: &[u8]) -> Option<usize> {
        memchr::memrchr(b'\n', bytes).map(|at| at + 1)
    }

    fn parse(lines: &mut Lines<'_>, stacks: &mut Stacks<Scaled>) -> Result<()> {
        while let Some(line) = lines.next_line().map(Line::without_byte_order_marks) {
            if is_skipped(line.text()) {
                continue;
            }
            let is_whole = line.is_ended() || !lines.is_cut();
            let Some((length, count)) = split(line.text()).filter(|_| is_whole) else {
                let kind = if line.is_ended() {
                    ProblemKind::InvalidEvent
                } else {
                    ProblemKind::Truncated
                };
                stacks.problems.push((kind, line.number));
                continue;
            };
            let (first, stack, mut start) = (stacks.frames.len(), &line.text()[..length], 0);
            for end in memchr::memchr_iter(b';', stack).chain((length > 0).then_some(length)) {
                stacks.push_frame(&stack[start..end], b"")?;
                start = end + 1;
            }
            stacks.samples.push((count, first..stacks.frames.len()));
        }
        Ok(())
    }
}

pub(crate) fn read<'a>(
    source: &mut Source<'_>,
    Context { options, file, .. }: Context<'a>,
) -> Result<Collector<'a>> {
    let mut samples = Samples::new(options, file, "folded stacks", Has::default())?;
    samples.unit = Unit::Samples;
    text::read::<Folded>(source, &mut samples, &options.resources, |samples, count, stack, _| {
        samples.notes.add(COUNTS_ROUNDED, count.was_rounded.into());
        let count = count.value.unsigned_abs();
        samples.add(stack.iter().copied(), Tally::of_many(count, count))
    })?;
    Ok(samples.into())
}
