//! The call tree, pruned to what matters.

use std::io::Write;

use selftime::{Measure, Profile, TreeOptions};
use serde::Serialize;

use super::document::Document;
use super::keys::By;
use super::sheet::{Cell, Sheet};
use super::{Format, Style, write_what_counts};
use crate::error::Written;
use selftime_core::base::text;
use selftime_core::profile::summary;

const USUAL_ROWS: usize = 60;
const USUAL_MIN_PERCENT: f64 = 0.5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub is_inverted: bool,
    pub depth: Option<usize>,
    pub min_percent: Option<f64>,
    pub chooses_rows: bool,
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
    let most_rows = style.rows(USUAL_ROWS);
    let options =
        TreeOptions::new().inverted(shape.is_inverted).min_percent(min_percent).limit(most_rows);
    let tree = profile.tree(shape.depth.map_or(options, |depth| options.depth(depth)))?;
    let (self_time, depth) = (tree.pruned_self_time(), tree.depth());
    let pruned = Pruned { paths: tree.pruned_paths(), self_time, depth, min_percent };

    let critical_place =
        (profile.measure() == Measure::Spans).then(|| if style.is_for_people() { 3 } else { 6 });
    let rows = tree.paths().map(|path| {
        let parent = path.parent().map_or(Cell::Missing, |parent| Cell::Count(parent as u64));
        let (name, calls) = (
            Cell::Name(path.name(), path.depth()),
            Cell::Count(path.calls()).of_calls(profile.measure()),
        );
        let (own, total) = (Cell::Time(path.self_time()), Cell::Time(path.total_time()));
        let weight = if shape.is_inverted { path.self_time() } else { path.total_time() };
        let share = Cell::Percent(text::percent(weight, profile.covered()));
        let mut cells = match (style.is_for_people(), shape.is_inverted) {
            (false, _) => vec![name, Cell::Count(path.depth() as u64), parent, calls, own, total],
            (true, false) => vec![total, share, own, calls, name],
            (true, true) => vec![own, share, total, calls, name],
        };
        if let Some(place) = critical_place {
            cells.insert(place, path.critical_time().map_or(Cell::Missing, Cell::Time));
        }
        cells
    });
    let keys: &[_] = match (style.is_for_people(), shape.is_inverted) {
        (false, _) => &["name", "depth", "parent", "calls", "self", "total"],
        (true, false) => &["total", "percent", "self", "calls", "name"],
        (true, true) => &["self", "percent", "total", "calls", "name"],
    };
    let mut keys = keys.to_vec();
    critical_place.into_iter().for_each(|place| keys.insert(place, "critical"));
    let sheet = Sheet { keys: &keys, unit: profile.unit() };
    if style.format == Format::Json {
        let mut document = Document::of(out, profile)?;
        document.value("covered", profile.covered())?.value("inverted", shape.is_inverted)?;
        document
            .list(
                "paths",
                rows.zip(tree.paths())
                    .map(|(cells, path)| sheet.object(cells).with(By::of(profile, path.name()))),
            )?
            .value("pruned", pruned)?;
        return Ok(document.problems("problems", profile.problems())?.end()?);
    }
    sheet.write(out, style, rows)?;
    if !style.is_for_people() {
        return Ok(());
    }
    write_what_counts(out, profile.measure())?;
    if pruned.paths > 0 {
        let reasons = [
            (min_percent > 0.0).then(|| format!("--min-percent {min_percent}")),
            depth.map(|depth| format!("--depth {depth}")),
            shape.chooses_rows.then(|| "--only".to_owned()),
            tree.is_limited().then(|| format!("--limit {most_rows}")),
        ];
        let reasons = reasons.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let at_least = if shape.is_inverted { "at least " } else { "" };
        let (paths, time) =
            (text::counted(pruned.paths as u64, "path"), summary::amount(profile, self_time));
        writeln!(out, "\nPruned {at_least}{paths} with {time} of self time ({reasons}).")?;
    }
    Ok(())
}
