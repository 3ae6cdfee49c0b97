//! Functions ranked by self time, or by any other column.

use std::cmp::Reverse;
use std::io::Write;

use selftime::{Function, Measure, Profile};
use selftime_core::base::sorting::IndirectSort;
use selftime_core::profile::{HostAndDevice, summary};

use super::columns::Column;
use super::document::Document;
use super::layout::{self, Layout};
use super::sheet::{Cell, Object, Sheet};
use super::{Format, Style};
use crate::error::Written;
use selftime_core::base::text;

const USUAL_ROWS: usize = 20;

/// JSON has these whatever else it has.
pub(super) const EXACT: [&str; 4] = ["name", "calls", "self", "total"];
const READABLE: [&str; 5] = ["self", "percent", "bar", "total", "calls"];

pub(super) fn named(keys: &[&str]) -> Vec<&'static Column> {
    keys.iter().filter_map(|key| Column::named(key)).collect()
}

/// A function as a JSON object.
pub(super) fn exact<'a>(profile: &'a Profile, function: Function<'a>) -> Object<'static, 'a> {
    let layout = Layout::new(profile, Format::Json, named(&EXACT));
    let sheet = Sheet { keys: &EXACT, unit: profile.unit() };
    sheet.object(layout.cells(function)).with(layout.by(function.name()))
}

fn columns(
    format: Format,
    picked: &[&'static Column],
    sort: &'static Column,
    profile: &Profile,
) -> Vec<&'static Column> {
    let mut columns: Vec<&Column> = match (format, picked) {
        (Format::Json, _) | (Format::Csv, []) => named(&EXACT),
        (_, []) => named(&READABLE),
        _ => Vec::new(),
    };
    let is_usual_table = picked.is_empty() && !matches!(format, Format::Json | Format::Csv);
    if is_usual_table && profile.figures.sampling().lacks_stacks {
        // It would repeat the self time, as if no function had callees.
        columns.retain(|column| column.key != "total");
    }
    if profile.measure() == Measure::Spans && (picked.is_empty() || format == Format::Json) {
        let after_total = columns.iter().position(|it| it.key == "total").map_or(0, |at| at + 1);
        columns.splice(after_total..after_total, named(&["critical"]));
    }
    let unpicked_sort = (picked.is_empty() || format == Format::Json).then_some(&sort);
    columns.extend(picked.iter().chain(unpicked_sort));
    columns
}

pub(crate) fn write(
    out: &mut dyn Write,
    profile: &Profile,
    style: Style,
    picked: &[&'static Column],
    sort: &'static Column,
) -> Written {
    layout::check(profile, picked.iter().copied().chain([sort]))?;
    let columns = columns(style.format, picked, sort, profile);
    let are_sums = columns.iter().chain([&sort]).all(|column| column.is_of_sums());
    let table = Table { layout: Layout::new(profile, style.format, columns), profile, style };
    if let Some(sides) = table.layout.sides.filter(|_| are_sums && style.is_for_people()) {
        return table.write_apart(out, sides, sort);
    }
    let functions = profile.functions_by(|function| sort.rank(function, profile.covered()));
    match style.format {
        Format::Json => table.write_json(out, functions),
        _ => table.write(out, &mut { functions }, None),
    }
}

struct Table<'a> {
    profile: &'a Profile,
    layout: Layout<'a>,
    style: Style,
}

impl<'a> Table<'a> {
    fn write_json(
        &self,
        out: &mut dyn Write,
        functions: impl Iterator<Item = Function<'a>>,
    ) -> Written {
        let Self { profile, layout, style } = self;
        let keys = [layout.keys(), Vec::from_iter(layout.sides.map(|_| "self_gpu"))].concat();
        let sheet = Sheet { keys: &keys, unit: profile.unit() };
        let object = |it: Function<'a>| {
            let mut cells = layout.cells(it);
            let on_device = layout.sides.map(|sides| sides.parts(it.name())[1].unwrap_or_default());
            cells.extend(on_device.map(|sums| Cell::Time(sums.self_time)));
            sheet.object(cells).with(layout.by(it.name()))
        };
        let mut document = Document::of(out, profile)?;
        document.value("covered", profile.covered())?;
        if let Some(sides) = layout.sides {
            document.value("covered_gpu", sides.covered[1])?;
        }
        document.list("functions", functions.take(style.rows(USUAL_ROWS)).map(object))?;
        Ok(document.problems("problems", profile.problems())?.end()?)
    }

    /// A table for the host and one for the GPU, each with percentages of its own time.
    fn write_apart(&self, out: &mut dyn Write, sides: HostAndDevice<'a>, sort: &Column) -> Written {
        for (side, before, of_what) in [(0, "", " of host time"), (1, "\n", " of GPU time")] {
            let (mut functions, covered) = (sides.functions(side), sides.covered[side]);
            functions.retain(|it| self.profile.is_chosen(it.name()));
            functions.indirect_sort_by_key(|&it| (Reverse(sort.rank(it, covered)), it.name()));
            write!(out, "{before}")?;
            self.write(out, &mut functions.into_iter(), Some((covered, of_what)))?;
        }
        Ok(())
    }

    /// `side` has the covered time of the host or the GPU, and the words that follow it.
    fn write(
        &self,
        out: &mut dyn Write,
        functions: &mut dyn ExactSizeIterator<Item = Function<'a>>,
        side: Option<(u64, &str)>,
    ) -> Written {
        let Self { profile, layout, style } = self;
        let covered = side.map_or(profile.covered(), |it| it.0);
        let count = functions.len();
        let left_out = count.saturating_sub(style.rows(USUAL_ROWS));
        let mut time_shown = 0;
        let shown =
            (&mut *functions).take(count - left_out).inspect(|it| time_shown += it.self_time());
        let cells = |it: Function<'a>| match side {
            Some(_) => layout.cells_with(it.name(), |column| column.cell(it, covered)),
            None => layout.cells(it),
        };
        Sheet { keys: &layout.keys(), unit: profile.unit() }.write(
            out,
            *style,
            shown.map(cells),
        )?;
        if !style.is_for_people() {
            return Ok(());
        }
        let time_left_out: u64 = functions.map(|function| function.self_time()).sum();
        let chosen = time_shown + time_left_out;
        let part = (chosen < covered).then(|| text::time(chosen, profile.unit()) + " of ");
        let noun = if profile.grouping() == "name" { "function" } else { "row" };
        writeln!(
            out,
            "\n{}{} in {}{}.",
            part.unwrap_or_default(),
            side.map_or_else(
                || summary::covered_of_what(profile),
                |(_, of_what)| summary::amount(profile, covered) + of_what
            ),
            text::counted(count as u64, noun),
            summary::origin(profile)
        )?;
        if left_out > 0 {
            let share = text::percent(time_left_out, covered);
            writeln!(
                out,
                "{left_out} more not shown ({share:.1}% of the time); --limit 0 shows all."
            )?;
        }
        Ok(())
    }
}
