//! JSON lines: an object a line, whose keys are the columns of a table.

mod fast_path;
mod keys;
mod splitter;
mod survey;

use self::keys::Paths;
use self::splitter::JsonSplitter;
use self::survey::Survey;
use crate::logs::csv::Columns;
use crate::logs::table::{self, LINES_SKIPPED, Notation, Preview, Shape};
use crate::scan::lines::{Opening, whole_lines};
use crate::{Context, Head, Likeness};
use selftime_core::base::error::{Position, Result};
use selftime_core::base::filters::Key;
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::{ColumnRole, Options};
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::{Collector, Hint};
use selftime_core::input::Source;

const TIME_TAKEN_AS_START: NoteKind = NoteKind {
    name: "time-taken-as-start",
    words: |note| {
        let key = &note.subject;
        let cause = format!("`{key}` is taken as a call's start; if it is the end, give ");
        message![cause, Setting::Column, format!(" end={key}")]
    },
};

const THREADS_UNNAMED: NoteKind = NoteKind {
    name: "threads-unnamed",
    words: |_| {
        let cause = "no key names the thread, so all calls share one stack; log it (in \
            tracing-subscriber, with_thread_ids), or name its key with ";
        message![cause, Setting::Column, " thread=KEY"]
    },
};

/// Those of Chrome's events, of the classic problem and of spans that nest by id.
const FOREIGN_KEYS: [&str; 7] =
    ["ph", "logs", "resourceSpans", "resource_spans", "parentSpanId", "parent_span_id", "parentId"];

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let is_foreign = FOREIGN_KEYS.iter().any(|key| head.contains(&format!("\"{key}\":")));
    if !head.is_wanted || (is_foreign && head.options.column_names.is_empty()) {
        return Likeness::None;
    }
    let (mut lines, mut survey) = (whole_lines(head.bytes, head.is_all), Survey::new(head.options));
    let has_event =
        std::iter::from_fn(|| lines.next_line()).any(|line| survey.event(line).is_some());
    Likeness::of(has_event || (survey.objects > 1 && 2 * survey.objects > lines.count()), false)
}

/// The paths that the events among the next lines have.
fn event_paths(source: &mut Source<'_>, options: &Options) -> Result<Vec<String>> {
    let (mut survey, mut all) = (Survey::new(options), Paths::default());
    Opening::preview(source, |line| survey.event(line).iter().for_each(|paths| all.add(paths)))?;
    Ok(all.0)
}

/// The keys whose values `group_by` asks for.
fn grouped_keys(options: &Options) -> Vec<&str> {
    let keys = options.filters.by.iter().flat_map(|key| match &**key {
        Key::Argument(name) => vec![name.as_str()],
        Key::Category => vec!["category", "cat"],
        _ => Vec::new(),
    });
    keys.collect()
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let (options, grouped) = (context.options, grouped_keys(context.options));
    let (mut survey, mut opening) = (Survey::new(options), Opening::default());
    let mut paths = event_paths(source, options)?;
    if paths.is_empty() {
        let skipped = Opening::skip(source, |line| survey.event(line).is_some())?;
        opening = skipped.ok_or_else(|| survey.refusal())?;
        paths = event_paths(source, options)?;
    }
    let (mut layout, words) = survey.layout(&paths).ok_or_else(|| survey.refusal())?;
    let is_new = |key: &&&str| !paths.iter().any(|it| it.eq_ignore_ascii_case(key));
    layout.names.extend(grouped.iter().filter(is_new).map(|&key| key.to_owned()));

    let mut preview = Preview::default();
    let mut splitter =
        JsonSplitter::new(&layout, words.as_ref().unwrap_or(&survey.vocabulary), &[]);
    Opening::preview(source, |line| {
        splitter.row(line).filter(|row| row.flaw.is_none()).inspect(|row| preview.add(row));
    })?;
    let mut habits = preview.habits(&layout, Notation::of_json(), options);
    habits.vocabulary = words.unwrap_or(habits.vocabulary);
    preview.drop_half_filled(&mut layout, &habits.vocabulary);

    let new_splitter = || {
        JsonSplitter::new(&layout, &habits.vocabulary, &grouped)
            .with_fast_path(options.resources.fast_paths)
    };
    let mut trace = table::read(source, opening.lines, (&layout, &habits), options, new_splitter)?;
    trace.notes.add(LINES_SKIPPED, opening.skipped - survey.damage.map_or(0, |it| it.1));
    if let Some((line, count)) = survey.damage {
        trace.problems.report_many(ProblemKind::InvalidEvent, Position::Line(line), count);
    }
    if let Shape::CallsWithDuration { start, .. } = layout.shape
        && !Columns::new(&layout.names, &options.column_names).has(ColumnRole::Start)
    {
        trace.notes.add_about(TIME_TAKEN_AS_START, &*layout.names[start.index], 1);
    }
    trace.hints.extend(layout.track.thread.is_none().then(|| Hint {
        kind: THREADS_UNNAMED,
        subject: String::new(),
        holds: |profile| {
            [ProblemKind::UnclosedCall, ProblemKind::Overlap]
                .iter()
                .any(|&it| profile.diagnostics.problems().has(it))
        },
    }));
    Ok(trace.into())
}
