//! The call tree: an outline for people, and every path for programs.

use std::io::Write;

use selftime::{Measure, Profile, TreeOptions};
use selftime_core::base::text;
use selftime_core::profile::summary;
use selftime_report::paths::{Line, LineKind, Outline, Paths};
use serde::Serialize;

use super::document::Document;
use super::keys::By;
use super::shape::{Shape, write_legend};
use super::sheet::{Cell, Sheet};
use super::{Format, Style, write_what_counts};
use crate::error::Written;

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

pub(crate) fn write(
    out: &mut dyn Write,
    profile: &Profile,
    style: Style,
    shape: &Shape,
    is_inverted: bool,
) -> Written {
    let write = if style.is_for_people() { write_outline } else { write_paths };
    write(out, profile, style, shape, is_inverted)
}

fn write_outline(
    out: &mut dyn Write,
    profile: &Profile,
    style: Style,
    shape: &Shape,
    is_inverted: bool,
) -> Written {
    let (root, is_chosen) = (shape.root.as_ref(), |name: &str| profile.is_chosen(name));
    let pruning = shape.pruning(style, profile.covered(), &is_chosen);
    let outline = match is_inverted {
        true => Outline::inverted(profile, root, &pruning)?,
        false => Outline::upright(&Paths::of(profile, root)?, &pruning)?,
    };
    let (leads_with_self, has_critical) =
        (is_inverted && root.is_none(), profile.measure() == Measure::Spans);
    let [first, second] = if leads_with_self { ["self", "total"] } else { ["total", "self"] };
    let mut keys = vec![first, "percent", second, "calls", "name"];
    keys.splice(3..3, has_critical.then_some("critical"));

    let labels: Vec<_> = outline.lines.iter().map(Line::label).collect();
    let (sides, mut whole) = (profile.host_and_device(), profile.covered());
    let rows = outline.lines.iter().zip(&labels).map(|(line, label)| {
        let (figures, is_path) = (line.figures[1], matches!(line.kind, LineKind::Path { .. }));
        let weight = if leads_with_self || !is_path { figures.self_time } else { figures.total };
        if let Some(sides) = sides.filter(|_| line.depth == 0) {
            whole = sides.whole_of(&line.name);
        }
        let cell = |&key: &&str| match key {
            "total" if is_path => Cell::Time(figures.total),
            "total" => Cell::Missing,
            "percent" => Cell::Percent(text::percent(weight, whole)),
            "self" => Cell::Time(figures.self_time),
            "critical" => Cell::Time(figures.critical),
            "calls" => Cell::Count(figures.calls).known_if(profile.has_calls()),
            _ => Cell::Name(label, line.depth),
        };
        keys.iter().map(cell).collect()
    });
    Sheet { keys: &keys, unit: profile.unit() }.write(out, style, rows)?;
    write_what_counts(out, profile.measure())?;

    let mut remarks = Vec::new();
    write_legend(&mut remarks, &outline)?;
    if outline.pruned_paths > 0 {
        let at_least = if is_inverted { "at least " } else { "" };
        let paths = text::counted(outline.pruned_paths as u64, "path");
        let time = summary::amount(profile, outline.pruned_self_time[1]);
        let reasons = shape.reasons(&outline, style);
        writeln!(remarks, "Pruned {at_least}{paths} with {time} of self time ({reasons}).")?;
    }
    if !remarks.is_empty() {
        writeln!(out)?;
    }
    Ok(out.write_all(&remarks)?)
}

fn write_paths(
    out: &mut dyn Write,
    profile: &Profile,
    style: Style,
    shape: &Shape,
    is_inverted: bool,
) -> Written {
    let min_percent = shape.min_percent.unwrap_or(0.0);
    let options = TreeOptions::new().inverted(is_inverted).min_percent(min_percent);
    let options = shape.depth.into_iter().fold(options, TreeOptions::depth);
    let options = options.limit(style.rows(usize::MAX));
    let tree = match &shape.root {
        Some(root) => profile.tree_from(root.as_str(), options)?,
        None => profile.tree(options)?,
    };
    let has_critical = profile.measure() == Measure::Spans;
    let mut keys = vec!["name", "depth", "parent", "calls", "self", "total"];
    keys.extend(has_critical.then_some("critical"));
    let rows = tree.paths().map(|path| {
        let mut cells = vec![
            Cell::Name(path.name(), path.depth()),
            Cell::Count(path.depth() as u64),
            path.parent().map_or(Cell::Missing, |parent| Cell::Count(parent as u64)),
            Cell::Count(path.calls()).known_if(profile.has_calls()),
            Cell::Time(path.self_time()),
            Cell::Time(path.total_time()),
        ];
        cells.extend(has_critical.then(|| path.critical_time().map_or(Cell::Missing, Cell::Time)));
        cells
    });
    let sheet = Sheet { keys: &keys, unit: profile.unit() };
    if style.format != Format::Json {
        return Ok(sheet.write(out, style, rows)?);
    }
    let objects = rows.zip(tree.paths());
    let objects =
        objects.map(|(cells, path)| sheet.object(cells).with(By::of(profile, path.name())));
    let pruned = Pruned {
        paths: tree.pruned_paths(),
        self_time: tree.pruned_self_time(),
        depth: tree.depth(),
        min_percent,
    };
    let mut document = Document::of(out, profile)?;
    document.value("covered", profile.covered())?.value("inverted", is_inverted)?;
    document.list("paths", objects)?.value("pruned", pruned)?;
    Ok(document.problems("problems", profile.problems())?.end()?)
}
