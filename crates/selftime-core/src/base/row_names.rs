//! The key of a row, which joins its values, and the label that follows from that alone.

use std::borrow::Cow;

use crate::base::identity::usual_label;

/// Unicode keeps this for a program's own use.
pub const BETWEEN: &str = "\u{FFFF}";

/// The label of a row whose calls have none of the values that the grouping asks for.
pub(crate) const NO_VALUE: &str = "(none)";

/// The key of the row with these values.
pub fn joined(values: &[impl AsRef<str>]) -> String {
    let values = values.iter().map(|value| value.as_ref().replace(BETWEEN, "\u{FFFD}"));
    values.collect::<Vec<_>>().join(BETWEEN)
}

pub(crate) fn label_of_values<'a>(values: impl Iterator<Item = &'a str>) -> String {
    let values: Vec<_> = values.filter(|value| !value.is_empty()).map(usual_label).collect();
    if values.is_empty() { NO_VALUE.to_owned() } else { values.join(": ") }
}

/// The label of a row that is being gathered.
pub fn label(name: &str) -> Cow<'_, str> {
    if name.contains(BETWEEN) {
        label_of_values(name.split(BETWEEN)).into()
    } else {
        usual_label(name)
    }
}
