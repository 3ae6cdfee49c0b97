//! Columns that only one of a call's two rows fills in. They must not part the start from its end.

use std::collections::HashMap;

use super::layout::{Layout, Shape, TrackColumns};
use super::row::Row;
use super::words::Vocabulary;
use selftime_core::base::error::quoted;
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::Hint;
use selftime_core::order::Kind;

const COLUMNS_PART_STACKS: NoteKind = NoteKind {
    name: "columns-part-stacks",
    words: |note| {
        let way_out = "if only one of the two rows fills a column in, rename that column";
        format!("a start and its end must agree in {}; {way_out}", note.subject).into()
    },
};

/// Learns from the first rows of a table which those columns are.
#[derive(Default)]
pub(super) struct Blanks {
    /// By column and function: the open calls whose cell is filled, and those whose cell is blank.
    open: HashMap<(usize, Vec<u8>), [usize; 2]>,
    half_filled: Vec<usize>,
}

impl Blanks {
    pub fn learn(&mut self, layout: &Layout, vocabulary: &Vocabulary, row: &Row<'_>) {
        let Shape::Events { event, .. } = layout.shape else { return };
        let Some(kind) = vocabulary.kind_of(row.cell(event)) else { return };
        for column in layout.track.beside_thread() {
            let open = self.open.entry((column, row.cell(layout.function).into())).or_default();
            let alike = usize::from(row.cell(column).is_empty());
            if kind == Kind::Begin {
                open[alike] += 1;
            } else if open[alike] > 0 {
                open[alike] -= 1;
            } else if open[1 - alike] > 0 {
                self.half_filled.push(column);
            }
        }
    }

    pub fn remove_from(self, track: &mut TrackColumns) {
        let stays = |column: &usize| !self.half_filled.contains(column);
        track.process = track.process.filter(stays);
        track.thread_name = track.thread_name.filter(stays);
        track.others.retain(stays);
    }
}

/// For what the first rows do not show.
pub(super) fn hint(layout: &Layout) -> Option<Hint> {
    let names = layout.track.beside_thread().map(|column| &layout.names[column]);
    let names = names.filter(|it| !it.is_empty() && !it.starts_with('{')).map(quoted);
    let subject = names.collect::<Vec<_>>().join(", ");
    (matches!(layout.shape, Shape::Events { .. }) && !subject.is_empty()).then_some(Hint {
        kind: COLUMNS_PART_STACKS,
        subject,
        holds: |profile| {
            profile.diagnostics.problems().has(ProblemKind::UnmatchedEnd)
                && profile.diagnostics.problems().has(ProblemKind::UnclosedCall)
        },
    })
}
