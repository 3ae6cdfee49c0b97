//! What the user has asked of a call tree, and the words under its table.

use std::io::{self, Write};

use regex::Regex;
use selftime_core::base::text;
use selftime_report::paths::{LineKind, Outline, Pruning};

use super::Style;

const USUAL_ROWS: usize = 60;

#[derive(Debug)]
pub(crate) struct Shape {
    pub root: Option<Regex>,
    pub depth: Option<usize>,
    pub min_percent: Option<f64>,
    pub chooses_rows: bool,
}

impl Shape {
    pub(super) fn pruning<'a>(
        &self,
        style: Style,
        covered: u64,
        is_chosen: &'a dyn Fn(&str) -> bool,
    ) -> Pruning<'a> {
        let least = self.min_percent.map(|percent| text::least_part(percent, covered));
        Pruning { depth: self.depth, least, is_chosen, rows: style.rows(USUAL_ROWS) }
    }

    /// The flags that decide what `outline` has pruned.
    pub(super) fn reasons(&self, outline: &Outline, style: Style) -> String {
        let min_percent = self.min_percent.unwrap_or(Pruning::USUAL_PERCENT);
        let reasons = [
            (min_percent > 0.0).then(|| format!("--min-percent {min_percent}")),
            outline.depth.map(|depth| format!("--depth {depth}")),
            self.chooses_rows.then(|| "--only".to_owned()),
            outline.is_limited.then(|| format!("--limit {}", style.rows(USUAL_ROWS))),
        ];
        reasons.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

/// Explains the marks that the outline has.
pub(super) fn write_legend(out: &mut dyn Write, outline: &Outline) -> io::Result<()> {
    let has = |is_it: fn(LineKind) -> bool| outline.lines.iter().any(|line| is_it(line.kind));
    if has(|kind| matches!(kind, LineKind::Path { recursion: 2.., .. })) {
        writeln!(out, "[N deep]: recursion, folded into the row of the outermost call.")?;
    }
    if has(|kind| !matches!(kind, LineKind::Path { skipped: 0, .. })) {
        writeln!(out, "…: further down; a row without a total sums a function's paths there.")?;
    }
    Ok(())
}
