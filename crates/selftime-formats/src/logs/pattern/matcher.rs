//! Finds a pattern in a line: as far left as it can be, and with each field as short as it can be.
//!
//! A field of free text that has failed with every end from some place on will do so again, so that
//! place is kept. Other fields have a greatest length. This keeps the search linear in the length of
//! the line.

use std::ops::Range;

use super::events::{EventWords, is_in_word};
use super::names::{self, LONGEST};
use super::syntax::{Field, Pattern};
use super::text::{Text, after_blanks, is_blank};
use super::times::{TimeField, starts_like_number};
use crate::logs::table::{Vocabulary, switches};
use crate::scan::dates::Extents;
use crate::scan::lines::{Line, search};
use crate::scan::simd::Lanes;
use selftime_core::base::options::ColumnRole::{Duration, Event, Function};
use selftime_core::base::time::unit_exponent;

#[derive(Clone)]
enum Rule {
    /// Any text of at least this length.
    Free(usize),
    /// The field opens the pattern, or is a `{word}`.
    Word,
    Level,
    /// A function of any number of words, since `{details}` follows.
    Phrase,
    Span,
    /// A function without its arguments, since `{*}` follows at once.
    Name,
    /// The field ends the pattern, and has at least this length.
    Rest(usize),
    /// Whether the word must not be the tail of another, and whether it must end the line.
    Event(bool, bool),
    /// Whether it may be missing.
    Time(TimeField, bool),
}

#[derive(Clone)]
struct Part {
    rule: Rule,
    then: Text,
    /// In this line, ending the field here or later has already failed to match.
    hopeless: usize,
    /// Of a word: the ends after which the rest has failed on this line. Trying them again from
    /// each later start would take exponential time in a pattern of many words.
    dead_ends: Range<usize>,
}

#[derive(Clone)]
pub(super) struct Matcher {
    lead: Text,
    parts: Vec<Part>,
    event: Option<usize>,
    events: EventWords,
    /// Where the name of the latest phrase or span lies, without its quotes or its fields.
    name: Option<(usize, Range<usize>)>,
    /// For the fast path: a text that each match holds, and whether the event follows it.
    landmark: Option<(Text, bool)>,
    /// On the second try at a line, any word will do for a time.
    takes_bad_times: bool,
    /// A word has been turned down as a time, so a second try may help.
    has_bad_time: bool,
    /// Whether a part may have given up hope in this line.
    has_failed: bool,
    /// Of the latest match.
    pub cells: Vec<Range<usize>>,
    pub end: usize,
    /// It is at the first place tried, and each field has the first end tried.
    pub is_direct: bool,
}

impl Matcher {
    pub fn new(pattern: &Pattern, vocabulary: &Vocabulary, has_fast_path: bool) -> Self {
        let Pattern { mut lead, mut steps, .. } = pattern.clone();
        if !has_fast_path {
            lead.without_fast_path();
            steps.iter_mut().for_each(|step| step.then.without_fast_path());
        }
        let before = |index: usize| index.checked_sub(1).map_or(&lead, |it| &steps[it].then);
        let is_last = |index: usize| index + 1 == steps.len() && steps[index].then.is_empty();
        let rule = |index: usize| match steps[index].field {
            Field::Role(Event) => Rule::Event(
                before(index).is_empty(),
                pattern.position(Field::Span).is_some() && is_last(index),
            ),
            Field::Level => Rule::Level,
            Field::Word => Rule::Word,
            Field::Span => Rule::Span,
            field if field.is_time() => {
                let (dates, is_last) = (Some(Extents::new(has_fast_path)), is_last(index));
                let takes_unit = is_last || field == Field::Role(Duration);
                let then = &steps[index].then;
                let unit = then.first_word();
                let has_own_unit =
                    takes_unit && index + 1 == steps.len() && unit_exponent(unit).is_some();
                let field = TimeField { dates, takes_unit, is_last, has_own_unit };
                // A line that says `took` and no more is to be reported.
                let is_announced = takes_unit && before(index).first_word().len() > 2;
                Rule::Time(field, is_announced || !before(index).ends_blank())
            }
            // A line that lacks its name is reported, unless the pattern would fit it by chance.
            Field::Role(Function) if is_last(index) => {
                Rule::Rest(steps.iter().any(|it| it.field == Field::Skip).into())
            }
            field if is_last(index) => Rule::Rest((!field.is_any_text()).into()),
            field if field.is_any_text() => Rule::Free(0),
            _ if steps[index].then.is_empty() && steps[index + 1].field == Field::Skip => {
                Rule::Name
            }
            _ if steps[index].then.is_empty() && steps[index + 1].field == Field::Details => {
                Rule::Phrase
            }
            // A logger leaves the brackets empty where there is no request.
            field
                if field.parts_stacks()
                    && !before(index).is_empty()
                    && !before(index).ends_blank() =>
            {
                Rule::Free(0)
            }
            _ if index == 0 && lead.is_empty() => Rule::Word,
            _ => Rule::Free(1),
        };
        let part = |it| Part {
            rule: rule(it),
            then: steps[it].then.clone(),
            hopeless: usize::MAX,
            dead_ends: 0..0,
        };
        let event = pattern.position(Field::Role(Event));
        let may_run_on = event.is_some_and(|it| steps[it].then.is_empty() && !is_last(it));
        let texts = steps.iter().map(|step| &step.then).chain([&lead]);
        let longest = texts.max_by_key(|text| text.weight()).filter(|text| text.weight() > 0);
        let landmark = event.map(before).filter(|text| !text.is_empty()).map(|it| (it, true));
        let landmark = landmark.or(longest.map(|text| (text, false))).filter(|_| has_fast_path);
        Self {
            parts: (0..steps.len()).map(part).collect(),
            event,
            events: EventWords::new(vocabulary, may_run_on, has_fast_path),
            landmark: landmark.map(|(text, has_event)| (text.clone(), has_event)),
            name: None,
            takes_bad_times: false,
            has_bad_time: false,
            has_failed: false,
            cells: vec![0..0; steps.len() + pattern.keys.len() + 3],
            end: 0,
            is_direct: false,
            lead,
        }
    }

    /// Says that the field with this index holds no dates.
    pub fn expect_numbers(&mut self, index: usize) {
        if let Rule::Time(field, _) = &mut self.parts[index].rule {
            field.dates = None;
        }
    }

    /// A match whose times look like times is preferred to any other.
    #[inline(always)]
    pub fn matches(&mut self, line: &Line<'_>) -> bool {
        (self.has_bad_time, self.is_direct) = (false, true);
        // A closure here would not be inlined, and so would lack the wider instructions.
        let Some(start) = self.next_start(line, line.start) else { return false };
        self.matches_at(line, start) || self.matches_later(line, start)
    }

    /// As [`matches`](Self::matches), but only with times that look like times.
    pub fn matches_well(&mut self, line: &Line<'_>) -> bool {
        self.matches_from(line, line.start)
    }

    #[inline(never)]
    fn matches_later(&mut self, line: &Line<'_>, first: usize) -> bool {
        self.is_direct = false;
        if !self.has_landmark(line) {
            self.forget();
            return false;
        }
        if self.matches_from(line, first + 1) {
            return true;
        }
        self.takes_bad_times = true;
        let is_match = self.has_bad_time && self.matches_from(line, first);
        self.takes_bad_times = false;
        is_match
    }

    fn matches_from(&mut self, line: &Line<'_>, mut from: usize) -> bool {
        while let Some(start) = self.next_start(line, from) {
            if self.matches_at(line, start) {
                return true;
            }
            from = start + 1;
        }
        self.forget();
        false
    }

    #[inline(always)]
    fn forget(&mut self) {
        if std::mem::take(&mut self.has_failed) {
            for part in &mut self.parts {
                (part.hopeless, part.dead_ends) = (usize::MAX, 0..0);
            }
        }
    }

    #[inline(always)]
    fn has_landmark(&mut self, line: &Line<'_>) -> bool {
        let Some((text, has_event)) = &self.landmark else { return true };
        let mut at = text.find(line.block, line.start, line.end);
        while at < line.end {
            let end = text.end_at(line, at);
            if end.is_some_and(|end| !has_event || self.events.end_at(line, end).is_some()) {
                return true;
            }
            let next = if text.starts_blank() { after_blanks(line, at) } else { at + 1 };
            at = text.find(line.block, next, line.end);
        }
        false
    }

    /// The first place from `from` on at which a match may begin.
    #[inline(always)]
    fn next_start(&self, line: &Line<'_>, from: usize) -> Option<usize> {
        let is_gap = |at: usize| line.block[at] <= b' ';
        let follows_gap = |at: usize| at == line.start || is_gap(at - 1);
        let mut places = from..line.end;
        match self.parts.first().map(|part| &part.rule) {
            _ if self.lead.starts_blank() => {
                places.find(|&at| at == line.start || (is_gap(at) && !follows_gap(at)))
            }
            _ if !self.lead.is_empty() => {
                Some(self.lead.find(line.block, from, line.end)).filter(|&at| at < line.end)
            }
            Some(
                Rule::Word | Rule::Name | Rule::Phrase | Rule::Level | Rule::Span | Rule::Time(..),
            ) => places.find(|&at| follows_gap(at) && !is_gap(at)),
            Some(Rule::Event(..)) => places.next(),
            _ => (from == line.start).then_some(from),
        }
    }

    #[inline(always)]
    fn matches_at(&mut self, line: &Line<'_>, start: usize) -> bool {
        let Some(mut at) = self.lead.end_at(line, start) else { return false };
        let (mut index, mut tried) = (0, None);
        while index < self.parts.len() {
            if let Some([end, next]) = self.next_end(index, line, at, tried) {
                self.cells[index] = at..end;
                (index, at, tried) = (index + 1, next, None);
            } else if index > 0 {
                (index, self.is_direct) = (index - 1, false);
                (at, tried) = (self.cells[index].start, Some(self.cells[index].end));
            } else {
                return false;
            }
        }
        self.end = at;
        if let Some((index, name)) = self.name.take() {
            self.cells[index] = name;
        }
        self.forget();
        true
    }

    /// For the field at `at`: its next end after the one `tried`, and the end of the text after it.
    #[inline(always)]
    fn next_end(
        &mut self,
        index: usize,
        line: &Line<'_>,
        at: usize,
        tried: Option<usize>,
    ) -> Option<[usize; 2]> {
        let Part { rule, then, hopeless, dead_ends } = &mut self.parts[index];
        let limit = line.end.min(at + LONGEST);
        match rule {
            Rule::Free(least) => {
                let (from, last) =
                    (tried.map_or(at + *least, |it| it + 1), line.end.min(*hopeless));
                let found = first_end(line, at, from, last, then);
                if found.is_none() {
                    (*hopeless, self.has_failed) = (last.min(at + *least), true);
                }
                found
            }
            Rule::Word => {
                let from = tried.unwrap_or(at) + 1;
                if tried.is_none() {
                    *hopeless = search::find_soon(line.block, at..limit, Lanes::gaps);
                }
                // Where nothing says how it ends, it is the whole word.
                let from = if then.is_empty() && index > 0 { from.max(*hopeless) } else { from };
                let is_known = dead_ends.contains(&from);
                let found = first_end(
                    line,
                    at,
                    if is_known { dead_ends.end } else { from },
                    *hopeless,
                    then,
                );
                if found.is_none() {
                    *dead_ends = at + 1..*hopeless + 1;
                    self.has_failed = true;
                }
                found
            }
            // Any text follows these, and it has failed from the end of this one on.
            Rule::Name | Rule::Phrase if tried.is_some() => {
                (*hopeless, self.has_failed) = (tried?, true);
                None
            }
            Rule::Name | Rule::Phrase if *hopeless != usize::MAX && at < *hopeless => None,
            _ if tried.is_some() => None,
            Rule::Name => {
                let stops = |it: Lanes| it.gaps() | it.bytes_of(b'(') | it.bytes_of(b',');
                let end = search::find_soon(line.block, at..line.end, stops);
                (end > at).then_some([end; 2])
            }
            Rule::Phrase => {
                // Blanks, quotes, round brackets and commas.
                let stops = |it: Lanes| it.between(0, b',') | it.bytes_of(b';') | it.bytes_of(b'`');
                let is_plain = search::find_soon(line.block, at..line.end, stops) == line.end;
                if is_plain && (at == line.end || is_in_word(line.block[line.end - 1])) {
                    self.name = None;
                    return Some([line.end; 2]);
                }
                let (name, length) = names::phrase(&line.block[at..line.end]);
                self.name = Some((index, at + name.start..at + name.end));
                Some([at + length; 2])
            }
            Rule::Span => {
                let (name, length) =
                    names::innermost_span(&line.block[at..line.end.min(at + 4 * LONGEST)])?;
                self.name = Some((index, at + name.start..at + name.end));
                Some([at + length, then.end_at(line, at + length)?])
            }
            Rule::Level => {
                let at = after_blanks(line, at);
                let capitals =
                    search::find_soon(line.block, at..limit.max(at), |it| !it.between(b'A', b'Z'));
                let letters = line.block[capitals..line.end]
                    .iter()
                    .take(16)
                    .take_while(|it| it.is_ascii_lowercase());
                let end = capitals + letters.count();
                if end == at || (end > capitals && !names::is_level(&line.block[at..end])) {
                    return None;
                }
                Some([
                    end,
                    then.end_at(line, end)
                        .or_else(|| then.end_at(line, after_blanks(line, end)))?,
                ])
            }
            Rule::Rest(least) => {
                // A switch need not name a function.
                let is_switch =
                    |it: usize| switches::kind_of(&line.block[self.cells[it].clone()]).is_some();
                (at + *least <= line.end || self.event.is_some_and(is_switch))
                    .then_some([line.end; 2])
            }
            Rule::Event(must_start_word, must_end_line) => {
                let is_letter = |at: usize| at < line.end && is_in_word(line.block[at]);
                if *must_start_word && at > line.start && is_letter(at - 1) && is_letter(at) {
                    return None;
                }
                let end = self
                    .events
                    .end_at(line, at)
                    .filter(|&end| !*must_end_line || end == line.end)?;
                Some([end, then.end_at(line, end)?])
            }
            Rule::Time(field, may_be_missing) => {
                let at = after_blanks(line, at);
                if let found @ Some(_) = field.date(line, at, then) {
                    return found;
                }
                if !starts_like_number(line, at) {
                    self.has_bad_time = true;
                    if !self.takes_bad_times || (at == line.end && !*may_be_missing) {
                        return None;
                    }
                }
                field.word(line, at, then)
            }
        }
    }
}

/// Of a field that begins at `start`: the first end from `from` to `last` that `then` follows.
#[inline(always)]
fn first_end(
    line: &Line<'_>,
    start: usize,
    from: usize,
    last: usize,
    then: &Text,
) -> Option<[usize; 2]> {
    let mut end = from;
    while end <= last {
        // A `{*}` may be empty even where no blank follows it.
        if end > start {
            end = then.find(line.block, end, last);
        }
        let is_within_blanks = then.starts_blank() && end > start && is_blank(line.block[end - 1]);
        if !is_within_blanks && let Some(next) = then.end_at(line, end) {
            return Some([end, next]);
        }
        end += 1;
    }
    None
}
