//! One value of a row, and how people read it.

use selftime::Unit;
use selftime_core::base::text;
use serde::{Serialize, Serializer};

const BAR_WIDTH: usize = 10;

/// What people read has no longer name, however much room there is.
pub(crate) const LONGEST_NAME: usize = 200;

/// Deeper paths say their depth in figures.
const DEEPEST_INDENT: usize = 24;

#[derive(Clone, Copy, Debug)]
pub(super) enum Cell<'a> {
    Time(u64),
    /// An upper bound of a time that is unknown.
    AtMost(u64),
    Count(u64),
    TimeChange(i128),
    CountChange(i128),
    /// A mean number of calls, and a change in one.
    Mean(f64),
    MeanChange(f64),
    Percent(f64),
    PercentChange(f64),
    Probability(f64),
    /// A percentage, drawn.
    Bar(f64),
    /// A user's text, and how deep in a tree it stands.
    Name(&'a str, usize),
    Word(&'static str),
    Missing,
    /// What no row of this input can know. People are not shown its column.
    Unknown,
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Time(value) | Self::Count(value) => value.serialize(serializer),
            Self::TimeChange(value) | Self::CountChange(value) => value.serialize(serializer),
            Self::Percent(value) | Self::PercentChange(value) | Self::Bar(value) => {
                ((value * 100.0).round() / 100.0).serialize(serializer)
            }
            Self::Mean(value) | Self::MeanChange(value) => {
                ((value * 1e6).round() / 1e6).serialize(serializer)
            }
            Self::Probability(value) => value.serialize(serializer),
            Self::Name(text, _) | Self::Word(text) => text.serialize(serializer),
            Self::AtMost(_) | Self::Missing | Self::Unknown => serializer.serialize_none(),
        }
    }
}

fn bar(percent: f64) -> String {
    let eighths = (percent / 100.0 * (8 * BAR_WIDTH) as f64).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

pub(super) fn indent(depth: usize, step: &str) -> String {
    let figure = if depth > DEEPEST_INDENT { format!("[{depth}] ") } else { String::new() };
    step.repeat(depth.min(DEEPEST_INDENT)) + &figure
}

impl<'a> Cell<'a> {
    /// An empty name is missing.
    pub fn optional_name(name: &'a str) -> Self {
        if name.is_empty() { Self::Missing } else { Self::Name(name, 0) }
    }

    pub fn known_if(self, is_known: bool) -> Self {
        if is_known { self } else { Self::Unknown }
    }

    pub fn readable(self, unit: Unit) -> String {
        match self {
            Self::Time(time) => text::time(time, unit),
            Self::AtMost(time) => format!("≤ {}", text::time(time, unit)),
            Self::Count(count) => count.to_string(),
            Self::TimeChange(change) => text::signed(change, |time| text::time(time, unit)),
            Self::CountChange(change) => text::signed(change, |count| count.to_string()),
            Self::Mean(count) => text::mean_count(count),
            Self::MeanChange(change) if change >= 0.005 => format!("+{}", text::mean_count(change)),
            Self::MeanChange(change) => text::mean_count(change),
            Self::Percent(percent) => format!("{percent:.1}%"),
            Self::PercentChange(percent) => format!("{percent:+.1}%"),
            Self::Probability(chance) if chance < 0.001 => "<0.001".to_owned(),
            Self::Probability(chance) => format!("{chance:.3}"),
            Self::Bar(percent) => bar(percent),
            Self::Name(name, depth) => indent(depth, "  ") + &text::printable(name),
            Self::Word(word) => word.to_owned(),
            Self::Missing | Self::Unknown => "-".to_owned(),
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Bar(_) | Self::Name(..) | Self::Word(_))
    }
}

/// What people read above the column with this key.
pub(super) fn heading(key: &str) -> String {
    match key {
        "bar" | "verdict" => String::new(),
        "percent" | "percent_change" => "%".to_owned(),
        _ if key.starts_with("arg:") => text::printable(key).into(),
        _ => key.replace('_', " "),
    }
}
