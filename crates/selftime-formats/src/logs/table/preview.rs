//! What the first rows show of how all are written.

use std::cmp::Ordering;
use std::ops::Range;

use super::blanks::Blanks;
use super::durations::has_unit;
use super::layout::{Layout, Shape};
use super::number::Notation;
use super::row::Row;
use super::words::Vocabulary;
use crate::scan::dates::{self, Form, is_date};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::{NoteKind, Notes};
use selftime_core::base::options::Options;
use selftime_core::base::time::{SECONDS, decimal};

const EPOCH_ASSUMED: NoteKind = NoteKind {
    name: "epoch-assumed",
    words: |note| {
        format!("bare numbers are taken as {}, as the stamps count those since 1970", note.subject)
            .into()
    },
};

/// A copy of the first rows.
#[derive(Default)]
pub(crate) struct Preview {
    text: Vec<u8>,
    rows: Vec<Vec<Range<usize>>>,
}

/// How the cells of an input are written. Each pair is for [`Shape::time_columns`].
pub(crate) struct Habits {
    pub notation: Notation,
    pub vocabulary: Vocabulary,
    pub dates: [Option<Form>; 2],
    /// The layout's column of dates, if it proves to be one.
    pub date: Option<usize>,
    /// Cells such as `1.5 ms`.
    pub has_units: [bool; 2],
    /// A cell such as `1.5`, where those are usual.
    pub fraction: Option<Vec<u8>>,
    /// The most that a cell of the first time column has.
    pub decimals: u32,
    /// The power of ten from a logger's bare stamps to nanoseconds, if they count from 1970.
    pub epoch: Option<u32>,
    pub is_sorted_by_column: bool,
}

impl Habits {
    pub(super) fn add_notes(&self, notes: &mut Notes) {
        Form::add_note(&self.dates, notes);
        if let Some(exponent) = self.epoch {
            notes.add_about(EPOCH_ASSUMED, ["ns", "µs", "ms", "s"][exponent as usize / 3], 1);
        }
    }
}

fn decimals(cell: &[u8]) -> usize {
    let fraction =
        cell.iter().rposition(|byte| b".,".contains(byte)).map_or(&[][..], |at| &cell[at + 1..]);
    fraction.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// Whether they all rise or all fall, as numbers or as text, and are not all the same.
fn are_sorted(cells: &[&[u8]]) -> bool {
    type Order = fn(&[u8], &[u8]) -> Option<Ordering>;
    let orders: [Order; 3] = [
        |a, b| Some(decimal(a, 3)?.cmp(&decimal(b, 3)?)),
        |a, b| Some(a.cmp(b)),
        |a, b| Some(a.to_ascii_lowercase().cmp(&b.to_ascii_lowercase())),
    ];
    let mut changes = cells.windows(2).filter(|pair| pair[0] != pair[1]);
    let Some(first) = changes.next() else { return false };
    orders.iter().any(|order| {
        let direction = order(first[0], first[1]);
        direction.is_some() && changes.clone().all(|pair| order(pair[0], pair[1]) == direction)
    })
}

impl Preview {
    pub fn add(&mut self, row: &Row<'_>) {
        let copy = |cell: &[u8]| {
            self.text.extend(cell);
            self.text.len() - cell.len()..self.text.len()
        };
        self.rows.push(row.all_cells().map(copy).collect());
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.rows.iter().map(|cells| Row::new(&self.text, cells, true))
    }

    /// Without the empty cells.
    pub fn column(&self, index: usize) -> impl Iterator<Item = &[u8]> + Clone {
        self.rows().map(move |row| row.cell(index)).filter(|cell| !cell.is_empty())
    }

    /// Whether `test` holds for at least half of the cells that have a digit.
    fn mostly(&self, index: usize, test: impl Fn(&[u8]) -> bool) -> bool {
        const ENOUGH: usize = 100;
        let cells = self.column(index).filter(|it| it.iter().any(u8::is_ascii_digit)).take(ENOUGH);
        let passed = cells.clone().filter(|cell| test(cell)).count();
        passed > 0 && 2 * passed >= cells.count()
    }

    pub fn habits(&self, layout: &Layout, mut notation: Notation, options: &Options) -> Habits {
        let columns = layout.shape.time_columns().map(|column| column.index);
        let form = |index: usize, date: Option<usize>| {
            let cells =
                self.rows().map(|row| [date.map_or(&[][..], |it| row.cell(it)), row.cell(index)]);
            self.mostly(index, is_date).then(|| Form::of(&mut { cells }, options.date_order))
        };
        let date = layout.date.filter(|&date| {
            2 * self.column(date).count() > self.rows.len()
                && form(columns[0], Some(date)).is_some_and(|it| it.fits)
        });
        let has_durations = matches!(layout.shape, Shape::CallsWithDuration { .. });
        let mut dates = [form(columns[0], date), form(columns[1], date.filter(|_| !has_durations))];
        if let [Some(first), Some(second)] = &mut dates {
            Form::agree(first, second);
        }
        let has_units = columns.map(|index| self.mostly(index, has_unit));
        self.rows().for_each(|row| columns.iter().for_each(|&it| notation.learn(row.cell(it))));
        let is_fraction = |cell: &[u8]| {
            let point = cell.iter().position(|&byte| byte == b'.');
            point.is_some_and(|at| cell[at..].iter().any(|byte| matches!(byte, b'1'..=b'9')))
        };
        let fractional = columns.into_iter().find(|&it| self.mostly(it, |it| it.contains(&b'.')));
        let fraction = fractional.and_then(|it| self.column(it).find(|cell| is_fraction(cell)));
        let vocabulary = match layout.shape {
            Shape::Events { event, .. } => Vocabulary::of(self.column(event), options),
            _ => Vocabulary::default(),
        };
        let count = if dates[0].is_some() { dates::decimals } else { decimals };
        Habits {
            notation,
            vocabulary,
            dates,
            date,
            has_units,
            fraction: fraction.map(Vec::from),
            decimals: self.column(columns[0]).map(count).max().unwrap_or(0).min(9) as u32,
            epoch: None,
            is_sorted_by_column: self.is_sorted_by_column(layout),
        }
    }

    /// A logger's stamps are the time of day, so their size tells their unit. Any other counter may
    /// well reach such numbers.
    pub fn take_for_logger(
        &self,
        layout: &mut Layout,
        habits: &mut Habits,
        options: &Options,
    ) -> Result<()> {
        let epoch = self.epoch(layout);
        habits.epoch = epoch.filter(|_| !options.clock.is_set());
        // Whoever times calls but stamps them in whole seconds has a finer unit for the durations.
        if let Shape::CallsWithDuration { stamp, duration, .. } = &mut layout.shape
            && (epoch, habits.decimals) == (Some(SECONDS), 0)
            && duration.exponent.is_none()
            && !habits.has_units[1]
            && habits.dates[1].is_none()
        {
            if !options.clock.is_set() {
                let cause = "the stamps are whole seconds, and the durations have no unit";
                return Err(
                    Error::malformed(cause).with_fix(message!["give it with ", Setting::TimeUnit])
                );
            }
            stamp.exponent = options.clock.exponent.and(epoch);
        }
        Ok(())
    }

    fn epoch(&self, layout: &Layout) -> Option<u32> {
        /// From 2008 to 2040.
        const SECONDS_SINCE_1970: Range<i64> = 1_200_000_000..2_200_000_000;
        let [stamps, _] = layout.shape.time_columns();
        if stamps.exponent.is_some() || stamps.is_count {
            return None;
        }
        let whole = decimal(self.column(stamps.index).next()?, 0)?;
        let is_it =
            |exponent: &u32| SECONDS_SINCE_1970.contains(&(whole / 10i64.pow(SECONDS - exponent)));
        (0..=SECONDS).step_by(3).find(is_it)
    }

    /// A column that merely numbers the rows does not count, and nor does one that parts stacks.
    fn is_sorted_by_column(&self, layout: &Layout) -> bool {
        let [_, second] = layout.shape.time_columns().map(|it| it.index);
        let has_durations = matches!(layout.shape, Shape::CallsWithDuration { .. });
        (0..layout.names.len()).any(|column| {
            let is_figure = column == layout.function || (has_durations && column == second);
            let cells: Vec<_> = self.rows().map(|row| row.cell(column)).collect();
            let has_groups = || cells.windows(2).any(|pair| pair[0] == pair[1]);
            (is_figure || (!layout.has_role(column) && has_groups())) && are_sorted(&cells)
        })
    }

    /// Takes the columns that only one of a call's two rows fills in out of the tracks' columns.
    pub fn drop_half_filled(&self, layout: &mut Layout, vocabulary: &Vocabulary) {
        let mut blanks = Blanks::default();
        self.rows().for_each(|row| blanks.learn(layout, vocabulary, &row));
        blanks.remove_from(&mut layout.track);
    }
}
