//! What the first rows show of how all are written.

use std::ops::Range;

use super::blanks::Blanks;
use super::layout::{Layout, Shape};
use super::number::Notation;
use super::row::Row;
use super::times::split_unit;
use super::words::Vocabulary;
use crate::scan::dates::{Form, is_date};
use selftime_core::base::options::Options;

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
    /// Cells such as `1.5 ms`.
    pub has_units: [bool; 2],
    /// A cell such as `1.5`, where those are usual.
    pub fraction: Option<Vec<u8>>,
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
        self.rows.iter().map(|cells| Row { text: &self.text, cells, is_ended: true, flaw: None })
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
        let mut dates = columns.map(|index| {
            self.mostly(index, is_date).then(|| Form::of(self.column(index), options.date_order))
        });
        if let [Some(first), Some(second)] = &mut dates {
            Form::agree(first, second);
        }
        let has_units = columns.map(|index| self.mostly(index, |it| split_unit(it).is_some()));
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
        Habits { notation, vocabulary, dates, has_units, fraction: fraction.map(Vec::from) }
    }

    /// Takes the columns that only one of a call's two rows fills in out of the tracks' columns.
    pub fn drop_half_filled(&self, layout: &mut Layout, vocabulary: &Vocabulary) {
        let mut blanks = Blanks::default();
        self.rows().for_each(|row| blanks.learn(layout, vocabulary, &row));
        blanks.remove_from(&mut layout.track);
    }
}
