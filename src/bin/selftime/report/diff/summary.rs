//! The sentences under the table of a comparison.

use std::io::{self, Write};

use selftime::{Setting, Verdict};

use super::comparison::Comparison;
use crate::report::{Format, Style, escape};
use selftime_core::base::text;
use selftime_core::profile::summary::{growth, heading};

/// The functions that the table does not show.
#[derive(Default)]
pub(super) struct Hidden {
    pub unchanged: usize,
    /// Of the unchanged.
    pub moved: usize,
    pub left_out: usize,
    /// Some are left out since Markdown has no more room.
    pub is_full: bool,
}

pub(super) fn write(
    out: &mut dyn Write,
    comparison: &Comparison<'_>,
    style: Style,
    Hidden { left_out, unchanged, moved, is_full }: Hidden,
) -> io::Result<()> {
    let (diff, profile) = (comparison.diff, comparison.profiles[0]);
    writeln!(out, "{}: {}.", heading(diff.measure()), growth(profile, diff.covered()))?;
    let source = match (diff.runs(), diff.samples()) {
        (Some([before, after]), _) => Some(format!("Medians of {before} and {after} runs.")),
        (None, [Some(before), Some(after)]) => Some(format!("Samples: {before} → {after}.")),
        _ => None,
    };
    let intervals = "Low and high bound the net change, 95% sure.".to_owned();
    let is_table_shown = diff.changes().len() > unchanged;
    let intervals = (is_table_shown && comparison.functions_tested() > 0).then_some(intervals);
    write_line(out, [source, intervals])?;
    let moved = if moved > 0 { format!(", {moved} of them moved") } else { String::new() };
    let same = format!("{} unchanged{moved}.", text::counted(unchanged as u64, "function"));
    write_line(out, [(unchanged > 0).then_some(same), not_shown(left_out, is_full)])?;
    write_outcome(out, comparison, style)
}

pub(super) fn not_shown(rows: usize, is_full: bool) -> Option<String> {
    let way_out = if is_full { "they would not fit in a comment" } else { "--limit 0 shows all" };
    (rows > 0).then(|| format!("{rows} more not shown; {way_out}."))
}

/// The damage where it is not seen elsewhere, and the verdict.
pub(super) fn write_outcome(
    out: &mut dyn Write,
    comparison: &Comparison<'_>,
    style: Style,
) -> io::Result<()> {
    if style.format == Format::Markdown {
        // A comment on a pull request is read without the log that has the warnings.
        for (side, problems) in ["base", "new"].iter().zip(comparison.diff.problems()) {
            problems.iter().try_for_each(|problem| {
                writeln!(out, "Warning, {side} side: {} × {}.", problem.kind(), problem.count())
            })?;
        }
    }
    comparison.verdict.map_or(Ok(()), |verdict| write_verdict(out, verdict, style))
}

fn write_line(out: &mut dyn Write, sentences: [Option<String>; 2]) -> io::Result<()> {
    let line = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
    if line.is_empty() { Ok(()) } else { writeln!(out, "{line}") }
}

fn write_verdict(out: &mut dyn Write, verdict: &Verdict, style: Style) -> io::Result<()> {
    if style.format != Format::Markdown {
        let lines = verdict.lines(&|name| text::printable(name).into());
        return lines.iter().try_for_each(|line| writeln!(out, "{}", line.naming(Setting::flag)));
    }
    verdict.warning().iter().try_for_each(|warning| writeln!(out, "Warning: {warning}."))?;
    for (number, line) in verdict.lines(&escape::code_span).iter().enumerate() {
        match line.naming(Setting::flag) {
            line if number == 0 && !verdict.passed() => writeln!(out, "\n**{line}**")?,
            line if line.starts_with("- ") => writeln!(out, "{line}")?,
            line => writeln!(out, "\n{line}")?,
        }
    }
    Ok(())
}
