//! The call tree, pruned to what matters.

use std::cmp::Reverse;
use std::io::Write;

use serde::Serialize;

use super::document::Document;
use super::inverted::invert;
use super::sheet::{Cell, Sheet};
use super::{Format, Style, Written, text};
use crate::profile::{Profile, Tree, Visit};

const USUAL_ROWS: usize = 60;
const USUAL_MIN_PERCENT: f64 = 0.5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub is_inverted: bool,
    pub depth: Option<usize>,
    pub min_percent: Option<f64>,
}

#[derive(Serialize)]
struct Pruned {
    /// Of an inverted tree, only those next to a path that is shown.
    paths: usize,
    /// The self time of the functions that have no row because of that.
    #[serde(rename = "self")]
    self_time: u64,
    depth: Option<usize>,
    min_percent: f64,
}

pub(crate) fn write(out: &mut dyn Write, profile: &Profile, style: Style, shape: Shape) -> Written {
    let min_percent =
        shape.min_percent.unwrap_or(if style.is_for_people() { USUAL_MIN_PERCENT } else { 0.0 });
    let matters = |time: u64| time as f64 * 100.0 >= min_percent * profile.covered as f64;
    let most_rows = style.rows(USUAL_ROWS);
    let mut depth = shape.depth;

    let (inverted, totals): (Tree, Vec<u64>);
    let tree: &Tree = if shape.is_inverted {
        let found = invert(profile, shape.depth, most_rows, matters)?;
        totals = found.totals.iter().map(|total| total.time()).collect();
        (inverted, depth) = (found.tree, found.depth.or(depth));
        &inverted
    } else {
        totals = profile.call_tree()?.totals();
        profile.call_tree()?
    };
    // Neither figure grows from a path to a longer one, so what is kept hangs together.
    let weight = |visit: &Visit| {
        if shape.is_inverted { tree[visit.id].self_time } else { totals[visit.id.index()] }
    };
    let visits = tree.depth_first(&profile.names, |id| weight(&Visit { id, depth: 0 }));
    let is_kept =
        |visit: &Visit| visit.depth < depth.unwrap_or(usize::MAX) && matters(weight(visit));
    let mut kept: Vec<_> = (0..visits.len()).filter(|&index| is_kept(&visits[index])).collect();
    let is_limited = kept.len() > most_rows;
    if is_limited {
        kept.select_nth_unstable_by_key(most_rows, |&index| {
            (Reverse(weight(&visits[index])), visits[index].depth, index)
        });
        kept.truncate(most_rows);
        kept.sort_unstable();
    }
    let shown = kept
        .iter()
        .map(|&index| &visits[index])
        .filter(|visit| !shape.is_inverted || visit.depth == 0);
    let self_time = profile.covered - shown.map(|visit| tree[visit.id].self_time).sum::<u64>();
    let pruned = Pruned { paths: visits.len() - kept.len(), self_time, depth, min_percent };

    let mut ancestors = Vec::new();
    let rows = (0..).zip(&kept).map(|(number, &index)| {
        let visit = visits[index];
        let node = tree[visit.id];
        ancestors.truncate(visit.depth);
        let parent = ancestors.last().map_or(Cell::Missing, |&parent| Cell::Count(parent));
        ancestors.push(number);
        let (name, calls) =
            (Cell::Name(profile.names.text(node.row), visit.depth), Cell::Count(node.calls));
        let (own, total) = (Cell::Time(node.self_time), Cell::Time(totals[visit.id.index()]));
        let share = Cell::Percent(text::percent(weight(&visit), profile.covered));
        match (style.is_for_people(), shape.is_inverted) {
            (false, _) => vec![name, Cell::Count(visit.depth as u64), parent, calls, own, total],
            (true, false) => vec![total, share, own, calls, name],
            (true, true) => vec![own, share, total, calls, name],
        }
    });
    let keys: &[_] = match (style.is_for_people(), shape.is_inverted) {
        (false, _) => &["name", "depth", "parent", "calls", "self", "total"],
        (true, false) => &["total", "percent", "self", "calls", "name"],
        (true, true) => &["self", "percent", "total", "calls", "name"],
    };
    let sheet = Sheet { keys, unit: profile.unit };
    if style.format == Format::Json {
        let mut document = Document::new(out, profile.unit)?;
        document.value("covered", profile.covered)?.value("inverted", shape.is_inverted)?;
        document.list("paths", rows.map(|cells| sheet.object(cells)))?.value("pruned", pruned)?;
        return Ok(document.problems("problems", profile.problems())?.end()?);
    }
    sheet.write(out, style, rows)?;
    if style.is_for_people() && pruned.paths > 0 {
        let reasons = [
            (min_percent > 0.0).then(|| format!("--min-percent {min_percent}")),
            depth.map(|depth| format!("--depth {depth}")),
            is_limited.then(|| format!("--limit {most_rows}")),
        ];
        let reasons = reasons.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let at_least = if shape.is_inverted { "at least " } else { "" };
        let (paths, time) = (
            text::counted(pruned.paths as u64, "path"),
            text::time_with_unit(self_time, profile.unit),
        );
        writeln!(out, "\nPruned {at_least}{paths} with {time} of self time ({reasons}).")?;
    }
    Ok(())
}
