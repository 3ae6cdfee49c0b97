//! atrace and systrace text: the marks that programs write into the kernel's trace.
//!
//! ```text
//! surfaceflinger-598 (598) [004] .... 10852.771242: tracing_mark_write: B|598|composite
//! ```

mod fast_path;
mod mark;
mod marks;
mod operations;
mod page;
mod parser;
mod switch;

use memchr::memmem;

pub(crate) use self::mark::Mark;
pub(crate) use self::marks::Atrace;
use self::page::Place;
use self::parser::{Parser, Progress};
use crate::scan::lines;
use crate::traces::kernel_text::EventLine;
use crate::{Context, Head, Likeness};
use selftime_core::base::error::{Error, ErrorKind, Position, Result};
use selftime_core::base::time::Unit;
use selftime_core::collect::{Collector, Trace};
use selftime_core::input::{self, Source};

/// Where zlib data begins, in the output of `atrace -z`.
fn compressed_start(head: &[u8]) -> Option<usize> {
    let start = memmem::find(&head[..head.len().min(256)], b"TRACE:\n")? + b"TRACE:\n".len();
    matches!(head[start..], [0x78, 0x01 | 0x5E | 0x9C | 0xDA, ..]).then_some(start)
}

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let is_text = head.bytes.trim_ascii_start().starts_with(b"# tracer:")
        || head.mostly(|line| EventLine::parse(line).is_some());
    let is_systrace = page::is_page(head.bytes) && (!head.is_all || page::has_data(head.bytes));
    Likeness::of(
        is_text || is_systrace || compressed_start(head.bytes).is_some(),
        head.contains(mark::EVENT),
    )
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    if let Some(start) = compressed_start(source.buffered()) {
        source.consume(start);
        return read_text(&mut input::inflate(source), context);
    }
    read_text(source, context)
}

fn read_text<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let options = context.options;
    let mut trace = Trace::new(Unit::Nanoseconds, Position::Line, options);
    let place = Place::at_start_of(source.peek(Head::SIZE)?);
    let (symbols, tracks) = (trace.symbols.clone(), trace.tracks.clone());
    let new_parser = || Parser::new(symbols.clone(), tracks.clone(), place, options);
    let mut progress = Progress { atrace: Atrace::new(options), place };
    lines::read(source, 0, &mut trace, &options.resources, new_parser, &mut progress)?;
    if progress.place == Place::BeforeData {
        let cause = "not a trace: this page holds no systrace data";
        return Err(Error::new(ErrorKind::NotATrace, cause).with_fix("give the trace itself"));
    }
    if matches!(progress.place, Place::InElement | Place::InString) || source.was_cut() {
        trace.problems.report_truncation(source.position());
    }
    progress.atrace.finish(&mut trace)?;
    Ok(trace.into())
}
