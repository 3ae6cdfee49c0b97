//! JSON lines: an object a line, whose keys are the columns of a table.

mod fast_path;
mod keys;
mod marks;
mod plan;
mod splitter;
mod survey;

use self::keys::Spare;
use self::marks::CallMarks;
use self::plan::Plan;
use self::splitter::JsonSplitter;
use self::survey::{Outcome, Survey};
use crate::logs::table::{self, Notation, Preview, Vocabulary};
use crate::scan::lines::{Damage, Line, Opening, whole_lines};
use crate::{Context, Head, Likeness};
use selftime_core::base::error::Result;
use selftime_core::base::filters::Key;
use selftime_core::base::options::Options;
use selftime_core::collect::Collector;
use selftime_core::input::Source;

/// Those of Chrome's events, of the classic problem and of spans that nest by id.
const FOREIGN_KEYS: [&str; 7] =
    ["ph", "logs", "resourceSpans", "resource_spans", "parentSpanId", "parent_span_id", "parentId"];

fn is_eligible(head: &Head<'_>) -> bool {
    let is_foreign = || FOREIGN_KEYS.iter().any(|key| head.contains(&format!("\"{key}\":")));
    head.is_wanted && (!head.options.column_names.is_empty() || !is_foreign())
}

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    if !is_eligible(head) {
        return Likeness::None;
    }
    let (survey, lines) = survey_of(head);
    let is_mostly_json = survey.objects > 1 && 2 * survey.objects > lines;
    Likeness::of(is_mostly_json || survey.best().is_some(), false)
}

/// Also says how many lines there are.
fn survey_of<'a>(head: &Head<'a>) -> (Survey<'a>, u64) {
    let (mut lines, mut survey) = (whole_lines(head.bytes, head.is_all), Survey::new(head.options));
    while let Some(line) = lines.next_line() {
        survey.add(line);
    }
    (survey, lines.count())
}

/// Whether the first lines hold events or calls.
pub(crate) fn has_rows(head: &Head<'_>) -> bool {
    is_eligible(head) && survey_of(head).0.best().is_some()
}

/// Passes over the lines before the first that hold events or calls, however many they are.
fn open(source: &mut Source<'_>, options: &Options) -> Result<(Outcome, Opening, Damage)> {
    let (mut survey, mut opening) = (Survey::new(options), Opening::default());
    loop {
        let damage = survey.damage;
        let stretch = Opening::preview(source, |line| {
            survey.add(Line { number: opening.lines + line.number, ..line });
        })?;
        if let Some(outcome) = survey.best() {
            return Ok((outcome, opening, damage));
        }
        survey.forget_lines();
        if !opening.pass(stretch, source) {
            return Err(survey.refusal());
        }
    }
}

/// The keys whose values `group_by` asks for.
fn grouped_keys(options: &Options) -> Vec<&str> {
    let keys = options.filters.by.iter().flat_map(|key| match key {
        Key::Argument(name) => vec![name.as_str()],
        Key::Category => vec!["category", "cat"],
        _ => Vec::new(),
    });
    keys.collect()
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let (options, grouped) = (context.options, grouped_keys(context.options));
    let (Outcome { plan, mut layout, words, .. }, opening, damage) = open(source, options)?;
    let is_new = |key: &&&str| !layout.names.iter().any(|it| it.eq_ignore_ascii_case(key));
    let new_keys: Vec<_> = grouped.iter().filter(is_new).map(|&key| key.to_owned()).collect();
    layout.names.extend(new_keys);

    let (mut preview, widest) = (Preview::default(), Vocabulary::widest(options));
    let mut splitter = JsonSplitter::new(&plan, &layout, words.as_ref().unwrap_or(&widest), &[]);
    Opening::preview(source, |line| {
        splitter.row(line).filter(|row| row.flaw.is_none()).inspect(|row| preview.add(row));
    })?;
    let marks = CallMarks::of(&preview, Plan::message_column(&layout));
    // Where such lines are as many as the calls, they are written on purpose, as at each start.
    let mut lacking = 0;
    splitter.marks = Some(&marks);
    Opening::preview(source, |line| {
        lacking += usize::from(splitter.row(line).is_some_and(|row| row.flaw.is_some()));
    })?;
    let marks = Some(marks).filter(|_| lacking < preview.rows().count().max(2));
    let mut habits = preview.habits(&layout, Notation::of_json(), options);
    habits.vocabulary = words.unwrap_or(habits.vocabulary);
    let is_loggers =
        layout.names.iter().any(|it| ["level", "msg", "message", "severity"].contains(&&**it));
    if is_loggers {
        preview.take_for_logger(&mut layout, &mut habits, options)?;
    }
    preview.drop_half_filled(&mut layout, &habits.vocabulary);
    let spare = Spare::add_to(&mut layout);

    let new_splitter = || {
        JsonSplitter::new(&plan, &layout, &habits.vocabulary, &grouped).for_whole_file(
            spare,
            marks.as_ref(),
            options.resources.fast_paths,
        )
    };
    let mut trace = table::read(source, opening.lines, (&layout, &habits), options, new_splitter)?;
    opening.report(damage, &mut trace);
    Ok(trace.into())
}
