//! The sections that tell what a row's label does not: its values, and their places.

use super::corrupted;
use super::places::SavedPlaces;
use super::sections::IfUnknown::{Refuse, Skip};
use super::sections::{Reader, Writer};
use crate::base::error::Result;
use crate::base::identity::Identity;
use crate::base::names::Names;
use crate::base::row_names::BETWEEN;
use crate::profile::{Figures, RowNames};

#[derive(Default)]
pub(super) struct SavedKeys<'a> {
    /// By row, where there are several keys.
    values: Option<Vec<Vec<&'a str>>>,
    places: Option<SavedPlaces<'a>>,
}

impl<'a> SavedKeys<'a> {
    /// Writes the sections for the rows with these labels.
    pub fn put(out: &mut Writer, figures: &Figures, labels: &[&str]) -> Result<()> {
        let names = figures.row_names();
        if !names.is_labelled() || labels.is_empty() {
            return Ok(());
        }
        let rows = labels.iter().filter_map(|label| figures.names().find(label.as_bytes()));
        let mut rows: Vec<_> = rows.filter_map(|row| names.values(row)).collect();
        out.put("places", Refuse, SavedPlaces::of(&rows))?;
        for value in rows.iter_mut().flatten() {
            *value = Identity::placed(value).map_or(value, |function| function.name);
        }
        out.put("keys", Skip, (names.grouping_keys().len() > 1).then_some(rows))
    }

    pub fn take(sections: &mut Reader<'a>) -> Result<Self> {
        Ok(Self { values: sections.take("keys")?, places: sections.take("places")? })
    }

    /// Whether the keys are anything but the labels, so that those must be made again.
    pub fn tell_more(&self) -> bool {
        self.values.is_some() || self.places.is_some()
    }

    /// The keys of the rows with these labels.
    pub fn restore(&self, grouping: &str, labels: &[&str]) -> Result<RowNames> {
        let count = RowNames::new(grouping.to_owned(), Names::default()).grouping_keys().len();
        let mut places = self.places.iter().flat_map(SavedPlaces::values).peekable();
        let mut keys = Names::default();
        for (row, label) in labels.iter().enumerate() {
            let values = match &self.values {
                Some(rows) => rows.get(row).filter(|it| it.len() == count).ok_or_else(corrupted)?,
                None => std::slice::from_ref(label),
            };
            let mut key = String::new();
            for (at, value) in values.iter().enumerate() {
                key += if at > 0 { BETWEEN } else { "" };
                match places.next_if(|it| it.0 == (row, at)) {
                    Some((_, function)) => key += &function.ok_or_else(corrupted)?.key(),
                    None => key += value,
                }
            }
            keys.intern(key.as_bytes())?;
        }
        let rows = [keys.len(), self.values.as_ref().map_or(labels.len(), Vec::len)];
        let do_fit = rows == [labels.len(); 2] && places.next().is_none();
        do_fit.then(|| RowNames::new(grouping.to_owned(), keys)).ok_or_else(corrupted)
    }
}
