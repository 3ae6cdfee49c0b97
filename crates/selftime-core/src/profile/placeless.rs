//! Names without places: those that `--rename` has made, and those of old saved profiles.

use std::borrow::Cow;
use std::collections::HashSet;

use super::{Figures, FilteredRow, Measure, Profile, RowNames};
use crate::base::error::Result;
use crate::base::identity::{Identity, UNKNOWN, usual_label};
use crate::base::ids::RowId;
use crate::base::names::Names;
use crate::base::row_names::{BETWEEN, label_of_values};
use crate::base::symbols::{is_address, tidy};
use crate::collect::folded_keys;

impl Profile {
    /// A name without a place stands for every function of that name, so it takes in their rows.
    pub(super) fn merge_placeless(&mut self) -> Result<()> {
        let names = self.figures.row_names();
        let Some(at) = names.function_index().filter(|_| names.has_places()) else { return Ok(()) };
        let functions = || self.figures.rows().filter_map(|row| names.function_key(row));
        let placeless: HashSet<_> =
            functions().filter(|it| Identity::placed(it).is_none()).collect();
        let taker = |key| placeless.get(&*Identity::placed(key)?.usual_label()).copied();
        if placeless.is_empty() || functions().all(|key| taker(key).is_none()) {
            return Ok(());
        }
        let mut keys = Names::default();
        let rows = names.keys().ids().map(|row| {
            let mut values: Vec<_> = names.keys().text(row).split(BETWEEN).collect();
            if let Some(function) = values.get_mut(at) {
                *function = taker(function).unwrap_or(function);
            }
            keys.intern(values.join(BETWEEN).as_bytes()).map(FilteredRow::shown)
        });
        let rows = rows.collect::<Result<Vec<_>>>()?;
        self.move_rows(&rows, RowNames::new(names.grouping().to_owned(), keys), false)
    }
}

impl Figures {
    /// What a row has in common with its like in a saved profile of version 1 or 2. Those have no
    /// places, and their names are as the profiler wrote them.
    pub fn old_label(&self, row: RowId) -> String {
        let names = self.row_names();
        let mut values: Vec<_> = names.keys().text(row).split(BETWEEN).map(usual_label).collect();
        let at = if values.len() == 1 { Some(0) } else { names.function_index() };
        if let Some(name) = at.and_then(|at| values.get_mut(at)) {
            *name = Cow::Owned(match self.measure() {
                Measure::Samples => old_frame(name),
                _ => tidy(name).into_owned(),
            });
        }
        label_of_values(values.iter().map(|value| &**value))
    }
}

fn old_frame(name: &str) -> String {
    let in_library = name.rsplit_once('+').is_some_and(|(stem, offset)| {
        !stem.contains(['`', '!']) && stem.contains(".so") && is_address(offset)
    });
    let is_unnamed = is_address(name) || in_library || Identity::of(name).name == UNKNOWN;
    if is_unnamed {
        UNKNOWN.to_owned()
    } else {
        folded_keys(name, name.contains(".py:") || name.contains("<frozen ")).0
    }
}
