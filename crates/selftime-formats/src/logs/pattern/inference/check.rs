//! Checks a pattern that was worked out from the first lines against all the others.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Mutex;

use regex::bytes::{Regex, RegexBuilder};

use super::looks::may_mean;
use super::tokens::Tokens;
use super::trial::Trial;
use crate::logs::csv::Separator;
use crate::logs::pattern::events::is_in_word;
use crate::logs::pattern::names::value_at;
use crate::scan::cache::Cache;
use crate::scan::dates::is_date;
use selftime_core::base::threads::lock;
use selftime_core::order::Kind;

/// A part of the program that logs only later may have these for its events.
const CAPITALS: [&str; 8] = ["ENTER", "ENTRY", "BEGIN", "START", "EXIT", "END", "LEAVE", "STOP"];

/// For starts and for ends: a line that is one, and is laid out in another way.
#[derive(Default)]
pub(crate) struct Strangers([Option<Vec<u8>>; 2]);

impl Strangers {
    /// Keeps the least, so that it does not matter which thread comes first.
    fn add(&mut self, is_end: bool, line: &[u8]) {
        let stranger = &mut self.0[usize::from(is_end)];
        if stranger.as_deref().is_none_or(|other| line < other) {
            *stranger = Some(line.to_vec());
        }
    }
}

pub(crate) struct Check {
    /// The words that mark a call, as they are spelled.
    marks: Option<Regex>,
    /// The first and the last word of each name in the sample.
    names: HashSet<Vec<u8>>,
    /// The keys in the sample, which have been judged.
    keys: HashSet<Vec<u8>>,
    has_durations: bool,
    has_dates: bool,
    strangers: Mutex<Strangers>,
    /// The keys that part stacks and that the sample lacks.
    pub(super) late_keys: Mutex<BTreeMap<String, Separator>>,
}

fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(|&byte| byte.is_ascii() && !is_in_word(byte)).filter(|word| !word.is_empty())
}

/// A regular expression for `mark` where it is no part of a longer word.
fn as_whole_word(mark: &str) -> String {
    let edge = |byte: Option<u8>| if byte.is_some_and(is_in_word) { r"\b" } else { "" };
    [edge(mark.bytes().next()), &regex::escape(mark), edge(mark.bytes().next_back())].concat()
}

impl Check {
    pub(super) fn new(trial: &Trial<'_>, pattern: &str, sample: &[Tokens]) -> Self {
        let has_durations = trial.words.is_empty();
        let marks: Vec<&str> = if has_durations {
            let lead = pattern.split("{duration}").next().and_then(|it| it.rsplit('}').next());
            lead.map(str::trim).filter(|it| it.len() > "in".len()).into_iter().collect()
        } else {
            let is_new = |word: &&str| !sample.iter().any(|line| line.text.contains(word));
            let own = trial.words.iter().flatten().map(String::as_str);
            own.chain(CAPITALS.into_iter().filter(is_new)).collect()
        };
        let marks = marks.into_iter().map(as_whole_word).reduce(|all, next| all + "|" + &next);
        let names = trial.matches.iter().map(|it| it.name.as_bytes());
        let names = names.flat_map(|name| [words(name).next(), words(name).next_back()]);
        let lines = trial.matches.iter().map(|it| it.line);
        let keys = lines.flat_map(|line| line.indices().filter_map(|it| line.key(it)));
        Self {
            marks: marks.and_then(|it| RegexBuilder::new(&it).unicode(false).build().ok()),
            names: names.flatten().map(Vec::from).collect(),
            keys: keys.map(Vec::from).collect(),
            has_durations,
            has_dates: trial.matches[0].line.tokens.iter().any(|it| it.is_date),
            strangers: Mutex::default(),
            late_keys: Mutex::default(),
        }
    }

    /// Whether a line that the pattern does not match is plainly a call's all the same. `None` if
    /// it has no word of one.
    #[inline(never)]
    pub fn is_call(&self, line: &[u8], strangers: &mut Strangers) -> Option<bool> {
        let mark = self.marks.as_ref()?.find(line)?;
        let (before, word) = (&line[..mark.start()], mark.as_bytes());
        let (previous, next) = (words(before).next_back(), words(&line[mark.end()..]).next());
        let is_known = [previous, next].iter().flatten().any(|it| self.names.contains(*it));
        let is_telling = match self.has_durations {
            true => next.is_some_and(|it| it[0].is_ascii_digit()),
            false => {
                let is_capital = word.len() > 2 && !word.iter().any(u8::is_ascii_lowercase);
                is_known || (is_capital && next.is_some())
            }
        };
        let has_stamp = || (0..before.len().min(128)).any(|at| is_date(&before[at..]));
        if is_telling && self.has_dates && has_stamp() {
            strangers.add(self.has_durations || !may_mean(word, Kind::Begin), line);
        }
        Some(is_known)
    }

    /// Takes those that were found in whole lines.
    pub fn add_strangers(&self, Strangers(found): Strangers) {
        for (is_end, line) in [false, true].into_iter().zip(found) {
            line.inspect(|line| lock(&self.strangers).add(is_end, line));
        }
    }

    /// A line which shows that the pattern leaves whole calls out.
    pub fn stranger(&self) -> Option<Vec<u8>> {
        let Strangers([start, end]) = std::mem::take(&mut *lock(&self.strangers));
        if self.has_durations { end } else { end.and(start) }
    }

    /// In a line that matches: the value of the most telling key that parts stacks and is new.
    /// `known` is the caller's memory of the keys.
    #[inline(always)]
    pub fn late_value(
        &self,
        line: &[u8],
        known: &mut Cache<Option<Separator>>,
    ) -> Option<Range<usize>> {
        const LONGEST_KEY: usize = 64;
        let separators = memchr::memchr_iter(b'=', line).filter_map(|end| {
            let letters = line[..end].iter().rev().take(LONGEST_KEY);
            let key = end - letters.take_while(|&&it| is_in_word(it) || it == b'.').count()..end;
            let kind = known.get_within(line, key.clone());
            let kind =
                kind.unwrap_or_else(|| known.insert(&line[key.clone()], self.judge(&line[key])));
            Some((kind? as u8, end + 1))
        });
        separators.min().map(|(_, start)| value_at(line, start))
    }

    #[cold]
    fn judge(&self, key: &[u8]) -> Option<Separator> {
        let key = str::from_utf8(key).ok().filter(|_| !self.keys.contains(key))?;
        let kind = Separator::of(key)?;
        lock(&self.late_keys).insert(key.to_owned(), kind);
        Some(kind)
    }
}
