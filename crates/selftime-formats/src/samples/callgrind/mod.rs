//! Callgrind's format, which Cachegrind and Xdebug write too: the costs of each function by line,
//! and those of the calls that it makes.

mod cycles;
mod event;
mod graph;
mod names;
mod parser;
mod xdebug;

use selftime_core::base::error::{Error, ErrorKind, Position, Result};
use selftime_core::base::ids::RowId;
use selftime_core::base::names::Names;
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::base::time::Unit;
use selftime_core::collect::Collector;
use selftime_core::input::Source;
use selftime_core::profile::{Details, Figures, Measure, Profile, Sampling};

use self::event::Event;
use self::parser::{Parser, Writer};
use crate::scan::lines::whole_lines;
use crate::{Context, Fault, Head, Likeness};

const CALLS_UNKNOWN: NoteKind = NoteKind {
    name: "calls-unknown",
    words: |_| {
        "the file records no calls, so a total lacks the callees; valgrind --tool=callgrind has them"
            .into()
    },
};

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    const FIRST_KEYS: [&str; 8] =
        ["version:", "creator:", "cmd:", "desc:", "pid:", "positions:", "event", "===="];
    let is_key = |line: &[u8]| FIRST_KEYS.iter().any(|key| line.starts_with(key.as_bytes()));
    let has_header = head.lines().next().is_some_and(is_key)
        && head.lines().take(100).any(|line| line.starts_with(b"events: "));
    let has_body = || head.lines().any(|line| line.starts_with(b"fn="));
    let is_named = head.bytes.trim_ascii_start().starts_with(b"# callgrind format");
    Likeness::of(is_named || (has_header && has_body()), has_header)
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let (mut parser, mut problems) = (Parser::new(context.options), Problems::default());
    let mut place = Position::Line(1);
    let mut lines_before = 0;
    while !source.peek(1)?.is_empty() {
        let mut lines = whole_lines(source.buffered(), source.is_exhausted());
        while let Some(line) = lines.next_line() {
            place = Position::Line(lines_before + line.number);
            let text = line.without_byte_order_marks().text();
            // The known writers end with a sum, so any other last line has lost its end.
            let is_sum = || text.starts_with(b"totals:") || text.starts_with(b"summary:");
            if !line.is_ended()
                && (source.was_cut() || (parser.writer != Writer::Other && !is_sum()))
            {
                problems.report_truncation(place);
                break;
            }
            match parser.take(text) {
                Ok(()) => {}
                Err(Fault::Unusable(())) if !line.is_ended() => problems.report_truncation(place),
                Err(Fault::Unusable(())) => problems.report(ProblemKind::InvalidEvent, place),
                Err(Fault::Failed(error)) => return Err(error.at(place)),
            }
        }
        lines_before += lines.count();
        match lines.offset() {
            0 => drop(source.peek_further()?),
            length => source.consume(length),
        }
        // What is left is the start of a line.
        source.peek(source.buffered().len() + 1)?;
    }
    if source.was_cut() || (parser.writer != Writer::Other && parser.unconfirmed.is_some()) {
        problems.report_truncation(place);
    }
    let profile = parser.event.take().map(|event| finish(parser, event)).transpose()?;
    let mut profile = profile.filter(|it| !it.is_empty()).ok_or_else(|| no_costs(&problems))?;
    profile.diagnostics.add_problems(problems);
    Ok(Collector::CallSums(Box::new(profile)))
}

fn finish(mut parser: Parser<'_>, Event { unit, kind, .. }: Event) -> Result<Profile> {
    let symbols = parser.sites.symbols.names.lock();
    let measure = match (parser.writer, unit) {
        (Writer::Xdebug, Unit::Nanoseconds) => Measure::WallTime,
        // As in a heap profile, each stack has a weight.
        (Writer::Xdebug, _) => Measure::Samples,
        _ => Measure::CallSums,
    };
    let lacks_stacks = parser.writer != Writer::Xdebug && !parser.graph.has_calls();
    let sampling = Sampling { kind, lacks_stacks, ..Sampling::default() };
    let mut figures = Figures::new(unit, measure, String::new()).with_sampling(sampling);
    if parser.writer == Writer::Xdebug {
        let mut rows = Names::<RowId>::default();
        symbols.ids().try_for_each(|symbol| rows.intern(symbols.bytes(symbol)).map(drop))?;
        let tree = parser.single_calls.into_tree(measure.has_calls())?;
        return Profile::of_tree(figures.with_rows(rows, Vec::new())?, tree);
    }
    parser.graph.bound_cycles();
    parser.graph.add_to(&mut figures, &symbols)?;
    let mut profile = Profile::new(figures, Details::default());
    profile.diagnostics.note(CALLS_UNKNOWN, lacks_stacks.into());
    Ok(profile)
}

fn no_costs(problems: &Problems) -> Error {
    let Some(problem) = problems.first() else {
        return Error::new(ErrorKind::NoCalls, "the profile has no costs of this event")
            .with_fix("let the program end, and check that collecting is switched on");
    };
    let is_cut_off = problems.has(ProblemKind::Truncated);
    let cause = if is_cut_off { "is cut off before" } else { "cannot be read up to" };
    Error::malformed(format!("the profile {cause} its first costs"))
        .at(problem.position)
        .cut_off(is_cut_off)
        .with_fix("record or copy it again")
}
