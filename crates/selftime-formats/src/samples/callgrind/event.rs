//! Which of a file's events counts, and in what unit.

use selftime_core::base::error::Result;
use selftime_core::base::time::{self, Unit};

use crate::samples::no_such_type;

#[derive(Clone)]
pub(super) struct Event {
    /// As the file spells it.
    pub written: String,
    /// Among the costs of a line.
    pub column: usize,
    pub unit: Unit,
    /// From a cost to the unit.
    pub scale: u64,
    /// What the figures are of, unless that is time.
    pub kind: Option<String>,
}

/// `Time_(10ns)` is `Time` and `10ns`.
fn name_and_unit(written: &str) -> (&str, &str) {
    written.strip_suffix(')').and_then(|it| it.split_once("_(")).unwrap_or((written, ""))
}

impl Event {
    /// `list` is what follows `events:`. Without a `wanted` event, the first counts.
    pub fn choose(list: &str, wanted: Option<&str>, is_xdebug: bool) -> Result<Self> {
        let events = || list.split_ascii_whitespace().enumerate();
        let found = match wanted {
            None => events().next(),
            Some(wanted) => events().find(|&(_, written)| {
                written == wanted || name_and_unit(written).0.eq_ignore_ascii_case(wanted)
            }),
        };
        let present = events().map(|(_, written)| name_and_unit(written).0.as_bytes());
        let (column, written) = found.ok_or_else(|| no_such_type(wanted.unwrap_or(""), present))?;
        let (name, unit) = match name_and_unit(written) {
            // Xdebug 2 states no units.
            ("Time", "") if is_xdebug => ("Time", "us"),
            ("Memory", "") if is_xdebug => ("Memory", "bytes"),
            (name, "") => (name, name),
            stated => stated,
        };
        let (factor, unit) = time::split_quantity(unit);
        let nanoseconds = time::unit_exponent(unit).and_then(|exponent| {
            let factor = if factor.is_empty() { 1 } else { factor.parse().ok()? };
            10u64.pow(exponent).checked_mul(factor)
        });
        let (unit, scale, kind) = match nanoseconds {
            Some(scale) => (Unit::Nanoseconds, scale, None),
            None if unit == "bytes" => (Unit::Bytes, 1, Some(name.to_owned())),
            None => (Unit::Events, 1, Some(name.to_owned())),
        };
        Ok(Self { written: written.to_owned(), column, unit, scale, kind })
    }
}
