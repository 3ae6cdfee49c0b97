//! Proposes a pattern for a text that is refused. It is tried on the first lines before it is shown.

mod roles;
mod tokens;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use self::roles::{Events, MOST_PIECES, Roles, nesting};
use self::tokens::Tokens;
use super::splitter::append_plain;
use super::syntax::{Field, Pattern};
use crate::logs::table::Vocabulary;
use crate::scan::dates::{Extents, is_date};
use crate::scan::lines::whole_lines;
use crate::{Context, Head, Reader};
use selftime_core::base::error::{Error, ErrorKind, Position, Result};
use selftime_core::base::message::{Message, Setting, message};
use selftime_core::base::options::{ColumnRole, Options};
use selftime_core::base::text::is_active;
use selftime_core::collect::Collector;
use selftime_core::input::Source;
use selftime_core::order::Kind;

const MOST_EVENTS: usize = 500;

/// Beyond the usual words. They are too common in prose to count without being asked for.
const STARTS: &str = "e entering entered started starting beginning calling opened";
const ENDS: &str = "x exiting exited leaving left finish finished ended ending done completed \
    stopped returned returning closed";

const CLASSIC: &str = "{function}:{event}:{time}";

/// Runs `read`, and adds a proposal to its error.
pub(crate) fn proposing<'a>(
    read: Reader,
    source: &mut Source<'_>,
    context: Context<'a>,
) -> Result<Collector<'a>> {
    let Head { bytes, is_all, .. } = Head::of(source, context.options)?;
    let bytes = &bytes.to_vec();
    read(source, context).map_err(|error| {
        let head =
            Head { bytes, is_all, keys: Vec::new(), options: context.options, is_wanted: true };
        with_proposal(error, &head)
    })
}

pub(crate) fn with_proposal(error: Error, head: &Head<'_>) -> Error {
    let is_refusal = matches!(error.kind(), ErrorKind::NotATrace | ErrorKind::Malformed);
    let Some(proposal) = (is_refusal && head.is_wanted).then(|| propose(head)).flatten() else {
        return error;
    };
    // A fault in an entry of an event log is to be mended, not skipped.
    if let Some(Position::Line(number)) = error.position()
        && proposal.pattern.contains(CLASSIC)
    {
        let mut lines = whole_lines(head.bytes, head.is_all);
        let line = std::iter::from_fn(|| lines.next_line()).find(|line| line.number == number);
        let is_entry = |text: &[u8]| {
            let parts: Vec<_> = text.trim_ascii().rsplit(|&byte| byte == b':').collect();
            parts.len() > 2 && !parts[1].is_empty() && parts[1].iter().all(u8::is_ascii_alphabetic)
        };
        if line.is_some_and(|line| is_entry(line.text())) {
            return error;
        }
    }
    // A list of the formats is of no use beside a pattern.
    let old = error.fix().filter(|old| old.parts().all(|it| it.1 != Some(Setting::Format)));
    let lead = old.map_or_else(Message::default, |old| message![old.clone(), "\nor, "]);
    error.with_fix(message![lead, proposal.fix(head.options)])
}

struct Proposal {
    pattern: String,
    /// Where the usual words will not do.
    words: Option<[String; 2]>,
    has_fractions: bool,
    score: i64,
}

impl Proposal {
    fn fix(&self, options: &Options) -> Message {
        let needs_unit = self.has_fractions && options.clock.exponent.is_none();
        let unit = if needs_unit { ", if its times are seconds" } else { "" };
        let lead = format!("to read the lines that have start and end words{unit}, give\n");
        let quote = |text: &str| format!(" '{}'", text.replace('\'', r"'\''"));
        let mut fix = message![lead, Setting::Pattern, quote(&self.pattern)];
        if let Some(words) = &self.words {
            fix = message![fix, " ", Setting::EventWords, quote(&words.join("/"))];
        }
        if needs_unit { message![fix, " ", Setting::TimeUnit, " s"] } else { fix }
    }
}

fn propose(head: &Head<'_>) -> Option<Proposal> {
    let usual = Vocabulary::of([].into_iter(), head.options);
    let is = |word: &str, kind, others: &str| {
        usual.kind_of(word.as_bytes()) == Some(kind) || others.split(' ').any(|it| it == word)
    };
    let (mut lines, mut dates) = (whole_lines(head.bytes, head.is_all), Extents::new(true));
    let lines: Vec<_> = std::iter::from_fn(|| lines.next_line())
        .map(|line| {
            let mut plain = Vec::new();
            append_plain(&mut plain, line.text());
            Tokens::of(String::from_utf8_lossy(&plain).trim().to_owned(), &mut dates)
        })
        .collect();
    // By the index of a piece: how often each word stands there.
    let mut counts = BTreeMap::<usize, BTreeMap<String, usize>>::new();
    for line in &lines {
        for index in 0..line.ranges.len() {
            let word = line.get(index).to_ascii_lowercase();
            if is(&word, Kind::Begin, STARTS) || is(&word, Kind::End, ENDS) {
                *counts.entry(index).or_default().entry(word).or_default() += 1;
            }
        }
    }
    let pairs = counts.iter().take(MOST_PIECES).flat_map(|(&event, counts)| {
        let commonest = |kind, others| {
            let mut words: Vec<_> = counts.keys().filter(|it| is(it, kind, others)).collect();
            words.sort_by_key(|&word| Reverse(counts[word]));
            words.into_iter().take(3)
        };
        let ends = commonest(Kind::End, ENDS);
        let starts = commonest(Kind::Begin, STARTS);
        starts.flat_map(move |start| ends.clone().map(move |end| (event, [start, end])))
    });
    let proposals = pairs.filter(|(_, [start, end])| start != end).filter_map(|(event, words)| {
        let kind =
            |line: &Tokens| words.iter().position(|it| line.get(event).eq_ignore_ascii_case(it));
        let lines = lines.iter().filter_map(|line| Some((line, kind(line)? == 1)));
        let events = Events { lines: lines.take(MOST_EVENTS).collect(), event };
        best_for(&events, words.map(String::clone), head)
    });
    proposals.filter(|it| it.score > 0).max_by_key(|it| it.score)
}

/// The best of the patterns that differ in their words and in how they end.
fn best_for(events: &Events<'_>, words: [String; 2], head: &Head<'_>) -> Option<Proposal> {
    let roles = events.roles()?;
    let is_fraction = |it: &str| !is_date(it.as_bytes()) && it.contains('.') && !it.ends_with('s');
    let has_fractions = events.column(roles.time).any(is_fraction);
    let patterns = patterns(events, &roles).into_iter();
    let choices = patterns.flat_map(|it| [(it.clone(), None), (it, Some(words.clone()))]);
    let proposals = choices.filter_map(|(pattern, words)| {
        let score = score(&pattern, words.clone(), head)?;
        Some(Proposal { pattern, words, has_fractions, score })
    });
    // The first is the plainest.
    proposals.min_by_key(|proposal| -proposal.score)
}

fn patterns(events: &Events<'_>, &Roles { time, function, thread }: &Roles) -> Vec<String> {
    let line = events.lines[0].0;
    let last = time.max(function).max(events.event).max(thread.unwrap_or(0));
    // One call is little evidence, unless its two lines are otherwise alike.
    let has_role = |it| [time, function, events.event].contains(&it) || Some(it) == thread;
    if events.lines.len() < 4 && (0..last).any(|it| !has_role(it) && events.variety(it) > 1) {
        return Vec::new();
    }
    let literal = |text: &str| text.replace('{', "{{").replace('}', "}}").replace('\t', " ");
    let is_fixed = |index| {
        let may_change = |it: char| it.is_ascii_digit() || is_active(it) || it == '\u{FFFD}';
        events.variety(index) == 1 && !line.get(index).contains(may_change)
    };
    let piece = |index| match index {
        _ if index == time => "{time}".to_owned(),
        _ if index == function => "{function}".to_owned(),
        _ if index == events.event => "{event}".to_owned(),
        _ if Some(index) == thread => "{thread}".to_owned(),
        _ if is_fixed(index) => literal(line.get(index)),
        _ => "{*}".to_owned(),
    };
    // Blanks that pad a piece in its brackets come and go.
    let gap = |index| {
        let mut gap = literal(line.gap(index));
        while let Some(padding) = ["  ", "[ ", " ]", "( "].into_iter().find(|it| gap.contains(it)) {
            gap = gap.replace(padding, if padding == "  " { " " } else { padding.trim() });
        }
        gap
    };
    let body: String = (0..=last).map(|index| gap(index) + &piece(index)).collect();
    let closing = events.lines.iter().filter_map(|(line, _)| line.gap(last + 1).chars().next());
    let mut closing: Vec<_> = closing.collect();
    closing.sort_unstable();
    closing.dedup();
    let ending = |next: char| match next {
        ' ' | '\t' => " {*}".to_owned(),
        _ => literal(&next.to_string()),
    };
    let mut endings: Vec<_> = closing.into_iter().map(ending).collect();
    // Of equals the first is taken, and a name that ends the pattern takes the rest of its line.
    let is_more_than_name = |(line, _): &(&Tokens, bool)| {
        let rest = line.ranges.get(last).map_or("", |name| &line.text[name.end..]);
        rest.starts_with(['\'', '"', ']', ')', '}']) || rest.contains('=')
    };
    let must_stop =
        Some(last) == thread || (last == function && events.lines.iter().any(is_more_than_name));
    endings.insert(if must_stop { endings.len() } else { 0 }, String::new());
    endings.extend((last == function).then(|| "{*}".to_owned()));
    endings.iter().map(|ending| body.clone() + ending).collect()
}

/// How well the first lines nest under this pattern. Each call that stays open counts a little
/// against it, since that is how a word in prose shows.
fn score(pattern: &str, words: Option<[String; 2]>, head: &Head<'_>) -> Option<i64> {
    let pattern = Pattern::parse(pattern).ok()?;
    let mut options = head.options.clone();
    options.event_words = words.map_or(options.event_words, |words| vec![words]);
    let head = Head { keys: Vec::new(), options: &options, ..*head };
    let preview = super::preview(&head, &pattern, &Vocabulary::of([].into_iter(), &options));
    let column = |role| pattern.position(Field::Role(role)).unwrap_or(usize::MAX);
    let [event, function, thread] =
        [ColumnRole::Event, ColumnRole::Function, ColumnRole::Thread].map(column);
    let vocabulary = Vocabulary::of(preview.column(event), &options);
    let events = preview.rows().filter_map(|row| {
        let is_end = vocabulary.kind_of(row.cell(event))? == Kind::End;
        Some((is_end, row.cell(function), row.cell(thread)))
    });
    Some(4 * nesting(events) - preview.rows().count() as i64)
}
