//! The sentences under the table of a comparison.

use std::io::{self, Write};

use selftime::{Failure, FailureKind, Profile, Verdict};

use super::Comparison;
use crate::report::{Format, Style};
use selftime_core::base::text;
use selftime_core::profile::summary::{growth, heading};

/// The functions that the table does not show.
#[derive(Default)]
pub(super) struct Hidden {
    pub unchanged: usize,
    pub left_out: usize,
    /// Some are left out since Markdown has no more room.
    pub is_full: bool,
}

pub(super) fn write(
    out: &mut dyn Write,
    comparison: &Comparison<'_>,
    style: Style,
    Hidden { left_out, unchanged, is_full }: Hidden,
) -> io::Result<()> {
    let (diff, profile) = (comparison.diff, comparison.profiles[0]);
    writeln!(out, "{}: {}.", heading(diff.measure()), growth(profile, diff.covered()))?;
    if let Some(([before, after], tested)) = comparison.runs {
        writeln!(
            out,
            "Medians of {before} and {after} runs; the spread is that of the middle half."
        )?;
        writeln!(out, "p is the chance of such growth by noise in any of the {tested} tested.")?;
    }
    if let [Some(before), Some(after)] = diff.samples() {
        writeln!(out, "Samples: {before} → {after}.")?;
        if comparison.runs.is_none() {
            let tested = comparison.p_values.iter().flatten().count();
            writeln!(
                out,
                "p is the chance of such growth by sampling in any of the {tested} tested."
            )?;
        }
    }
    if unchanged > 0 {
        writeln!(out, "{} unchanged.", text::counted(unchanged as u64, "function"))?;
    }
    if left_out > 0 {
        let way_out =
            if is_full { "they would not fit in a comment" } else { "--limit 0 shows all" };
        writeln!(out, "{left_out} more not shown; {way_out}.")?;
    }
    if style.format == Format::Markdown {
        // A comment on a pull request is read without the log that has the warnings.
        for (side, problems) in ["base", "new"].iter().zip(diff.problems()) {
            problems.iter().try_for_each(|problem| {
                writeln!(out, "Warning, {side} side: {} × {}.", problem.kind(), problem.count())
            })?;
        }
    }
    comparison.verdict.map_or(Ok(()), |verdict| write_verdict(out, verdict, profile, style))
}

fn write_verdict(
    out: &mut dyn Write,
    verdict: &Verdict,
    profile: &Profile,
    style: Style,
) -> io::Result<()> {
    let is_markdown = style.format == Format::Markdown;
    if let Some(small) = verdict.small_changes().filter(|it| text::change(it.time()) != 0) {
        let changes = text::counted(small.functions() as u64, "small change");
        writeln!(out, "{changes}: {}.", growth(profile, small.time()))?;
    }
    writeln!(out, "{}", text::traces(verdict.traces()))?;
    if let Some(warning) = verdict.warning().filter(|_| is_markdown) {
        writeln!(out, "Warning: {warning}.")?;
    }
    if let Some(needed) = verdict.undecided().iter().filter_map(Failure::samples_needed).min() {
        let count = text::counted(verdict.undecided().len() as u64, "change");
        writeln!(
            out,
            "{count} over the limit may be chance; telling needs at least {needed} samples a side."
        )?;
    }
    if verdict.passed() {
        return writeln!(out, "The gate passes.");
    }
    let count = |kinds: &[FailureKind]| {
        verdict.failures().iter().filter(|it| kinds.contains(&it.kind())).count() as u64
    };
    let counted = |kinds, what| {
        let failed = count(kinds);
        (failed > 0).then(|| format!("{} {what}", text::counted(failed, "function")))
    };
    let reasons = [
        counted(&[FailureKind::Grew, FailureKind::New], "grew too much"),
        counted(&[FailureKind::TotalGrew], "grew too much in total time"),
        (count(&[FailureKind::SmallChanges]) > 0)
            .then(|| "the small changes add up to too much".into()),
        (count(&[FailureKind::CoveredGrew]) > 0).then(|| "the covered time grew too much".into()),
    ];
    let reasons = reasons.into_iter().flatten().collect::<Vec<_>>().join("; ");
    match is_markdown {
        true => writeln!(out, "\n**The gate fails: {reasons}.**"),
        false => writeln!(out, "The gate fails: {reasons}."),
    }
}
