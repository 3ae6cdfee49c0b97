//! Guesses which pieces of the lines with events are the time, the function and the thread.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::tokens::Tokens;
use crate::scan::dates::is_date;
use selftime_core::base::time::{decimal, split_quantity, unit_exponent};

pub(super) const MOST_PIECES: usize = 20;
const LEVELS: [&str; 8] = ["trace", "debug", "info", "warn", "warning", "error", "fine", "finer"];
const TIME_KEYS: [&str; 8] = ["t", "ts", "time", "timestamp", "at", "tick", "ticks", "cycles"];
const THREAD_WORDS: [&str; 8] = ["thread", "tid", "worker", "pool", "task", "exec", "core", "cpu"];

/// The calls that nest, less the ends that do not. An event is whether it is an end, its function
/// and its thread.
pub(super) fn nesting<T: AsRef<[u8]>>(events: impl Iterator<Item = (bool, T, T)>) -> i64 {
    let (mut stacks, mut score) = (HashMap::<Vec<u8>, Vec<T>>::new(), 0);
    for (is_end, function, thread) in events {
        let stack = stacks.entry(thread.as_ref().into()).or_default();
        if !is_end {
            stack.push(function);
            continue;
        }
        let depth = stack.iter().rposition(|open| open.as_ref() == function.as_ref());
        score += if depth.is_some_and(|depth| depth + 1 == stack.len()) { 2 } else { -1 };
        depth.map(|depth| stack.remove(depth));
    }
    score
}

/// Lines that have their event words at the same index.
pub(super) struct Events<'a> {
    /// Each line, and whether its event is an end.
    pub lines: Vec<(&'a Tokens, bool)>,
    pub event: usize,
}

pub(super) struct Roles {
    pub time: usize,
    pub function: usize,
    pub thread: Option<usize>,
}

impl<'a> Events<'a> {
    pub fn column(&self, index: usize) -> impl Iterator<Item = &'a str> + Clone {
        self.lines.iter().map(move |(line, _)| line.get(index))
    }

    pub fn variety(&self, index: usize) -> usize {
        self.column(index).collect::<HashSet<_>>().len()
    }

    fn mostly(&self, index: usize, test: impl Fn(&str) -> bool) -> bool {
        10 * self.column(index).filter(|piece| test(piece)).count() >= 9 * self.lines.len()
    }

    fn nesting(&self, function: usize, thread: Option<usize>) -> i64 {
        let thread = |line: &'a Tokens| thread.map_or("", |it| line.get(it));
        nesting(self.lines.iter().map(|&(line, is_end)| (is_end, line.get(function), thread(line))))
    }

    /// The finer the better; a count of the lines, or a number by another name, is a last resort.
    fn worth_as_time(&self, index: usize) -> Option<(bool, usize, bool)> {
        if self.mostly(index, |piece| is_date(piece.as_bytes())) {
            return Some((true, self.variety(index), false));
        }
        let value = |piece| match split_quantity(piece) {
            (number, "") => decimal(number.as_bytes(), 0).map(|_| number.parse::<f64>().ok())?,
            (number, unit) => {
                Some(number.parse::<f64>().ok()? * 10f64.powi(unit_exponent(unit)? as i32))
            }
        };
        let values: Vec<_> = self.column(index).filter_map(value).collect();
        let steps = || values.windows(2).map(|pair| pair[1] - pair[0]);
        let falls = steps().filter(|&step| step < 0.0).count();
        let is_time = 10 * values.len() >= 9 * self.lines.len() && 6 * falls < values.len();
        let variety = self.variety(index);
        let names_time = |key: &str| {
            let key = key.to_lowercase();
            key.split(['_', '.']).any(|it| TIME_KEYS.contains(&it) || unit_exponent(it).is_some())
        };
        let is_apt = self.lines[0].0.key(index).is_none_or(names_time);
        (is_time && variety > 1).then(|| (is_apt && steps().any(|step| step != 1.0), variety, true))
    }

    fn is_like_thread(&self, index: usize) -> bool {
        let line = self.lines[0].0;
        let names_thread =
            |text: &str| THREAD_WORDS.iter().any(|it| text.to_lowercase().contains(it));
        let is_id = |piece: &str| {
            let digits = piece.trim_start_matches(['T', 't', '#']);
            piece.len() > 1 && !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit())
        };
        let is_numbered = |it: &str| names_thread(it) && it.contains(|it: char| it.is_numeric());
        match line.key(index) {
            Some(key) => names_thread(key),
            None if line.gap(index).contains('[') => {
                self.column(index).any(|it| names_thread(it) || it == "main" || is_id(it))
            }
            None => self.mostly(index, |it| is_id(it) || is_numbered(it) || it == "MainThread"),
        }
    }

    /// Whether each function always has the same piece here, as it has the same logger.
    fn follows_function(&self, index: usize, function: usize) -> bool {
        let pairs: HashSet<_> = self.column(function).zip(self.column(index)).collect();
        pairs.len() == self.variety(function)
    }

    pub fn roles(&self) -> Option<Roles> {
        let line = self.lines.first()?.0;
        let is_value = |&index: &usize| index != self.event && line.key(index + 1).is_none();
        let values = (0..line.ranges.len().min(MOST_PIECES)).filter(is_value);
        let (_, time) =
            values.clone().filter_map(|it| Some((self.worth_as_time(it)?, it))).max()?;
        let others = values.filter(|&it| it != time && self.mostly(it, |piece| !piece.is_empty()));
        let is_level = |piece: &str| LEVELS.iter().any(|it| piece.eq_ignore_ascii_case(it));
        let others: Vec<_> = others.filter(|&it| !self.mostly(it, is_level)).collect();
        let best_thread = |function: usize| {
            let may_be_thread = |&it: &usize| {
                it != function && (self.is_like_thread(it) || !self.follows_function(it, function))
            };
            let threads = others.iter().copied().filter(may_be_thread).map(Some);
            let rank = |thread: Option<usize>| match thread {
                Some(it) if self.is_like_thread(it) => (2, self.variety(it)),
                Some(_) => (0, 0),
                None => (1, 0),
            };
            threads.chain([None]).map(|it| (self.nesting(function, it), rank(it), it)).max()
        };
        let is_name = |&it: &usize| self.mostly(it, |it| it.contains(char::is_alphanumeric));
        let functions = others.iter().copied().filter(is_name);
        let choices: Vec<_> = functions.filter_map(|it| Some((it, best_thread(it)?))).collect();
        // A piece that never changes nests well too, and tells nothing.
        let is_telling = |it: usize| self.variety(it) > 1 && !self.is_like_thread(it);
        let ends = self.lines.iter().filter(|line| line.1).count() as i64;
        let &(function, (_, _, thread)) = choices.iter().max_by_key(|&&(it, (nesting, ..))| {
            let is_good = nesting >= ends;
            let distance = Reverse(it.abs_diff(self.event));
            (is_good, is_telling(it), !self.is_like_thread(it), distance, it > self.event)
        })?;
        Some(Roles { time, function, thread })
    }
}
