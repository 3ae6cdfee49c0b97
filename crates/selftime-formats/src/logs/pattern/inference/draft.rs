//! Patterns that one line suggests. Whether they fit the other lines is for the trial.

use super::looks;
use super::tokens::Tokens;
use crate::logs::pattern::names::{is_among, is_level};
use crate::logs::table::quantity_length;
use selftime_core::base::text::is_active;

/// Ways to say who has started, ended or taken how long. Of two that fit, the earlier is right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// `outer{id=1}:inner: app: enter`
    Span,
    /// `event=enter function=load`
    Keyed,
    /// `ENTER load config`
    NameAfter,
    /// `load config started`, `load config took 3 ms`
    NameBefore,
    /// `ENTER load 17`, where the words after the first differ between a start and its end.
    FirstWord,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Piece {
    /// A part of the pattern as it is.
    Fixed(String),
    /// A field whose role the other lines must show.
    Open { is_enclosed: bool, is_padded: bool },
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Draft {
    pub form: Form,
    pub pieces: Vec<Piece>,
    /// The unit that the key of a time names.
    pub exponent: Option<u32>,
}

/// What to write for some tokens.
struct Part {
    first: usize,
    last: usize,
    field: String,
}

fn part(index: usize, field: &str) -> Part {
    Part { first: index, last: index, field: field.to_owned() }
}

fn literal(text: &str) -> String {
    let mut text = text.replace('{', "{{").replace('}', "}}").replace('\t', " ");
    // Blanks that pad a piece in its brackets come and go.
    while let Some(padding) = ["  ", "[ ", " ]", "( "].into_iter().find(|it| text.contains(it)) {
        text = text.replace(padding, if padding == "  " { " " } else { padding.trim() });
    }
    text.replace(|it| is_active(it) || it == '\u{FFFD}', "{*}")
}

const QUOTES: [char; 3] = ['"', '\'', '`'];
const NAME: &str = "{function}{details}";

/// Such a word before a name is no part of it.
fn is_filler(word: &str) -> bool {
    is_among(word.as_bytes(), "function method func fn")
}

impl Tokens {
    fn level(&self) -> Option<usize> {
        // logcat's have one letter.
        let is_it = |word: &str| is_level(word.as_bytes()) || ["V", "D", "I", "W"].contains(&word);
        self.indices().find(|&it| self.key(it).is_none() && is_it(self.get(it)))
    }

    /// Of several dates before the message, the last is the logger's own.
    fn stamp(&self, message: usize) -> Option<usize> {
        let dates = || self.indices().filter(|&it| self.tokens[it].is_date);
        let keyed =
            || self.find_key(looks::is_time_key).filter(|&it| looks::has_digit(self.get(it)));
        dates().rfind(|&it| it < message).or_else(|| dates().next()).or_else(keyed)
    }

    /// Whether it may be a word of a name, rather than a field before the message.
    fn is_plain(&self, index: usize) -> bool {
        let (token, word) = (&self.tokens[index], self.get(index));
        !(token.key.is_some() || token.is_date || token.is_day || token.is_enclosed)
            && self.level() != Some(index)
            && looks::separator(word).is_none()
            && !word.starts_with('<')
    }

    /// The name that ends before the token `next`.
    fn name_before(&self, next: usize) -> Option<Part> {
        let is_detail = |&it: &usize| self.key(it).is_some() || self.gap(it + 1).starts_with(')');
        let last = (0..next).rfind(|it| !is_detail(it))?;
        let is_quoted = self.gap(last + 1).starts_with(QUOTES);
        let may_lead = |index: usize| {
            let word = self.get(index);
            let is_field = looks::is_logger(word) || is_filler(word);
            let is_count = looks::is_number(word)
                && !(index > 0
                    && self.is_plain(index - 1)
                    && self.gap(index) == " "
                    && !looks::is_number(self.get(index - 1)));
            self.is_plain(index) && !is_field && !is_count
        };
        let goes_on =
            |&it: &usize| it > 0 && self.gap(it) == " " && (is_quoted || may_lead(it - 1));
        let first = (0..=last).rfind(|it| !goes_on(it))?;
        let has_details = last + 1 < next || self.gap(next).contains(')');
        let field = if is_quoted || has_details { NAME } else { "{function}" };
        let is_name = self.is_plain(last)
            || (self.tokens[last].is_enclosed
                && self.level() != Some(last)
                && !self.tokens[last].is_date
                && looks::separator(self.get(last)).is_none());
        is_name.then(|| Part { first, last: next - 1, field: field.to_owned() })
    }

    /// The name that follows the token `previous`, and any filler between them.
    fn name_after(&self, previous: usize, field: &str) -> Option<Vec<Part>> {
        let is_word =
            |it: usize| self.tokens.get(it).is_some_and(|it| it.key.is_none() && !it.is_date);
        let has_filler = is_filler(self.get(previous + 1)) && is_word(previous + 2);
        let name = Some(previous + 1 + usize::from(has_filler)).filter(|&it| is_word(it))?;
        let filler = has_filler.then(|| part(previous + 1, self.get(previous + 1)));
        let field = if self.tokens[name].is_enclosed { "{function}]" } else { field };
        Some(filler.into_iter().chain([part(name, field)]).collect())
    }

    fn keyed_name(&self) -> Option<Part> {
        let index = looks::FUNCTION_KEYS.iter().find_map(|it| self.find_key(|key| key == *it))?;
        Some(part(index, NAME))
    }

    /// The pattern that has these `parts`. With `is_loose`, anything may stand before the first.
    fn draft(&self, form: Form, mut parts: Vec<Part>, is_loose: bool) -> Option<Draft> {
        const MOST_FIELDS_AFTER: usize = 3;
        let message = parts.iter().map(|it| it.first).min()?;
        let mut last = parts.iter().map(|it| it.last).max()?;
        let is_free = |index: &usize| !parts.iter().any(|it| (it.first..=it.last).contains(index));
        match self.stamp(message).filter(is_free) {
            Some(stamp) => {
                last = last.max(stamp);
                parts.push(part(stamp, "{time}"));
            }
            None if (0..message)
                .any(|it| self.get(it).starts_with(|it: char| it.is_ascii_digit())) => {}
            // The time is one of the numbers that follow.
            None => last = (last + MOST_FIELDS_AFTER).min(self.tokens.len() - 1),
        }
        let keys = parts.iter().filter(|it| it.field == "{time}" || it.field == "{duration}");
        let exponent = keys.filter_map(|it| looks::unit_in_key(self.key(it.first)?)).next();

        let (mut pieces, mut index, mut is_skipping) = (Vec::new(), 0, false);
        let fixed = |text: &str| Piece::Fixed(text.to_owned());
        while index <= last {
            let (token, own) = (&self.tokens[index], parts.iter().find(|it| it.first == index));
            let (key, mut gap) = (self.key(index), self.gap(index));
            // What lies among keys may come and go.
            if (key.is_some() && index > 0)
                || (is_loose && index == message)
                || (own.is_none() && (key.is_some() || token.is_date))
            {
                if !is_skipping && index > 0 {
                    let before = &gap[..gap.find(char::is_alphanumeric).unwrap_or(gap.len())];
                    pieces.extend([
                        Piece::Fixed(literal(before.trim_end_matches(QUOTES).trim_end())),
                        fixed(if before.ends_with(' ') { " {*}" } else { "{*}" }),
                    ]);
                }
                is_skipping = true;
                if own.is_none() {
                    index += 1;
                    continue;
                }
            }
            if std::mem::take(&mut is_skipping) {
                gap = gap.trim_start_matches(QUOTES);
                gap = if pieces.is_empty() { gap.trim_start_matches([' ', ']', ')']) } else { gap };
            }
            // A name sheds its own quotes, which some writers set only where they must.
            if own.is_some_and(|it| it.field == NAME) {
                gap = gap.strip_suffix(QUOTES).filter(|it| !it.ends_with("msg=")).unwrap_or(gap);
            }
            pieces.push(Piece::Fixed(literal(gap)));
            pieces.push(match own {
                Some(own) => fixed(&own.field),
                None if token.is_day => fixed("{word}"),
                None if self.level() == Some(index) => fixed("{level}"),
                None if is_filler(self.get(index)) => fixed(self.get(index)),
                None => {
                    let is_padded = self.get(index).contains(' ');
                    Piece::Open {
                        is_enclosed: token.is_enclosed,
                        is_padded: is_padded && !token.is_enclosed,
                    }
                }
            });
            index = own.map_or(index, |it| it.last) + 1;
            is_skipping = own.is_some_and(|it| it.field == NAME);
        }
        if matches!(pieces.last(), Some(Piece::Open { .. })) {
            pieces.push(fixed(if self.tokens[last].is_enclosed { "]" } else { "" }));
        }
        Some(Draft { form, pieces, exponent })
    }

    /// The drafts for a line of `tracing-subscriber` that ends in `message`.
    fn span_drafts(&self, message: &str) -> Vec<Draft> {
        let threads = ["", "{thread} "].into_iter();
        let patterns = threads.flat_map(|thread| {
            ["{*}: ", " "]
                .map(|target| format!("{{time}} {{level}} {thread}{{span}}:{target}{message}"))
        });
        let is_tracing =
            self.tokens.first().is_some_and(|it| it.is_date) && self.level() == Some(1);
        let draft =
            |text| Draft { form: Form::Span, pieces: vec![Piece::Fixed(text)], exponent: None };
        patterns.filter(|_| is_tracing).map(draft).collect()
    }

    /// For a line whose token `event` is a start's or an end's word.
    pub fn event_drafts(&self, event: usize) -> Vec<Draft> {
        let with_event = |form, names: Option<Vec<Part>>, is_loose| {
            let mut parts = names?;
            parts.push(part(event, "{event}"));
            self.draft(form, parts, is_loose)
        };
        let has_stamp =
            self.stamp(event).is_some() || (0..event).any(|it| looks::is_number(self.get(it)));
        let name = if has_stamp { NAME } else { "{function}" };
        let before_number = event
            .checked_sub(2)
            .filter(|&it| self.is_plain(it) && looks::is_number(self.get(it + 1)));
        let before_number = before_number.map(|it| vec![part(it, "{function}")]);
        let drafts = [
            with_event(Form::Keyed, self.keyed_name().map(|it| vec![it]), false),
            with_event(Form::NameAfter, self.name_after(event, name), false),
            with_event(Form::NameAfter, self.name_after(event, name).filter(|_| event > 1), true),
            with_event(
                Form::NameBefore,
                self.name_before(event)
                    .filter(|_| looks::may_follow_name(self.get(event)))
                    .map(|it| vec![it]),
                false,
            ),
            with_event(Form::NameBefore, before_number, false),
            with_event(Form::FirstWord, self.name_after(event, "{function}{*}"), false),
        ];
        let is_span = self.text.ends_with(": enter") || self.text.ends_with(": exit");
        let spans = if is_span { self.span_drafts("{event}") } else { Vec::new() };
        spans.into_iter().chain(drafts.into_iter().flatten()).collect()
    }

    /// The token that says how long a call took.
    pub fn duration(&self) -> Option<usize> {
        self.indices().find(|&index| {
            let (word, cue) = (self.get(index), self.get(index.wrapping_sub(1)).as_bytes());
            let has_unit = quantity_length(word.as_bytes()).is_some();
            match self.key(index) {
                Some(key) => {
                    (has_unit || looks::is_number(word))
                        && (looks::is_duration_key(key) || key == "time.busy")
                }
                None if has_unit => is_among(cue, "took in after elapsed duration cost"),
                None => (looks::is_number(word) || self.tokens[index].is_date) && cue == b"took",
            }
        })
    }

    /// For a line that may be a whole call.
    pub fn call_drafts(&self) -> Vec<Draft> {
        const VERBS: &str = "finished completed done executed ran ended returned succeeded";
        let Some(duration) = self.duration() else { return Vec::new() };
        if self.key(duration) == Some("time.busy") {
            return self.span_drafts("close time.busy={duration}");
        }
        let is_verb =
            |it: usize| self.key(it).is_none() && is_among(self.get(it).as_bytes(), VERBS);
        let with_duration = |form, parts: Option<Vec<Part>>| {
            let mut parts = parts?;
            parts.push(part(duration, "{duration}"));
            self.draft(form, parts, false)
        };
        let keyed = with_duration(Form::Keyed, self.keyed_name().map(|it| vec![it]));
        // The words between the name and the duration: `took`, `finished in`, or none before a key.
        let cue = duration - usize::from(self.key(duration).is_none());
        let cue =
            (0..cue).rfind(|&it| self.key(it).is_none()).filter(|&it| is_verb(it)).unwrap_or(cue);
        let words = (cue..duration).filter(|&it| self.key(it).is_none());
        let mut parts: Vec<_> = words.map(|it| part(it, &literal(self.get(it)))).collect();
        let spoken = self.name_before(cue).and_then(|mut name| {
            let has_verb = is_verb(name.first) && name.first < name.last;
            if has_verb {
                parts.push(part(name.first, self.get(name.first)));
                name.first += 1;
            }
            // `retry in 5 s` is no call.
            let is_past = has_verb || !is_among(self.get(cue).as_bytes(), "in after");
            parts.push(name);
            with_duration(Form::NameBefore, Some(parts).filter(|_| is_past))
        });
        keyed.into_iter().chain(spoken).collect()
    }
}
