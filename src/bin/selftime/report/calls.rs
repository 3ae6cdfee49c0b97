//! The slowest single calls of a function.

use std::io::Write;

use selftime::{Call, Profile};
use serde::{Serialize, Serializer};

use super::callers::find;
use super::document::Document;
use super::sheet::{Cell, Sheet};
use super::{Format, Style, escape, write_what_counts};
use crate::error::{Error, Written};
use selftime_core::base::text;

/// In any format, since each call that is kept takes memory.
const USUAL_ROWS: usize = 20;

pub(crate) fn most(style: Style) -> usize {
    Style { limit: style.limit.or(Some(USUAL_ROWS)), ..style }.rows(USUAL_ROWS)
}

#[derive(Serialize)]
struct Entry<'a> {
    start: Option<u64>,
    duration: u64,
    #[serde(rename = "self")]
    self_time: u64,
    thread: &'a str,
    file: &'a str,
    #[serde(serialize_with = "arguments_as_object")]
    arguments: &'a Call,
    trace_id: Option<&'a str>,
}

fn arguments_as_object<S: Serializer>(call: &&Call, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(call.arguments())
}

impl<'a> Entry<'a> {
    fn of(call: &'a Call, has_start: bool) -> Self {
        Self {
            start: has_start.then(|| call.start()),
            duration: call.duration(),
            self_time: call.self_time(),
            thread: call.thread(),
            file: call.file(),
            arguments: call,
            trace_id: call.trace_id(),
        }
    }
}

fn arguments_as_text(call: &Call) -> String {
    call.arguments().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(", ")
}

/// `tree_command` words the command that shows a call's tree, if there is one.
pub(crate) fn write(
    out: &mut dyn Write,
    profile: &Profile,
    style: Style,
    name: &str,
    tree_command: impl Fn(&Call) -> Option<String>,
) -> Written {
    let (calls, unit) = (profile.slowest_calls()?, profile.unit());
    let function = find(profile, name)?;
    if !profile.is_chosen(function.name()) {
        let cause = format!("--only leaves out {}", text::quoted(function.name()));
        return Err(Error::new(cause).with_fix("leave that flag out").into());
    }
    let calls: Vec<_> = calls.filter(|call| call.name() == function.name()).collect();
    if style.format == Format::Json {
        let mut document = Document::new(out, unit, profile.measure())?;
        document.value("covered", profile.covered())?;
        document.value("function", super::top::exact(profile, function))?;
        let has_starts = profile.has_starts();
        document.list("calls", calls.iter().map(|call| Entry::of(call, has_starts)))?;
        return Ok(document.problems("problems", profile.problems())?.end()?);
    }
    write_rows(out, profile, style, &calls)?;
    if !style.is_for_people() {
        return Ok(());
    }
    write_what_counts(out, profile.measure())?;
    let all = text::counted(function.calls(), "call");
    let count = format!("{} of {all} of ", calls.len());
    writeln!(out, "\n{count}{}.", style.inline(function.name(), count.len() + 1))?;
    if let Some(command) = calls.first().and_then(|call| tree_command(call)) {
        let command = match style.format {
            Format::Markdown => escape::code_span(&command),
            _ => text::printable(&command).into(),
        };
        writeln!(out, "The tree of the slowest:\n  {command}")?;
    }
    Ok(())
}

fn write_rows(out: &mut dyn Write, profile: &Profile, style: Style, calls: &[&Call]) -> Written {
    const KEYS: [&str; 7] =
        ["start", "duration", "self", "thread", "file", "arguments", "trace_id"];
    let arguments: Vec<_> = calls.iter().map(|call| arguments_as_text(call)).collect();
    let has_starts = profile.has_starts();
    let rows = calls.iter().zip(&arguments).map(|(call, arguments)| {
        let texts = [call.thread(), call.file(), arguments, call.trace_id().unwrap_or("")];
        let mut times = [call.start(), call.duration(), call.self_time()].map(Cell::Time);
        times[0] = times[0].known_if(has_starts);
        [&times[..], &texts.map(Cell::optional_name)].concat()
    });
    let rows: Vec<_> = rows.collect();
    // People need no empty column, nor the name of the only file in each row.
    let is_shown = |&column: &usize| match KEYS[column] {
        _ if !style.is_for_people() => true,
        "start" | "duration" | "self" => true,
        "file" => profile.files().len() > 1 || calls.iter().any(|it| it.file() != calls[0].file()),
        _ => rows.iter().any(|row| row[column].is_text()),
    };
    let shown: Vec<_> = (0..KEYS.len()).filter(is_shown).collect();
    let keys: Vec<_> = shown.iter().map(|&column| KEYS[column]).collect();
    let rows = rows.iter().map(|row| shown.iter().map(|&column| row[column]).collect());
    Ok(Sheet { keys: &keys, unit: profile.unit() }.write(out, style, rows)?)
}
