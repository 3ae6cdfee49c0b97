//! The text of the kernel's `function_graph` tracer, as the kernel or `trace-cmd report` prints it.
//!
//! Lines become records side by side. Which task a record belongs to, and how much of a duration
//! is self time, depends on the lines before, so the graph takes the records in order.

mod exits;
mod fast_path;
mod graph;
mod line;
mod parser;
mod stack;
mod tasks;
mod timeline;

use self::graph::Graph;
use self::line::{Body, GraphLine, REPORTED_EVENTS};
use self::parser::Parser;
use crate::scan::lines;
use crate::{Context, Head, Likeness};
use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::time::Unit;
use selftime_core::collect::{Collector, Trace};
use selftime_core::input::Source;

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    // Source code has such lines too, but not the columns before them.
    let is_call = |text: &[u8]| {
        let text = String::from_utf8_lossy(text);
        GraphLine::parse(&text).is_some_and(|line| {
            line.body != Body::Nothing
                && (line.cpu.is_some()
                    || line.duration.is_some()
                    || line.task.is_some()
                    || line.time.is_some()
                    || text.starts_with('|'))
        })
    };
    let mut first_lines = head.bytes.split(|&byte| byte == b'\n').take(20);
    let has_header = first_lines.any(|line| line.starts_with(b"# tracer: function_graph"));
    let has_call = head.lines().take(200).any(is_call);
    // A report may hold more of other events, and lines on idle CPUs, than of calls.
    let is_report = has_call
        && REPORTED_EVENTS.iter().any(|event| head.contains(event))
        && !head.contains("tracing_mark_write");
    Likeness::of(has_header || is_report || head.mostly(is_call), has_call)
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    if context.options.single_core {
        let cause =
            message![Setting::SingleCore, " needs exact timestamps, which ftrace's text lacks"];
        return Err(Error::usage(cause).with_fix("leave it out, and record with `nosleep-time`"));
    }
    let resources = &context.options.resources;
    let mut trace = Trace::new(Unit::Nanoseconds, Position::Line, context.options);
    let (mut graph, symbols) = (Graph::new(&trace, context.options), trace.symbols.clone());
    let new_parser = || Parser::new(symbols.clone(), resources.fast_paths);
    lines::read(source, 0, &mut trace, resources, new_parser, &mut graph)?;
    graph.finish(&mut trace)?;
    Ok(trace.into())
}
