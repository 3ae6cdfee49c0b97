//! Checks a pattern that was worked out from the first lines against all the others.

use std::collections::HashSet;
use std::sync::Mutex;

use memchr::memmem::Finder;

use super::trial::Trial;
use crate::logs::pattern::events::is_in_word;
use crate::scan::dates::is_date;
use selftime_core::base::threads::lock;

pub(crate) struct Check {
    /// The words that mark a call as they are spelled, and whether each is an end's.
    words: Vec<(Finder<'static>, bool)>,
    /// The first and the last word of each name so far.
    names: HashSet<Vec<u8>>,
    has_durations: bool,
    has_dates: bool,
    /// For starts and for ends: a line that is one, and is laid out in another way.
    strangers: Mutex<[Option<Vec<u8>>; 2]>,
}

fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(|&byte| byte.is_ascii() && !is_in_word(byte)).filter(|word| !word.is_empty())
}

impl Check {
    pub(super) fn new(trial: &Trial<'_>, pattern: &str) -> Self {
        let lead = pattern.split("{duration}").next().and_then(|it| it.rsplit('}').next());
        let events =
            trial.words.iter().flat_map(|[start, end]| [(&**start, false), (&**end, true)]);
        let lead = lead.map(str::trim).filter(|it| trial.words.is_empty() && it.len() > 2);
        let marks = events.chain(lead.map(|it| (it, true)));
        let names = trial.matches.iter().map(|it| it.name.as_bytes());
        let names = names.flat_map(|name| [words(name).next(), words(name).next_back()]);
        Self {
            words: marks.map(|(word, is_end)| (Finder::new(word).into_owned(), is_end)).collect(),
            names: names.flatten().map(Vec::from).collect(),
            has_durations: trial.words.is_empty(),
            has_dates: trial.matches[0].line.tokens.iter().any(|it| it.is_date),
            strangers: Mutex::default(),
        }
    }

    /// Whether a line that the pattern does not match is plainly a call's all the same.
    #[inline(never)]
    pub fn is_call(&self, line: &[u8]) -> bool {
        self.words.iter().any(|(finder, is_end)| {
            let word = finder.needle();
            let Some(at) = finder.find(line) else { return false };
            let (before, after) = (&line[..at], &line[at + word.len()..]);
            let runs_on = |own: Option<&u8>, next: Option<&u8>| {
                own.zip(next).is_some_and(|(a, b)| is_in_word(*a) && is_in_word(*b))
            };
            if runs_on(word.first(), before.last()) || runs_on(word.last(), after.first()) {
                return false;
            }
            let neighbours = [words(before).next_back(), words(after).next()];
            let is_known = neighbours.iter().flatten().any(|it| self.names.contains(*it));
            let has_value = neighbours[1].is_some_and(|it| it[0].is_ascii_digit());
            let is_marked = match self.has_durations {
                true => has_value,
                false => {
                    word.len() > 2
                        && !word.iter().any(u8::is_ascii_lowercase)
                        && neighbours[1].is_some()
                }
            };
            let has_stamp = || (0..before.len().min(128)).any(|at| is_date(&before[at..]));
            if (is_marked || (is_known && !self.has_durations)) && self.has_dates && has_stamp() {
                // The least, so that it does not matter which thread comes first.
                let slot = &mut lock(&self.strangers)[usize::from(*is_end)];
                if slot.as_deref().is_none_or(|other| line < other) {
                    *slot = Some(line.to_vec());
                }
            }
            is_known && (is_marked || neighbours[1].is_some() || !self.has_durations)
        })
    }

    /// A line which shows that the pattern leaves whole calls out.
    pub fn stranger(&self) -> Option<Vec<u8>> {
        let [start, end] = std::mem::take(&mut *lock(&self.strangers));
        if self.has_durations { end } else { end.and(start) }
    }
}
