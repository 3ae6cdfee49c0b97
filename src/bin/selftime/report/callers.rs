//! Who calls a function, and what it calls.

use std::cmp::Reverse;
use std::io::Write;

use selftime::{Edge, Function, Profile, Setting};

use super::columns::Column;
use super::document::Document;
use super::layout::{self, Layout};
use super::sheet::{Cell, Sheet};
use super::top::{EXACT, named};
use super::{Format, Style, write_what_counts};
use crate::error::{Error, Result, Written};
use crate::likeness::sort_by_likeness;
use selftime_core::base::sorting::IndirectSort;
use selftime_core::base::text::{self, quoted};
use selftime_core::profile::summary;

const USUAL_ROWS: usize = 20;
const CANDIDATES: usize = 10;

/// The whole name, or else a part that only one name has, in its own case or else in any.
pub(super) fn find<'a>(profile: &'a Profile, wanted: &str) -> Result<Function<'a>> {
    if let Some(function) = profile.function(wanted) {
        return Ok(function);
    }
    // All of them, whichever rows are chosen.
    let mut names: Vec<_> = profile.choices(Setting::Only).collect();
    names.retain(|name| profile.function(name).is_some());
    names.indirect_sort_by_key(|name| Reverse(profile.function(name).map(|it| it.self_time())));
    let lower = wanted.to_lowercase();
    let mut found: Vec<_> = names.iter().copied().filter(|name| name.contains(wanted)).collect();
    if found.is_empty() {
        found.extend(names.iter().filter(|name| name.to_lowercase().contains(&lower)));
    }
    if let [name] = found[..]
        && let Some(function) = profile.function(name)
    {
        return Ok(function);
    }
    let (cause, fix) = if found.is_empty() {
        sort_by_likeness(&mut names, wanted);
        (format!("no function has {} in its name", quoted(wanted)), "the nearest names are")
    } else {
        names = found;
        (
            format!("{} is part of {} names", quoted(wanted), names.len()),
            "give more of one of these",
        )
    };
    let candidates: String = names
        .iter()
        .take(CANDIDATES)
        .map(|name| format!("\n{}", text::fit(&text::printable(name), 200)))
        .collect();
    Err(Error::new(cause).with_fix(format!("{fix}:{candidates}")))
}

/// The callers or the callees, each with the name at the other end.
type Side<'a> = (&'static str, Vec<(&'a str, Edge<'a>)>);

struct Neighbours<'a> {
    profile: &'a Profile,
    function: Function<'a>,
    sides: [Side<'a>; 2],
    /// The calls that have no caller, and their time.
    outermost: (u64, u64),
    /// Whether the input tells the time through each edge.
    has_times: bool,
    picked: &'a [&'static Column],
    layout: Layout<'a>,
    /// Where the time through an edge stands among the layout's columns.
    time_place: usize,
    style: Style,
}

pub(crate) fn write(
    out: &mut dyn Write,
    profile: &Profile,
    style: Style,
    name: &str,
    picked: &[&'static Column],
) -> Written {
    layout::check(profile, picked.iter().copied())?;
    let function = find(profile, name)?;
    let edges = profile.callers_and_callees(function.name())?;
    let inward = edges.iter().filter(|edge| edge.callee() == function.name());
    let outward = edges.iter().filter(|edge| edge.caller() == Some(function.name()));
    let chosen = |name| Some(name).filter(|name: &&str| profile.is_chosen(name));
    let callers = inward.filter_map(|edge| Some((chosen(edge.caller()?)?, *edge))).collect();
    let callees = outward.filter_map(|edge| Some((chosen(edge.callee())?, *edge))).collect();
    let outermost = edges.iter().find(|edge| edge.caller().is_none());
    let (usual, time_place) = match (style.format, picked) {
        (Format::Json, _) | (Format::Csv, []) => (named(&["calls"]), 2),
        (Format::Csv, _) => (Vec::new(), usize::MAX),
        (_, []) => (named(&["percent", "calls"]), 0),
        _ => (Vec::new(), 0),
    };
    let layout = Layout::new(profile, style.format, [&usual, picked].concat());
    let neighbours = Neighbours {
        profile,
        function,
        sides: [("caller", callers), ("callee", callees)],
        outermost: outermost.map_or((0, 0), |it| (it.calls(), it.time())),
        has_times: !profile.figures.lacks_edge_times(),
        picked,
        time_place: time_place.min(layout.keys().len()),
        layout,
        style,
    };
    match style.format {
        Format::Json => neighbours.write_json(out),
        Format::Csv => neighbours.write_csv(out),
        _ => neighbours.write_for_people(out),
    }
}

impl<'a> Neighbours<'a> {
    fn keys(&self) -> Vec<&'a str> {
        let mut keys = self.layout.keys();
        keys.insert(self.time_place, "time");
        keys
    }

    fn rows(&self, side: &Side<'a>) -> impl Iterator<Item = (&'a str, Vec<Cell<'a>>)> {
        side.1.iter().take(self.style.rows(USUAL_ROWS)).map(|&(other, edge)| {
            let times = edge.known_time().zip(self.function.known_total_time());
            let share = times.map(|(time, total)| text::percent(time, total));
            let Self { profile, layout, .. } = self;
            let function = profile.function(other);
            let mut cells = layout.cells_with(other, |column| match column.key {
                "calls" => Cell::Count(edge.calls()).known_if(profile.has_calls()),
                "percent" => share.map_or(Cell::Missing, Cell::Percent).known_if(self.has_times),
                "bar" => share.map_or(Cell::Missing, Cell::Bar).known_if(self.has_times),
                _ => function.map_or(Cell::Missing, |it| column.cell(it, profile.covered())),
            });
            let time = edge.known_time().map_or(Cell::Missing, Cell::Time);
            cells.insert(self.time_place, time.known_if(self.has_times));
            (other, cells)
        })
    }

    fn write_json(&self, out: &mut dyn Write) -> Written {
        let Self { profile, function, outermost: (calls, time), .. } = *self;
        let (mut document, unit) = (Document::of(out, profile)?, profile.unit());
        document.value("covered", profile.covered())?;
        let own = Layout::new(profile, Format::Json, [&named(&EXACT), self.picked].concat());
        let sheet = Sheet { keys: &own.keys(), unit };
        document
            .value("function", sheet.object(own.cells(function)).with(own.by(function.name())))?;
        let outermost = vec![
            Cell::Count(calls).known_if(profile.has_calls()),
            Cell::Time(time).known_if(self.has_times),
        ];
        document.value("outermost", Sheet { keys: &["calls", "time"], unit }.object(outermost))?;
        let sheet = Sheet { keys: &self.keys(), unit };
        for (key, side) in ["callers", "callees"].into_iter().zip(&self.sides) {
            let object = |(other, cells)| sheet.object(cells).with(self.layout.by(other));
            document.list(key, self.rows(side).map(object))?;
        }
        Ok(document.problems("problems", profile.problems())?.end()?)
    }

    fn write_csv(&self, out: &mut dyn Write) -> Written {
        let rows = self.sides.iter().flat_map(|side| {
            self.rows(side).map(|(_, cells)| [vec![Cell::Word(side.0)], cells].concat())
        });
        let keys = [vec!["relation"], self.keys()].concat();
        Ok(Sheet { keys: &keys, unit: self.profile.unit() }.write(out, self.style, rows)?)
    }

    fn write_for_people(&self, out: &mut dyn Write) -> Written {
        let Self { profile, function, style, outermost: (outermost_calls, outermost_time), .. } =
            *self;
        let (unit, most) = (profile.unit(), style.rows(USUAL_ROWS));
        let time = |time| summary::amount(profile, time);
        let [own, total] = [function.self_time(), function.total_time()].map(time);
        let calls =
            function.known_calls().map(|calls| format!(", {}", text::counted(calls, "call")));
        let at_most = if function.known_total_time().is_none() { "≤ " } else { "" };
        let mut figures =
            format!(": self {own}, total {at_most}{total}{}", calls.unwrap_or_default());
        let is_further = |key| !EXACT.contains(&key) && !["percent", "bar", "keys"].contains(&key);
        for column in self.picked.iter().filter(|column| is_further(column.key)) {
            let figure = column.cell(function, profile.covered()).readable(unit);
            figures += &format!(", {} {figure}", column.key.replace('_', " "));
        }
        writeln!(out, "{}{figures}", style.inline(function.name(), figures.chars().count()))?;
        if outermost_time > 0 && !profile.has_calls() {
            writeln!(out, "\nNothing calls it in {}.", time(outermost_time))?;
        } else if outermost_calls > 0 || outermost_time > 0 {
            let calls = text::counted(outermost_calls, "call");
            let time = self.has_times.then(|| format!(" ({})", time(outermost_time)));
            writeln!(out, "\nNothing calls it in {calls}{}.", time.unwrap_or_default())?;
        }
        for side @ (relation, edges) in self.sides.iter().filter(|(_, edges)| !edges.is_empty()) {
            let mut keys = self.keys();
            let first_name = keys.iter().position(|&key| key == "name" || key == "label");
            if let Some(place) = first_name {
                keys[place] = relation;
            } else {
                write!(out, "\nIts {relation}s:")?;
            }
            writeln!(out)?;
            Sheet { keys: &keys, unit }.write(
                out,
                style,
                self.rows(side).map(|(_, cells)| cells),
            )?;
            if edges.len() > most {
                writeln!(out, "\n{} more not shown; --limit 0 shows all.", edges.len() - most)?;
            }
        }
        Ok(write_what_counts(out, profile.measure())?)
    }
}
