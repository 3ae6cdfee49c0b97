//! The names of a profile's rows.
//!
//! A row is known by its key: its value for each key of the grouping, with [`BETWEEN`] between them.
//! A label joins the values with `: `, which they may hold themselves, and skips empty ones. So it
//! does not tell what they are, and is made only at the end, for people.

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

/// The keys of a profile's rows, and the labels that are made from them.
#[derive(Clone)]
pub struct RowNames {
    /// What a row is, as `--by` says it.
    grouping: String,
    keys: Names<RowId>,
    /// `None` while the rows are being gathered, and where each key is its own label.
    labels: Option<Names<RowId>>,
}

impl RowNames {
    pub fn new(grouping: String, keys: Names<RowId>) -> Self {
        Self { grouping, keys, labels: None }
    }

    /// Rows as a saved profile has them: the labels and, with several keys, the values of each.
    /// `None` if they do not fit each other.
    pub(super) fn restored(
        grouping: String,
        labels: &[&str],
        values: Option<&[Vec<&str>]>,
    ) -> Result<Option<Self>> {
        let mut names = Self::new(grouping, Names::default());
        labels.iter().try_for_each(|label| names.keys.intern(label.as_bytes()).map(drop))?;
        if let Some(rows) = values {
            let count = names.grouping_keys().len();
            if rows.len() != labels.len() || rows.iter().any(|values| values.len() != count) {
                return Ok(None);
            }
            names.labels = Some(std::mem::take(&mut names.keys));
            rows.iter().try_for_each(|it| names.keys.intern(joined(it).as_bytes()).map(drop))?;
        }
        let are_distinct = [names.keys.len(), names.shown().len()] == [labels.len(); 2];
        Ok(are_distinct.then_some(names))
    }

    pub fn grouping(&self) -> &str {
        &self.grouping
    }

    pub fn grouping_keys(&self) -> Vec<Key> {
        self.grouping.split(',').filter_map(|key| key.parse().ok()).collect()
    }

    pub fn keys(&self) -> &Names<RowId> {
        &self.keys
    }

    /// The labels, or the keys until there are labels.
    pub(super) fn shown(&self) -> &Names<RowId> {
        self.labels.as_ref().unwrap_or(&self.keys)
    }

    pub(super) fn is_labelled(&self) -> bool {
        self.labels.is_some()
    }

    pub(super) fn intern(&mut self, key: &[u8]) -> Result<RowId> {
        debug_assert!(self.labels.is_none(), "a new row would have no label");
        self.keys.intern(key)
    }

    fn has_several_keys(&self) -> bool {
        self.grouping.contains(',') && self.grouping_keys().len() > 1
    }

    /// Whether each key joins several values; `None` if there is no row.
    fn are_joined(&self) -> Option<bool> {
        let first = self.keys.ids().next()?;
        Some(self.has_several_keys() && self.keys.text(first).contains(BETWEEN))
    }

    /// False for a saved profile of version 1 with several keys, which holds labels alone.
    pub fn has_values(&self) -> bool {
        !self.has_several_keys() || self.are_joined() != Some(false)
    }

    /// A row's value for each key of the grouping. One that its calls lack is empty.
    pub fn values(&self, row: RowId) -> Option<Vec<&str>> {
        match self.keys.text(row) {
            _ if !self.has_values() => None,
            key if self.has_several_keys() => Some(key.split(BETWEEN).collect()),
            NO_VALUE if self.grouping != "name" => Some(vec![""]),
            value => Some(vec![value]),
        }
    }
}

impl Profile {
    /// The values of the row with this label, one for each key of the [grouping](Self::grouping).
    /// One that its calls lack is empty. `None` where there is no such row, or where it has several
    /// keys and comes from a saved profile that holds labels alone.
    pub fn key_values(&self, label: &str) -> Option<Vec<&str>> {
        self.figures.row_names().values(self.figures.names().find(label.as_bytes())?)
    }

    /// Ends the gathering.
    #[doc(hidden)]
    pub fn label(&mut self) -> Result<()> {
        self.details.examples_mut().iter_mut().try_for_each(Self::label)?;
        let names = self.figures.row_names_mut();
        if names.labels.is_none() && names.are_joined() == Some(true) {
            let labels = names.labels.insert(labels(&names.keys)?);
            self.details.rename_rows(&names.keys, labels);
        }
        Ok(())
    }

    /// Takes the gathering up again, and says whether it had ended.
    #[doc(hidden)]
    pub fn unlabel(&mut self) -> bool {
        let names = self.figures.row_names_mut();
        names.labels.take().map(|labels| self.details.rename_rows(&labels, &names.keys)).is_some()
    }

    /// Where one of two profiles knows only labels, the other forgets its values too.
    pub(super) fn name_alike(&mut self, other: &mut Self) -> Result<()> {
        let keyed = match [&*self, &*other].map(|it| it.figures.row_names().are_joined()) {
            [Some(true), Some(false)] => self,
            [Some(false), Some(true)] => other,
            _ => return Ok(()),
        };
        let names = keyed.figures.row_names_mut();
        let labels = labels(&names.keys)?;
        keyed.details.rename_rows(&names.keys, &labels);
        names.keys = labels;
        Ok(())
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
