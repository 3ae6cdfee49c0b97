//! The words that say what a profile's figures are.

use super::{Measure, Profile};
use crate::base::text;
use crate::base::time::Unit;

pub fn covered(profile: &Profile) -> String {
    amount(profile, profile.covered())
}

/// The covered time with what it is of. The host's and a GPU's are told apart.
pub fn covered_of_what(profile: &Profile) -> String {
    match profile.host_and_device().map(|both| both.covered.map(|time| amount(profile, time))) {
        Some([host, device]) => format!("{host} of host time and {device} of GPU time"),
        None => covered(profile) + of_what(profile.measure()),
    }
}

/// A figure of this profile: `1.20 s`, `800 samples` or `91234 cycles`.
pub fn amount(profile: &Profile, figure: u64) -> String {
    let amount = text::time_with_unit(figure, profile.unit());
    // A name from the input, which must not act as Markdown either.
    let is_plain = |c: char| c.is_alphanumeric() || "_-:./=, ".contains(c);
    let kind = profile.sample_type().map(|it| text::fit(it, 60).replace(|c| !is_plain(c), "?"));
    match (kind, profile.unit()) {
        (Some(kind), Unit::Samples | Unit::Events) => format!("{figure} {kind}"),
        (Some(kind), _) => format!("{amount} of {kind}"),
        (None, _) => amount,
    }
}

/// `, from 800 samples`, unless the covered figure is that very number.
pub fn origin(profile: &Profile) -> String {
    let is_said = profile.unit() == Unit::Samples && profile.sample_type().is_none();
    match profile.samples() {
        _ if profile.measure() != Measure::Samples => String::new(),
        Some(samples) if is_said && samples == profile.covered() => String::new(),
        Some(samples) => format!(", from {}", text::counted(samples, "sample")),
        None => ", from an unknown number of samples".to_owned(),
    }
}

/// Follows a time that is only a part of what was recorded.
pub fn of_what(measure: Measure) -> &'static str {
    match measure {
        Measure::CriticalPath => " on the critical path",
        Measure::CpuTime => " of CPU time",
        Measure::GpuTime => " of GPU time",
        _ => "",
    }
}

/// Introduces the covered time.
pub fn heading(measure: Measure) -> &'static str {
    match measure {
        Measure::CriticalPath => "Covered time on the critical path",
        Measure::CpuTime => "Covered CPU time",
        Measure::GpuTime => "Covered GPU time",
        _ => "Covered time",
    }
}

/// A figure before and after, and its change. `profile` is that of either side.
pub fn growth(profile: &Profile, figures: [u64; 2]) -> String {
    text::growth(figures, |figure| amount(profile, figure))
}
