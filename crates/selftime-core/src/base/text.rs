//! Figures as people read them, and users' text kept as text wherever it is written.

use std::borrow::Cow;

pub use selftime_classic::internal::quoted;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::time::Unit;

/// Three significant digits. Ticks and samples are exact and bare.
pub fn time(time: u64, unit: Unit) -> String {
    let (scales, least) = match unit {
        Unit::Nanoseconds => ([(1e9, "s"), (1e6, "ms"), (1e3, "µs")], "ns"),
        Unit::Bytes => ([(1_073_741_824.0, "GiB"), (1_048_576.0, "MiB"), (1024.0, "KiB")], "B"),
        _ => return time.to_string(),
    };
    let Some((scale, name)) = scales.into_iter().find(|(scale, _)| time as f64 >= scale * 0.9995)
    else {
        return format!("{time} {least}");
    };
    let value = time as f64 / scale;
    let decimals = usize::from(value < 9.995) + usize::from(value < 99.95);
    format!("{value:.decimals$} {name}")
}

pub fn time_with_unit(value: u64, unit: Unit) -> String {
    match unit {
        Unit::Ticks => counted(value, "tick"),
        Unit::Samples => counted(value, "sample"),
        Unit::Events => counted(value, "event"),
        _ => time(value, unit),
    }
}

/// With up to two decimals.
pub fn mean_count(count: f64) -> String {
    // Adding zero takes the sign off a negative one.
    ((count * 100.0).round() / 100.0 + 0.0).to_string()
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The sentence on how many traces the two sides of a comparison have.
pub fn traces(counts: [Option<u64>; 2]) -> String {
    let [base, new] = counts.map(|count| count.map_or("unknown".to_owned(), |it| it.to_string()));
    format!("Traces: {base} → {new}.")
}

/// `magnitude` of a change, with its sign.
pub fn signed(change: i128, magnitude: impl Fn(u64) -> String) -> String {
    let sign = ["-", "", "+"][(change.signum() + 1) as usize];
    format!("{sign}{}", magnitude(change.unsigned_abs() as u64))
}

pub fn percent(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 * 100.0 }
}

/// The least part of `whole` that is at least this `percent` of it.
pub fn least_part(percent: f64, whole: u64) -> u64 {
    (percent * whole as f64 / 100.0).ceil() as u64
}

pub fn change([before, after]: [u64; 2]) -> i128 {
    i128::from(after) - i128::from(before)
}

/// The change as a share of what was before; `None` if that was nothing.
pub fn percent_change([before, after]: [u64; 2]) -> Option<f64> {
    (before > 0).then(|| change([before, after]) as f64 / before as f64 * 100.0)
}

/// `20.0 ms → 25.0 ms (+5.00 ms, +25.0%)`
pub fn growth(times: [u64; 2], time: impl Fn(u64) -> String + Copy) -> String {
    let [before, after] = times.map(time);
    let change = signed(change(times), time);
    let share = percent_change(times).map(|it| format!(", {it:+.1}%")).unwrap_or_default();
    format!("{before} → {after} ({change}{share})")
}

/// Characters that act on a terminal or reorder the text around them, or that XML forbids.
pub fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
}

pub fn escaping(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if needs_escape(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

/// On one line, with nothing that a terminal would obey.
pub fn printable(text: &str) -> Cow<'_, str> {
    escaping(text, is_active)
}

/// Shortens in the middle, since C++ names and paths differ at both ends.
pub fn fit(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let length_within = |chars: &mut dyn Iterator<Item = char>, mut room: usize| -> usize {
        let fitting = chars.take_while(|c| {
            room.checked_sub(c.width().unwrap_or(0)).map(|left| room = left).is_some()
        });
        fitting.map(char::len_utf8).sum()
    };
    let tail_width = width.saturating_sub(1) * 2 / 5;
    let head = length_within(&mut text.chars(), width.saturating_sub(1) - tail_width);
    let tail = length_within(&mut text[head..].chars().rev(), tail_width);
    format!("{}…{}", &text[..head], &text[text.len() - tail..]).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_have_three_digits_at_every_boundary() {
        let shown = [0, 999, 1000, 9_994, 9_996, 999_499, 999_500, 61_000_000_000];
        let expected =
            ["0 ns", "999 ns", "1.00 µs", "9.99 µs", "10.0 µs", "999 µs", "1.00 ms", "61.0 s"];
        assert_eq!(shown.map(|value| time(value, Unit::Nanoseconds)), expected);
    }

    #[test]
    fn names_stay_text() {
        assert_eq!(printable("a\x1b[31m\u{9b}\n"), "a\\u{1b}[31m\\u{9b}\\n");
    }

    #[test]
    fn fitting_counts_columns() {
        assert_eq!(fit("std::vector<int>::push_back", 16), "std::vect…h_back");
        assert!(fit("日本語の関数の名前", 9).width() <= 9);
    }
}
