//! The name of a row with several keys: its values while it is being gathered, and then its label.

use std::borrow::Cow;

/// Unicode keeps this for a program's own use.
pub const BETWEEN: &str = "\u{FFFF}";

/// The label of a row whose calls have none of the values that the grouping asks for.
pub(crate) const NO_VALUE: &str = "(none)";

/// The name of the row with these values, while it is being gathered.
pub fn joined(values: &[impl AsRef<str>]) -> String {
    let values = values.iter().map(|value| value.as_ref().replace(BETWEEN, "\u{FFFD}"));
    values.collect::<Vec<_>>().join(BETWEEN)
}

pub(crate) fn label_of_values<'a>(values: impl Iterator<Item = &'a str>) -> String {
    let values: Vec<_> = values.filter(|value| !value.is_empty()).collect();
    if values.is_empty() { NO_VALUE.to_owned() } else { values.join(": ") }
}

/// The label of a row that is being gathered.
pub fn label(name: &str) -> Cow<'_, str> {
    if name.contains(BETWEEN) { label_of_values(name.split(BETWEEN)).into() } else { name.into() }
}
