//! A row's value for each key of `--by`.

use selftime::Profile;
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

/// The object `by` of a row in JSON: `null` where the values are not known.
pub(super) struct By<'a>(&'a Profile, Option<Vec<&'a str>>);

impl<'a> By<'a> {
    /// `None` where rows are mere names.
    pub fn of(profile: &'a Profile, label: &str) -> Option<Self> {
        (profile.grouping() != "name").then(|| Self::even_of_names(profile, label))
    }

    pub fn even_of_names(profile: &'a Profile, label: &str) -> Self {
        Self(profile, profile.key_values(label))
    }
}

impl Serialize for By<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(values) = &self.1 else { return serializer.serialize_none() };
        serializer.collect_map(names(self.0).zip(values.iter().map(|it| Cell::optional_name(it))))
    }
}
