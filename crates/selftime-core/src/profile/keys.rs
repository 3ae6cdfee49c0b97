//! The value that a row has for each key of the grouping.
//!
//! A label joins the values with `: `, which they may hold themselves, and skips empty ones. So it
//! does not tell what they are. While a profile with several keys is being gathered, each row is
//! named by its values with [`BETWEEN`] between them. At the end those names move to
//! `Profile::keys`, and labels take their place.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::Profile;
use crate::base::error::Result;
use crate::base::filters::Key;
use crate::base::ids::RowId;
use crate::base::names::Names;
use crate::base::row_names::{BETWEEN, NO_VALUE, joined, label};

/// For rows whose usual labels are equal.
fn telling_label(name: &str) -> String {
    let shown = |value: &str| match value {
        "" => NO_VALUE.to_owned(),
        _ if value.contains(": ") => format!("\"{value}\""),
        _ => value.to_owned(),
    };
    name.split(BETWEEN).map(shown).collect::<Vec<_>>().join(": ")
}

/// A label for each row, each different, whatever the order of the rows.
fn labels(keys: &Names<RowId>) -> Result<Names<RowId>> {
    let mut labels = Names::default();
    for row in keys.ids() {
        labels.intern(label(keys.text(row)).as_bytes())?;
    }
    if labels.len() == keys.len() {
        return Ok(labels);
    }
    let mut rows_of = HashMap::<RowId, Vec<RowId>>::new();
    for row in keys.ids() {
        rows_of.entry(labels.intern(label(keys.text(row)).as_bytes())?).or_default().push(row);
    }
    let mut alike: Vec<_> = rows_of.into_values().filter(|rows| rows.len() > 1).flatten().collect();
    alike.sort_unstable_by_key(|&row| keys.bytes(row));
    let (mut telling, mut kept) = (HashMap::new(), HashSet::new());
    for row in alike {
        let (mut label, usual) = (telling_label(keys.text(row)), label(keys.text(row)));
        let keeps_usual = label == usual && kept.insert(usual);
        while !keeps_usual && labels.find(label.as_bytes()).is_some() {
            label.push('\'');
        }
        labels.intern(label.as_bytes())?;
        telling.insert(row, label);
    }
    let mut labels = Names::default();
    for row in keys.ids() {
        let label = telling.remove(&row).map_or_else(|| label(keys.text(row)), Cow::Owned);
        labels.intern(label.as_bytes())?;
    }
    Ok(labels)
}

impl Profile {
    /// The values of the row with this label, one for each key of the [grouping](Self::grouping).
    /// One that its calls lack is empty. `None` where there is no such row, or where it has several
    /// keys and comes from a saved profile that holds labels alone.
    pub fn key_values(&self, label: &str) -> Option<Vec<&str>> {
        let row = self.names.find(label.as_bytes())?;
        match (&self.keys, self.names.text(row)) {
            (Some(keys), _) => Some(keys.text(row).split(BETWEEN).collect()),
            (None, _) if self.has_several_keys() => None,
            (None, NO_VALUE) if self.grouping != "name" => Some(vec![""]),
            (None, value) => Some(vec![value]),
        }
    }

    #[doc(hidden)]
    pub fn grouping_keys(&self) -> Vec<Key> {
        self.grouping.split(',').filter_map(|key| key.parse().ok()).collect()
    }

    #[doc(hidden)]
    pub fn has_several_keys(&self) -> bool {
        self.grouping_keys().len() > 1
    }

    /// Whether its rows are named by their values; `None` if it has no row.
    fn is_named_by_values(&self) -> Option<bool> {
        let first = self.names.ids().next()?;
        Some(self.has_several_keys() && self.names.text(first).contains(BETWEEN))
    }

    /// Ends the gathering.
    #[doc(hidden)]
    pub fn name_by_labels(&mut self) -> Result<()> {
        self.examples.iter_mut().try_for_each(Self::name_by_labels)?;
        if self.keys.is_none() && self.is_named_by_values() == Some(true) {
            self.keys = Some(self.rename_rows(labels(&self.names)?));
        }
        Ok(())
    }

    /// Takes the gathering up again, and says whether it had ended.
    #[doc(hidden)]
    pub fn name_by_values(&mut self) -> bool {
        self.keys.take().map(|keys| self.rename_rows(keys)).is_some()
    }

    /// Where one of two profiles knows only labels, the other forgets its values too.
    pub(super) fn name_alike(&mut self, other: &mut Self) -> Result<()> {
        let keyed = match (self.is_named_by_values(), other.is_named_by_values()) {
            (Some(true), Some(false)) => self,
            (Some(false), Some(true)) => other,
            _ => return Ok(()),
        };
        keyed.rename_rows(labels(&keyed.names)?);
        Ok(())
    }

    /// Gives the old names.
    fn rename_rows(&mut self, new: Names<RowId>) -> Names<RowId> {
        let renamed = |name: &str| Some(new.text(self.names.find(name.as_bytes())?));
        for track in self.tracks.as_mut().into_iter().flatten() {
            track.top = renamed(&track.top).unwrap_or(&track.top).to_owned();
        }
        for call in self.calls.as_mut().into_iter().flat_map(|calls| calls.kept_mut()) {
            call.name = renamed(&call.name).unwrap_or(&call.name).into();
        }
        std::mem::replace(&mut self.names, new)
    }

    /// The values of each of these labels, if it keeps them apart.
    pub(super) fn values_to_save(&self, labels: &[&str]) -> Option<Vec<Vec<&str>>> {
        self.keys.as_ref()?;
        labels.iter().map(|label| self.key_values(label)).collect()
    }

    /// Takes the values of each row. False if they do not fit the rows.
    pub(super) fn restore_values(&mut self, rows: &[Vec<&str>]) -> Result<bool> {
        let (count, keys) = (self.grouping_keys().len(), self.keys.insert(Names::default()));
        for values in rows {
            keys.intern(joined(values).as_bytes())?;
        }
        Ok([keys.len(), rows.len()] == [self.names.len(); 2]
            && rows.iter().all(|values| values.len() == count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn different_values_get_different_labels_in_any_order() {
        let values =
            ["", "a", "a: a", "\"a: a\"", NO_VALUE, "a: (none)", "(none)'", ": ", "a:", " a"];
        let mut rows: Vec<_> =
            values.iter().flat_map(|a| values.map(|b| joined(&[a, b]))).collect();
        let labelled = |rows: &[String]| {
            let mut keys = Names::<RowId>::default();
            rows.iter().for_each(|row| drop(keys.intern(row.as_bytes())));
            let labels = labels(&keys).unwrap();
            assert_eq!(labels.len(), rows.len());
            let pair = |row| (keys.text(row).to_owned(), labels.text(row).to_owned());
            keys.ids().map(pair).collect::<HashMap<_, _>>()
        };
        let first = labelled(&rows);
        fastrand::Rng::with_seed(1).shuffle(&mut rows);
        assert_eq!(labelled(&rows), first);
        let alike = [joined(&["", "a"]), joined(&["a", ""])];
        assert_eq!(labelled(&alike)[&alike[0]], "(none): a");
    }
}
