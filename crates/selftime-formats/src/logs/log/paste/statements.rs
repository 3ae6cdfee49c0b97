//! What the text around the lists of a paste says: each example's `n`, and its answer.
//!
//! `around` is the text before the first list, between each two, and after the last. What stands
//! between two lists could belong to either, so the first and the last example decide for all.

use std::sync::LazyLock;

use regex::Regex;

use super::lists::regex;

static LABELLED_COUNT: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?:\A|[^A-Za-z0-9_])[nN]"?\s*(?::\s*\w+\s*=|:=|[:=：])\s*([0-9]+)"#));

/// The argument before the list, or a number alone on the line above it.
static LEADING_COUNT: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?:\A|[(\[{\n])\s*([0-9]+)(?:\s*,[^,0-9]{0,60}|\s+)\z"));

/// As in `solve(2, logs)`.
static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| regex(r"\(\s*([0-9]+)\s*,\s*&?[A-Za-z]"));

static NUMBERS: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?:[\[{]|(?:[oO]f|asList)\()\s*([0-9]+(?:\s*[,，]\s*[0-9]+)*),?\s*[\]})]")
});

/// What stands before an answer on its line: nothing, a label or a comparison, and then perhaps
/// the name of a type.
static ANNOUNCED: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?i)(?:\A|[:=：>→]|\b(?:is|be|returns?|expected|output)\b|(?:assert|expect|equal).*[(,])",
        r"[\s*`(]*(?:new\b[\w\s<>\[\]]*|[\w:.<>\[\]!(]*)\z"
    ))
});

fn last_number(pattern: &Regex, text: &str) -> Option<u64> {
    pattern.captures_iter(text).last()?[1].parse().ok()
}

fn first_number(pattern: &Regex, text: &str) -> Option<u64> {
    pattern.captures(text)?[1].parse().ok()
}

/// The `n` of each list.
pub(super) fn functions(around: &[&str]) -> Vec<Option<u64>> {
    let before =
        |text: &&str| last_number(&LEADING_COUNT, text).or(last_number(&LABELLED_COUNT, text));
    let after = |text: &&str| first_number(&LABELLED_COUNT, text).or(first_number(&ARGUMENT, text));
    match around.first().and_then(before).is_none() && around.last().and_then(after).is_some() {
        true => around[1..].iter().map(after).collect(),
        false => around[..around.len() - 1].iter().map(before).collect(),
    }
}

/// The answers that are stated for each list: a judge's report has a wrong one and the right one.
pub(super) fn answers(around: &[&str]) -> Vec<Vec<Vec<u64>>> {
    let mut stated: Vec<_> = (0..).zip(around).map(|(at, text)| stated(text, at > 0)).collect();
    // JUnit has the expected value first.
    let come_first = !stated[0].is_empty() && stated.last().is_some_and(Vec::is_empty);
    stated.remove(if come_first { stated.len() - 1 } else { 0 });
    stated
}

fn stated(text: &str, follows_list: bool) -> Vec<Vec<u64>> {
    const LONGEST_LABEL: usize = 200;
    let answers = NUMBERS.captures_iter(text).filter_map(|found| {
        let (before, list) = text.split_at(found.get(0)?.start());
        let label = before.chars().rev().take(LONGEST_LABEL).take_while(|&c| c != '\n');
        let line = &before[before.len() - label.map(char::len_utf8).sum::<usize>()..];
        let is_index = list.starts_with('[') && line.ends_with(|c: char| c.is_ascii_alphanumeric());
        let is_announced = (follows_list && line.len() == before.len()) || ANNOUNCED.is_match(line);
        let numbers = found[1].split([',', '，']).map(|number| number.trim().parse().ok());
        numbers.collect::<Option<_>>().filter(|_| is_announced && !is_index)
    });
    answers.collect()
}
