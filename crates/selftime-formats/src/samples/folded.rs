//! Folded stacks: `main;parse;read 12`, a line for each stack with its number of samples.

use super::text::{self, Stacks, Syntax};
use crate::scan::lines::{Line, Lines};
use crate::{Context, Head, Likeness};
use selftime_core::base::error::Result;
use selftime_core::base::ids::{Id, SymbolId};
use selftime_core::base::limits::{self, STACK_FRAMES};
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::ProblemKind;
use selftime_core::base::sorting::IndirectSort;
use selftime_core::base::time::{Unit, scale_decimal};
use selftime_core::collect::needs::Has;
use selftime_core::collect::{Collector, Samples, SymbolTable, folded_has_running_lines};
use selftime_core::input::Source;
use selftime_core::profile::{Stamp, Tally};

const COUNTS_ROUNDED: NoteKind = NoteKind {
    name: "counts-rounded",
    words: |note| format!("{} count(s) have a fraction; their sums are rounded", note.count).into(),
};

const BILLION: u64 = 1_000_000_000;

/// The roots of tracing-flame's stacks, whose counts are nanoseconds.
const TIMED_ROOTS: [&[u8]; 2] = [b"ThreadId(", b"all-threads"];

#[derive(Clone, Copy)]
struct Count {
    whole: u64,
    billionths: u64,
}

/// A line's stack and its count.
#[inline]
fn split(line: &[u8]) -> Option<(&[u8], Count)> {
    let line = line.trim_ascii_end();
    let gap = line.iter().rposition(|&byte| !byte.is_ascii_digit() && byte != b'.')?;
    let text = Some(&line[gap + 1..]).filter(|_| matches!(line[gap], b' ' | b'\t'))?;
    let rounded = scale_decimal(text, 0)?;
    let exact = if rounded.was_rounded { scale_decimal(text, 9) } else { None };
    let count = match exact.map(|it| it.value.unsigned_abs()) {
        Some(exact) => Count { whole: exact / BILLION, billionths: exact % BILLION },
        None => Count { whole: rounded.value.unsigned_abs(), billionths: 0 },
    };
    // rbspy used to end every frame with a semicolon.
    let stack = line[..gap].trim_ascii_end();
    Some((stack.strip_suffix(b";").unwrap_or(stack), count))
}

/// `#7;#8 12` is a stack of XRay's ids.
fn is_skipped(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
        || line.starts_with(b"# ")
        || (line.starts_with(b"#") && split(line).is_none())
}

fn lines<'a>(head: &Head<'a>) -> Vec<&'a [u8]> {
    let mut lines: Vec<_> = head.bytes.split(|byte| matches!(byte, b'\n' | b'\r')).collect();
    lines.truncate(lines.len() - usize::from(!head.is_all));
    lines.retain(|line| !is_skipped(line));
    lines
}

/// What one of our own exports says of its counts.
fn stamp(head: &Head<'_>) -> Option<Stamp> {
    let first = head.bytes.trim_ascii_start().split(|byte| matches!(byte, b'\n' | b'\r')).next()?;
    Stamp::parse(first.strip_prefix(b"# ")?.trim_ascii_end().strip_suffix(b" 0")?)
}

/// Many logs have lines that end in a number, so that alone is not enough.
pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    if stamp(head).is_some() {
        return Likeness::Clear;
    }
    let lines = lines(head);
    let mut stacks: Vec<_> = lines.iter().filter_map(|it| Some(split(it)?.0)).collect();
    if stacks.is_empty() || 2 * stacks.len() < lines.len() || head.bytes.contains(&0) {
        return Likeness::None;
    }
    stacks.indirect_sort();
    stacks.dedup();
    let has_callee = |stack: &&[u8]| stack.windows(2).any(|it| it[0] == b';' && it[1] != b' ');
    // Prose has a blank after a semicolon too, but what comes before it is no line of its own.
    let extends_another = |stack: &&[u8]| {
        memchr::memrchr(b';', stack).is_some_and(|at| stacks.binary_search(&&stack[..at]).is_ok())
    };
    if stacks.iter().any(|it| has_callee(it) || extends_another(it)) || is_timed(head) {
        return Likeness::Clear;
    }
    // Without callers, each line is one function, and that comes once.
    let is_function = |name: &&[u8]| !name.contains(&b' ') || name.ends_with(b")");
    stacks.retain(is_function);
    Likeness::of(false, stacks.len() == lines.len())
}

fn is_timed(head: &Head<'_>) -> bool {
    let is_timed = |line: &[u8]| TIMED_ROOTS.iter().any(|root| line.starts_with(root));
    head.lines().next().is_some_and(is_timed) && head.contains("; ")
}

/// Whether each line ends in two counts, as for a differential flame graph. Where the name of a
/// caller ends in a number, the first of the two may be the end of a name as well.
pub(crate) fn is_differential(head: &Head<'_>) -> bool {
    let has_two_counts = |line: &&[u8]| {
        let stack = split(line).and_then(|(rest, _)| split(rest)).map(|(stack, _)| stack);
        let ends_frame =
            memchr::memrchr(b';', line).is_some_and(|at| line[at..].starts_with(b"; "));
        !ends_frame
            && stack.is_some_and(|it| it.split(|&byte| byte == b';').all(|it| split(it).is_none()))
    };
    let lines = lines(head);
    lines.len() > 1 && lines.iter().all(has_two_counts) && resembles(head) == Likeness::Clear
}

struct Folded {
    has_running_lines: bool,
}

impl Syntax for Folded {
    type Header = Count;

    fn guess_boundary(bytes: &[u8]) -> Option<usize> {
        memchr::memrchr(b'\n', bytes).map(|at| at + 1)
    }

    fn symbol(&self, symbols: &SymbolTable, name: &[u8], _: &[u8]) -> Result<SymbolId> {
        symbols.of_folded(name, self.has_running_lines)
    }

    fn parse(&self, lines: &mut Lines<'_>, stacks: &mut Stacks<Count>) -> Result<()> {
        while let Some(line) = lines.next_line().map(Line::without_byte_order_marks) {
            if is_skipped(line.text()) {
                continue;
            }
            let is_whole = line.is_ended() || !lines.is_cut();
            let Some((stack, count)) = split(line.text()).filter(|_| is_whole) else {
                let kind = if line.is_ended() {
                    ProblemKind::InvalidEvent
                } else {
                    ProblemKind::Truncated
                };
                stacks.problems.push((kind, line.number, 1));
                continue;
            };
            let (first, mut start) = (stacks.frames.len(), 0);
            let last = (!stack.is_empty()).then_some(stack.len());
            for end in memchr::memchr_iter(b';', stack).chain(last) {
                STACK_FRAMES.check(stacks.frames.len() - first)?;
                // tracing-flame puts a blank after each semicolon.
                stacks.push_frame(self, stack[start..end].trim_ascii_start(), b"")?;
                start = end + 1;
            }
            stacks.end_sample(count, first, line.number)?;
        }
        Ok(())
    }
}

pub(crate) fn read<'a>(
    source: &mut Source<'_>,
    Context { options, file, .. }: Context<'a>,
) -> Result<Collector<'a>> {
    let mut samples = Samples::new(options, file, "folded stacks", Has::default())?;
    let head = Head::of(source, options)?;
    let (stamp, is_timed) = (stamp(&head), is_timed(&head));
    let has_running_lines = stamp.is_none() && folded_has_running_lines(head.bytes);
    let syntax = Folded { has_running_lines };
    samples.unit = if is_timed { Unit::Nanoseconds } else { Unit::Samples };
    samples.has_counts = !is_timed && stamp.is_none();
    stamp.into_iter().for_each(|stamp| samples.adopt(stamp, false));
    // By innermost function: the fraction that is carried to its next line. Starting at a half
    // rounds its sum to the nearest.
    let mut carried = Vec::new();
    text::read(&syntax, source, &mut samples, &options.resources, |samples, sample| {
        let Count { mut whole, billionths } = *sample.header;
        if let Some(&top) = sample.stack.last().filter(|_| billionths > 0) {
            samples.notes.add(COUNTS_ROUNDED, 1);
            limits::lengthen(&mut carried, top.index() + 1, BILLION / 2)?;
            whole += (carried[top] + billionths) / BILLION;
            carried[top] = (carried[top] + billionths) % BILLION;
        }
        samples.add(sample.stack.iter().copied(), Tally::of_many(whole, whole))
    })?;
    Ok(samples.into())
}
