//! What a row's label stands for: its value for each key of `--by`, and the place of its function.

use selftime::{Function, Profile};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::cell::Cell;
use crate::error::{Error, Result};

pub(super) fn names(profile: &Profile) -> impl Iterator<Item = &str> {
    profile.grouping().split(',')
}

/// Refuses a profile that cannot fill the columns.
pub(super) fn check(profile: &Profile) -> Result<()> {
    match profile.functions().next().is_none_or(|row| profile.key_values(row.name()).is_some()) {
        true => Ok(()),
        false => Err(Error::new(
            "the column `keys` needs values of which a saved profile here holds only labels",
        )
        .with_fix("give the traces, or save the profile again")),
    }
}

pub(super) fn cells<'a>(profile: &'a Profile, label: &str) -> impl Iterator<Item = Cell<'a>> {
    let values = profile.key_values(label).into_iter().flatten().map(Cell::optional_name);
    values.chain(std::iter::repeat(Cell::Missing)).take(names(profile).count())
}

/// What follows the figures of a row in JSON.
pub(super) struct By<'a> {
    function: Option<Function<'a>>,
    values: Option<Values<'a>>,
}

/// The object `by`: `null` where the values are not known.
struct Values<'a>(&'a Profile, Option<Vec<&'a str>>);

impl<'a> By<'a> {
    /// `None` where the profile has nothing to say of this label.
    pub fn of(profile: &'a Profile, label: &str) -> Option<Self> {
        if profile.grouping() != "name" {
            return Some(Self::even_of_names(profile, label));
        }
        profile.function(label).map(|function| Self { function: Some(function), values: None })
    }

    pub fn even_of_names(profile: &'a Profile, label: &str) -> Self {
        let values = Values(profile, profile.key_values(label));
        Self { function: profile.function(label), values: Some(values) }
    }

    pub fn add_to<M: SerializeMap>(&self, row: &mut M) -> Result<(), M::Error> {
        if let Some((function, place)) = self.function.and_then(|it| Some((it, it.place()?))) {
            row.serialize_entry("bare_name", function.bare_name())?;
            row.serialize_entry("file", &place.file())?;
            row.serialize_entry("line", &place.line())?;
            row.serialize_entry("column", &place.column())?;
            row.serialize_entry("object", &place.object())?;
        }
        self.values.iter().try_for_each(|values| row.serialize_entry("by", values))
    }
}

impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(values) = &self.1 else { return serializer.serialize_none() };
        serializer.collect_map(names(self.0).zip(values.iter().map(|it| Cell::optional_name(it))))
    }
}
