//! Works out the pattern of a log.
//!
//! Each line that may be an event or a call suggests some [drafts](draft). The commonest get a
//! [trial] on all such lines of a sample, and the one that explains the most wins. The values of its
//! other fields then show their [roles]. While the file is read, the lines that the pattern passes
//! over are [checked](check).

mod check;
mod draft;
mod looks;
mod roles;
mod tokens;
mod trial;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub(super) use self::check::{Check, Strangers};
pub(crate) use self::looks::may_mean;
pub(crate) use self::trial::paired;

use self::draft::{Draft, Form, Piece};
use self::roles::Place;
use self::tokens::Tokens;
use self::trial::Trial;
use super::splitter::append_plain;
use super::syntax::Pattern;
use crate::Head;
use crate::logs::csv::Separator;
use crate::logs::wrapping;
use crate::scan::dates::Extents;
use crate::scan::lines::whole_lines;
use selftime_core::base::message::{Message, Setting, message};
use selftime_core::base::options::Options;
use selftime_core::base::threads::lock;
use selftime_core::base::time::SECONDS;
use selftime_core::order::Kind;

/// So many lines that fit a pattern are enough to go by.
const ENOUGH: usize = 300;

/// As an event log, such lines would have inclusive ends.
const CLASSIC: &str = "{function}:{event}:{time}";

pub(super) struct Inference {
    pub pattern: String,
    /// The same, with a field in brackets that has not changed so far as the thread.
    rival: Option<String>,
    words: Vec<[String; 2]>,
    /// The unit of bare numbers, where the lines tell it.
    exponent: Option<u32>,
    /// Why the pattern is only a proposal. It completes a sentence.
    pub doubt: Option<&'static str>,
    /// The lines have a level, as a logger's do.
    pub has_level: bool,
    /// More lines would hardly change it.
    pub is_well_founded: bool,
    pub check: Check,
}

impl Inference {
    /// `options` with what has been worked out.
    pub fn applied_to(&self, options: &Options) -> Options {
        let mut options = options.clone();
        options.pattern = Some(self.pattern.clone());
        options.event_words =
            self.words.iter().map(|it| it.each_ref().map(|it| it.to_lowercase())).collect();
        options.clock.exponent = options.clock.exponent.or(self.exponent);
        options
    }

    /// The options that say the same.
    pub fn spelled(&self) -> Message {
        let late_keys = lock(&self.check.late_keys);
        let keyed = late_keys.iter().map(|(key, kind)| keyed_field(*kind, key));
        self.spelled_with(&keyed.fold(self.pattern.clone(), |pattern, field| pattern + &field))
    }

    pub fn with_thread(&self) -> Option<Message> {
        self.rival.as_ref().map(|pattern| self.spelled_with(pattern))
    }

    fn spelled_with(&self, pattern: &str) -> Message {
        let quote = |text: &str| format!(" '{}'", text.replace('\'', r"'\''"));
        let mut text = message![Setting::Pattern, quote(pattern)];
        if !self.words.is_empty() {
            let pairs: Vec<_> = self.words.iter().map(|pair| pair.join("/")).collect();
            text = message![text, " ", Setting::EventWords, quote(&pairs.join(","))];
        }
        match self.exponent {
            Some(it) => {
                message![text, " ", Setting::TimeUnit, [" ns", " us", " ms", " s"][it as usize / 3]]
            }
            None => text,
        }
    }
}

fn is_word_of(line: &Tokens, index: usize, kind: Kind, options: &Options) -> bool {
    let (word, side) = (line.get(index), usize::from(kind == Kind::End));
    match &options.event_words[..] {
        [] => may_mean(word.as_bytes(), kind),
        given => given.iter().any(|pair| pair[side].eq_ignore_ascii_case(word)),
    }
}

/// The lines that may be events or calls.
fn sample(head: &Head<'_>) -> Vec<Tokens> {
    const LONGEST_LINE: usize = 2048;
    let (mut lines, mut dates) = (whole_lines(head.bytes, head.is_all), Extents::new(true));
    let lines = std::iter::from_fn(|| lines.next_line()).map(|line| {
        let (mut plain, text) = (Vec::new(), line.without_byte_order_marks().text());
        append_plain(&mut plain, &text[..text.len().min(LONGEST_LINE)]);
        let message = &plain[wrapping::prefix_length(&plain)..];
        Tokens::of(String::from_utf8_lossy(message).trim().to_owned(), &mut dates)
    });
    let is_event = |line: &Tokens, index| {
        [Kind::Begin, Kind::End].iter().any(|&it| is_word_of(line, index, it, head.options))
    };
    // A message that comes again and again must not crowd out the others.
    let mut counts = BTreeMap::<_, usize>::new();
    let is_wanted = |line: &Tokens| {
        let word = line.indices().rfind(|&it| is_event(line, it)).map(|it| line.get(it).to_owned());
        let sort = (word, line.duration().is_some());
        sort != (None, false) && {
            let count = counts.entry(sort).or_default();
            *count += 1;
            *count <= 2 * ENOUGH
        }
    };
    lines.filter(is_wanted).take(10 * ENOUGH).collect()
}

fn commonest<T: Ord>(items: &mut dyn Iterator<Item = T>, most: usize) -> Vec<T> {
    let mut counts = BTreeMap::<T, (usize, usize)>::new();
    items.enumerate().for_each(|(index, item)| counts.entry(item).or_insert((0, index)).0 += 1);
    let ranked: BTreeMap<_, _> =
        counts.into_iter().map(|(item, (count, first))| ((Reverse(count), first), item)).collect();
    ranked.into_values().take(most).collect()
}

/// The words for starts, and those for ends.
fn event_words<'a>(lines: &'a [Tokens], options: &Options) -> [Vec<&'a str>; 2] {
    const MOST_WORDS: usize = 4;
    [Kind::Begin, Kind::End].map(|kind| {
        let words = lines.iter().flat_map(|line| {
            line.indices()
                .filter(move |&it| is_word_of(line, it, kind, options))
                .map(|it| line.get(it))
        });
        commonest(&mut { words }, MOST_WORDS)
    })
}

fn trials<'a>(lines: &'a [Tokens], [starts, ends]: &[Vec<&str>; 2]) -> Vec<Trial<'a>> {
    const MOST_DRAFTS: usize = 10;
    const LINES_ASKED: usize = 60;
    let mut trials = Vec::new();
    let mut try_all = |drafts: &mut dyn Iterator<Item = Vec<Draft>>, words: Vec<[String; 2]>| {
        let drafts = commonest(
            &mut drafts.filter(|it| !it.is_empty()).take(LINES_ASKED).flatten(),
            MOST_DRAFTS,
        );
        trials.extend(drafts.into_iter().filter_map(|it| Trial::of(it, words.clone(), lines)));
    };
    for pair in starts.iter().flat_map(|start| ends.iter().map(move |end| [*start, *end])) {
        let drafts = lines.iter().filter_map(|line| {
            Some(line.event_drafts(line.indices().find(|&it| pair.contains(&line.get(it)))?))
        });
        if !pair[0].eq_ignore_ascii_case(pair[1]) {
            try_all(&mut { drafts }, vec![pair.map(str::to_owned)]);
        }
    }
    try_all(&mut lines.iter().map(Tokens::call_drafts), Vec::new());
    trials
}

/// Also says whether its name is a word in brackets, while the message holds one that fits as well.
fn best(mut trials: Vec<Trial<'_>>) -> Option<(Trial<'_>, bool)> {
    // A word in prose shows as a start without an end.
    trials.retain(|it| it.explained > it.strays() || it.explained >= 20);
    let most = trials.iter().map(|it| it.explained).max()?;
    let most_whole =
        trials.iter().filter(|it| it.draft.form != Form::FirstWord).map(|it| it.explained).max();
    let rank = |trial: &Trial<'_>| {
        let is_needed = trial.draft.form == Form::FirstWord
            && Some(trial.explained) > most_whole
            && !trial.cuts_names();
        let form = if is_needed { Form::NameAfter } else { trial.draft.form };
        let fields =
            trial.draft.pieces.iter().filter(|it| matches!(it, Piece::Open { .. })).count();
        let is_telling = trial.has_several_names() || form == Form::Span;
        let fit = (2 * trial.explained).saturating_sub(trial.strays());
        (form != Form::Span, !is_telling, form, Reverse(fit), Reverse(fields))
    };
    let named_after =
        trials.iter().filter(|it| it.draft.form == Form::NameAfter && it.strays() == 0);
    let most_named_after = named_after.map(|it| it.explained).max();
    let best = trials.into_iter().filter(|it| 10 * it.explained >= 8 * most).min_by_key(rank)?;
    let has_rival = best.draft.form == Form::NameBefore
        && best.draft.spelled(&|_| None).contains("[{function}]")
        && most_named_after >= Some(best.explained);
    Some((best, has_rival))
}

/// Adds the other words under which more lines pair up, such as `failed` beside `finished`.
fn with_more_words<'a>(
    mut trial: Trial<'a>,
    lines: &'a [Tokens],
    [starts, ends]: &[Vec<&str>; 2],
) -> Trial<'a> {
    for pair in starts.iter().flat_map(|start| ends.iter().map(move |end| [*start, *end])) {
        let is_on = |side: usize, word: &str| {
            trial.words.iter().any(|it| it[side].eq_ignore_ascii_case(word))
        };
        let is_new = !(is_on(0, pair[0]) && is_on(1, pair[1]));
        let is_clash =
            is_on(1, pair[0]) || is_on(0, pair[1]) || pair[0].eq_ignore_ascii_case(pair[1]);
        if trial.words.is_empty() || !is_new || is_clash {
            continue;
        }
        // `Starting server` and `Stopped server` are no call around all the others.
        let least =
            if is_on(0, pair[0]) { 2 } else { looks::lines_needed(&pair.map(str::to_owned)) };
        let words = [&trial.words[..], &[pair.map(str::to_owned)]].concat();
        let is_better = |it: &Trial<'_>| {
            it.explained >= trial.explained + least && it.strays() <= trial.strays()
        };
        trial = Trial::of(trial.draft.clone(), words, lines).filter(is_better).unwrap_or(trial);
    }
    trial
}

fn field(kind: Separator) -> &'static str {
    match kind {
        Separator::Request => "{request}",
        Separator::Thread => "{thread}",
        Separator::Process => "{process}",
        Separator::Host => "{host}",
    }
}

fn keyed_field(kind: Separator, key: &str) -> String {
    field(kind).replace('}', &format!(":{key}}}"))
}

pub(super) fn infer(head: &Head<'_>) -> Option<Inference> {
    let lines = sample(head);
    let words = event_words(&lines, head.options);
    let (trial, has_rival_name) = best(trials(&lines, &words))?;
    let trial = with_more_words(trial, &lines, &words);
    let least = trial.words.first().map_or(1, looks::lines_needed);
    if trial.explained < least && head.options.event_words.is_empty() {
        return None;
    }
    let mut columns = roles::columns(&trial);
    let has_stamp = trial.draft.spelled(&|_| None).contains("{time}");
    let time = if has_stamp { None } else { Some(roles::take_time(&mut columns)?) };
    let separators = roles::separators(&trial, &columns);
    let spelled = |separators: &[(Place<'_>, Separator)]| {
        let pattern = trial.draft.spelled(&|number| match &time {
            Some(time) if time.place == Place::Piece(number) => Some("{time}"),
            _ => separators.iter().find(|it| it.0 == Place::Piece(number)).map(|it| field(it.1)),
        });
        separators.iter().fold(pattern, |pattern, (place, kind)| match place {
            Place::Key(key) => pattern + &keyed_field(*kind, key),
            Place::Piece(_) => pattern,
        })
    };
    let pattern = spelled(&separators);
    let rival = roles::constant_field(&columns, &separators);
    let rival = rival.map(|it| spelled(&[&separators[..], &[it]].concat()));
    Pattern::parse(&pattern).ok()?;

    let has_level =
        pattern.contains("{level}") || trial.matches[0].line.find_key(|it| it == "level").is_some();
    let stamps = time.map(|it| it.values).unwrap_or_default();
    let is_fraction = |it: &&str| it.contains('.') && !it.ends_with('s');
    let needs_unit = stamps.iter().any(is_fraction) && !head.options.clock.is_set();
    // The kernel's stamps, and those that count from 1970.
    let are_seconds = |it: &&str| {
        it.split_once('.').is_some_and(|(whole, fraction)| {
            whole.len() == 10 || (fraction.len() == 6 && pattern.starts_with("[{time}]"))
        })
    };
    let doubt = match () {
        () if pattern.contains(CLASSIC) => Some("if its ends are exclusive, unlike an event log's"),
        () if has_rival_name => Some("if the word in brackets is the function, and no thread"),
        () if trial.cuts_names() => Some("if the first word tells its functions apart"),
        () if needs_unit && !stamps.iter().all(are_seconds) => Some("if its times are seconds"),
        () => None,
    };
    Some(Inference {
        check: Check::new(&trial, &pattern, &lines),
        exponent: trial.draft.exponent.or(needs_unit.then_some(SECONDS)),
        is_well_founded: trial.explained >= ENOUGH,
        words: trial.words,
        pattern,
        rival,
        doubt,
        has_level,
    })
}
