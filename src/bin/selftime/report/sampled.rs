//! The words that say what the figures of a sampled profile are.

use selftime::{Measure, Profile, Unit};

use crate::text;

/// `1.20 s`, `800 samples` or `91234 cycles`.
pub(super) fn covered(profile: &Profile) -> String {
    let amount = text::time_with_unit(profile.covered(), profile.unit());
    // A name from the input, which must not act as Markdown either.
    let is_plain = |c: char| c.is_alphanumeric() || "_-:./=, ".contains(c);
    let kind = profile.sample_type().map(|it| text::fit(it, 60).replace(|c| !is_plain(c), "?"));
    match (kind, profile.unit()) {
        (Some(kind), Unit::Samples) => format!("{} {kind}", profile.covered()),
        (Some(kind), _) => format!("{amount} of {kind}"),
        (None, _) => amount,
    }
}

/// `, from 800 samples`, unless the covered figure is that very number.
pub(super) fn origin(profile: &Profile) -> String {
    let is_said = profile.unit() == Unit::Samples && profile.sample_type().is_none();
    match profile.samples() {
        _ if profile.measure() != Measure::Samples => String::new(),
        Some(samples) if is_said && samples == profile.covered() => String::new(),
        Some(samples) => format!(", from {}", text::counted(samples, "sample")),
        None => ", from an unknown number of samples".to_owned(),
    }
}
