//! Some [`Column`]s of a profile's functions, with `keys` spread over a column for each key.

use selftime::{Function, Profile};
use selftime_core::base::sorting::IndirectSort;
use selftime_core::profile::HostAndDevice;

use super::Format;
use super::columns::Column;
use super::keys::{self, By};
use super::sheet::Cell;
use crate::error::{Error, Result};

pub(super) struct Layout<'a> {
    profile: &'a Profile,
    columns: Vec<&'static Column>,
    has_keys: bool,
    pub sides: Option<HostAndDevice<'a>>,
}

/// Refuses the columns that this profile cannot fill.
pub(super) fn check<'c>(
    profile: &Profile,
    columns: impl Iterator<Item = &'c Column>,
) -> Result<()> {
    for column in columns {
        match column.key {
            "critical" => {
                profile.functions().next().map(|it| it.critical_time()).transpose()?;
            }
            "calls" if !profile.has_calls() => {
                return Err(Error::new(
                    "the column `calls` needs single calls, which samples do not have",
                )
                .with_fix("leave it out, or record a trace of calls"));
            }
            "keys" => keys::check(profile)?,
            _ => {}
        }
    }
    Ok(())
}

impl<'a> Layout<'a> {
    /// Adds what names the rows, and puts the columns in the format's order.
    pub fn new(profile: &'a Profile, format: Format, wanted: Vec<&'static Column>) -> Self {
        let has = |key| wanted.iter().any(|column| column.key == key);
        let has_keys = has("keys");
        let name = Column::named("name").filter(|_| format == Format::Json || !has_keys);
        let mut columns: Vec<&Column> = Vec::new();
        for column in name.into_iter().chain(wanted) {
            if columns.iter().all(|present| present.key != column.key) {
                columns.push(column);
            }
        }
        match format {
            Format::Json => columns.retain(|column| !["bar", "keys"].contains(&column.key)),
            Format::Csv => columns.retain(|column| column.key != "bar"),
            _ => columns.indirect_sort_by_key(|column| ["name", "keys"].contains(&column.key)),
        }
        Self { profile, columns, has_keys, sides: profile.host_and_device() }
    }

    pub fn keys(&self) -> Vec<&'a str> {
        let are_spread = self.columns.iter().any(|column| column.key == "keys");
        let keys_of = |column: &&Column| match column.key {
            "keys" => keys::names(self.profile).collect(),
            "name" if are_spread => vec!["label"],
            key => vec![key],
        };
        self.columns.iter().flat_map(keys_of).collect()
    }

    pub fn cells(&self, function: Function<'a>) -> Vec<Cell<'a>> {
        let whole = self.sides.map_or(self.profile.covered(), |it| it.whole_of(function.name()));
        self.cells_with(function.name(), |column| column.cell(function, whole))
    }

    /// Of the row of this `name`, whose figures come from elsewhere.
    pub fn cells_with(&self, name: &'a str, figure: impl Fn(&Column) -> Cell<'a>) -> Vec<Cell<'a>> {
        let mut cells = Vec::with_capacity(self.columns.len());
        for column in &self.columns {
            match column.key {
                "name" => cells.push(Cell::Name(name, 0)),
                "keys" => cells.extend(keys::cells(self.profile, name)),
                _ => cells.push(figure(column)),
            }
        }
        cells
    }

    pub fn by(&self, name: &str) -> Option<By<'a>> {
        match self.has_keys {
            true => Some(By::even_of_names(self.profile, name)),
            false => By::of(self.profile, name),
        }
    }
}
