//! The names of a profile's rows.
//!
//! A row is known by its key: its value for each key of the grouping, with [`BETWEEN`] between them.
//! A label joins the values with `: `, which they may hold themselves, and skips empty ones. So it
//! does not tell what they are, and is made only at the end, for people.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::{Details, Figures, Profile, places};
use crate::base::error::Result;
use crate::base::filters::Key;
use crate::base::identity::{AT, Identity};
use crate::base::ids::RowId;
use crate::base::names::Names;
use crate::base::row_names::{BETWEEN, NO_VALUE, label};
use crate::base::sorting::IndirectSort;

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
    alike.indirect_sort_by_key(|&row| keys.bytes(row));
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

/// Each row's values as people see them, joined as in its key.
fn shown_values(figures: &Figures) -> Result<Names<RowId>> {
    let keys = figures.row_names().keys();
    let (mut listed, mut unlisted, mut taken) = (Vec::new(), Vec::new(), HashSet::default());
    let function = figures.row_names().function_index();
    for row in keys.ids() {
        for (at, value) in keys.text(row).split(BETWEEN).enumerate() {
            match (Identity::placed(value), figures.is_present(row)) {
                (Some(_), true) => listed.push(value),
                (Some(_), false) => unlisted.push(value),
                (None, true) if Some(at) == function => drop(taken.insert(value.to_owned())),
                (None, _) => {}
            }
        }
    }
    let labels = places::labels(&listed, &unlisted, taken);
    let shown = |row| {
        let values = keys.text(row).split(BETWEEN);
        values.map(|it| labels.get(it).map_or(it, String::as_str)).collect::<Vec<_>>().join(BETWEEN)
    };
    // A row that is not listed can have the very name of another's label, and then gives way.
    let (mut all, mut by_row) = (Names::<RowId>::default(), vec![RowId(0); keys.len()]);
    for row in figures.rows().chain(keys.ids().filter(|&row| !figures.is_present(row))) {
        let mut values = shown(row);
        while all.find(values.as_bytes()).is_some() {
            values.push('\'');
        }
        by_row[row] = all.intern(values.as_bytes())?;
    }
    let mut values = Names::default();
    by_row.into_iter().try_for_each(|id| values.intern(all.bytes(id)).map(drop))?;
    Ok(values)
}

/// The keys of a profile's rows, and the labels that are made from them.
#[derive(Clone)]
pub struct RowNames {
    /// What a row is, as `--by` says it.
    grouping: String,
    grouping_keys: Vec<Key>,
    keys: Names<RowId>,
    /// These two are `None` while the rows are being gathered. After that, this is the keys with a
    /// label for each function, unless none has a place.
    shown_values: Option<Names<RowId>>,
    /// `None` also where a row has only one value.
    labels: Option<Names<RowId>>,
}

impl RowNames {
    pub fn new(grouping: String, keys: Names<RowId>) -> Self {
        let grouping_keys = grouping.split(',').filter_map(|key| key.parse().ok()).collect();
        Self { grouping, grouping_keys, keys, shown_values: None, labels: None }
    }

    pub fn grouping(&self) -> &str {
        &self.grouping
    }

    pub fn grouping_keys(&self) -> &[Key] {
        &self.grouping_keys
    }

    pub fn keys(&self) -> &Names<RowId> {
        &self.keys
    }

    /// The labels, or the keys until there are labels.
    pub(super) fn shown(&self) -> &Names<RowId> {
        self.labels.as_ref().or(self.shown_values.as_ref()).unwrap_or(&self.keys)
    }

    /// Whether it has labels that are not its keys.
    pub(super) fn is_labelled(&self) -> bool {
        self.labels.is_some() || self.shown_values.is_some()
    }

    pub(super) fn intern(&mut self, key: &[u8]) -> Result<RowId> {
        debug_assert!(!self.is_labelled(), "a new row would have no label");
        self.keys.intern(key)
    }

    pub fn has_places(&self) -> bool {
        self.keys.any_holds(AT)
    }

    /// Whether each key joins several values; `None` if there is no row.
    fn are_joined(&self) -> Option<bool> {
        let first = self.keys.ids().next()?;
        Some(self.grouping_keys.len() > 1 && self.keys.text(first).contains(BETWEEN))
    }

    /// False for a saved profile of version 1 with several keys, which holds labels alone.
    pub fn has_values(&self) -> bool {
        self.grouping_keys.len() < 2 || self.are_joined() != Some(false)
    }

    /// A row's value for each key of the grouping. One that its calls lack is empty. That of a
    /// function or a line is a key, for [`Identity::of`].
    pub fn values(&self, row: RowId) -> Option<Vec<&str>> {
        self.split(self.keys.text(row))
    }

    fn split<'a>(&self, values: &'a str) -> Option<Vec<&'a str>> {
        match values {
            _ if !self.has_values() => None,
            _ if self.grouping_keys.len() > 1 => Some(values.split(BETWEEN).collect()),
            NO_VALUE if self.grouping != "name" => Some(vec![""]),
            value => Some(vec![value]),
        }
    }

    /// Which of a row's values is its function.
    pub(super) fn function_index(&self) -> Option<usize> {
        self.grouping_keys.iter().position(|key| *key == Key::Name).filter(|_| self.has_values())
    }

    pub(super) fn function_key(&self, row: RowId) -> Option<&str> {
        match self.grouping_keys[..] {
            [Key::Name] => Some(self.keys.text(row)),
            _ => self.keys.text(row).split(BETWEEN).nth(self.function_index()?),
        }
    }
}

/// Tells `details` that each row of `old` is now called as in `new`.
fn rename(details: &mut Details, old: &Names<RowId>, new: &Names<RowId>) {
    details.rename_rows(&|name| Some(new.text(old.find(name.as_bytes())?)));
}

impl Profile {
    /// The values of the row with this label, one for each key of the [grouping](Self::grouping).
    /// One that its calls lack is empty. `None` where there is no such row, or where it has several
    /// keys and comes from a saved profile that holds labels alone.
    pub fn key_values(&self, label: &str) -> Option<Vec<&str>> {
        let names = self.figures.row_names();
        let row = names.shown().find(label.as_bytes())?;
        names.split(names.shown_values.as_ref().unwrap_or(&names.keys).text(row))
    }

    /// Ends the gathering.
    #[doc(hidden)]
    pub fn label(&mut self) -> Result<()> {
        self.details.examples_mut().iter_mut().try_for_each(Self::label)?;
        if self.figures.row_names().is_labelled() {
            return Ok(());
        }
        self.merge_placeless()?;
        let values = self.figures.row_names().has_places().then(|| shown_values(&self.figures));
        let names = self.figures.row_names_mut();
        names.shown_values = values.transpose()?;
        if names.are_joined() == Some(true) {
            names.labels = Some(labels(names.shown())?);
        }
        if names.is_labelled() {
            rename(&mut self.details, &names.keys, names.shown());
        }
        Ok(())
    }

    /// Takes the gathering up again, and says whether it had ended.
    #[doc(hidden)]
    pub fn unlabel(&mut self) -> bool {
        let names = self.figures.row_names_mut();
        let labels = names.labels.take().or(names.shown_values.take());
        labels.map(|labels| rename(&mut self.details, &labels, &names.keys)).is_some()
    }

    /// Where one of two profiles knows only labels, the other forgets its values too.
    pub(super) fn name_alike(&mut self, other: &mut Self) -> Result<()> {
        let keyed = match [&*self, &*other].map(|it| it.figures.row_names().are_joined()) {
            [Some(true), Some(false)] => self,
            [Some(false), Some(true)] => other,
            _ => return Ok(()),
        };
        keyed.label()?;
        let names = keyed.figures.row_names_mut();
        *names = RowNames::new(names.grouping.clone(), names.shown().clone());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::row_names::joined;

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
