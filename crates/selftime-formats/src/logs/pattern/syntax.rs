//! A pattern as the user writes it: `{time} [{thread}] INFO {event} {function}`.

use super::text::{Text, has_digit};
use crate::logs::table::{Anchor, Layout, Shape, TimeColumn, TrackColumns};
use selftime_core::base::error::quoted;
use selftime_core::base::options::ColumnRole::{
    self, Duration, End, Event, Function, Start, Thread, Time,
};
use selftime_core::base::time::unit_exponent;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Role(ColumnRole),
    Process,
    Host,
    Request,
    /// The function, as the last of `tracing-subscriber`'s spans.
    Span,
    Level,
    Word,
    /// What follows a name.
    Details,
    Skip,
}

const FIELDS: [(&str, Field); 8] = [
    ("process", Field::Process),
    ("host", Field::Host),
    ("request", Field::Request),
    ("span", Field::Span),
    ("level", Field::Level),
    ("word", Field::Word),
    ("details", Field::Details),
    ("*", Field::Skip),
];

impl Field {
    pub fn is_time(self) -> bool {
        matches!(self, Self::Role(Time | Start | End | Duration))
    }

    pub fn parts_stacks(self) -> bool {
        matches!(self, Self::Role(Thread) | Self::Process | Self::Host | Self::Request)
    }

    pub fn is_any_text(self) -> bool {
        matches!(self, Self::Skip | Self::Details)
    }

    fn may_repeat(self) -> bool {
        matches!(self, Self::Skip | Self::Word | Self::Host)
    }
}

#[derive(Clone)]
pub(super) struct Element {
    pub field: Field,
    pub name: String,
    /// The text up to the next field.
    pub then: Text,
}

/// A line's cells are those of the steps, those of the keys, one for a date beside the time, one for
/// a key that the pattern lacks, and one for the prefix of a pod.
#[derive(Clone)]
pub struct Pattern {
    /// The text before the first field.
    pub(super) lead: Text,
    pub(super) steps: Vec<Element>,
    /// The fields that are the value of a `key=` anywhere in the line, as in `{thread:tid}`.
    pub(super) keys: Vec<(Field, String)>,
}

/// The name in the `{name}` that `text` starts with.
pub(super) fn field_name(text: &str) -> Option<&str> {
    let (name, _) = text.strip_prefix('{')?.split_once('}')?;
    let is_word = |word: &str, marks: &str| {
        !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || marks.contains(it))
    };
    let is_keyed = |(name, key)| field(name).is_ok_and(Field::parts_stacks) && is_word(key, "_.-");
    (is_word(name, "_") || name == "*" || name.split_once(':').is_some_and(is_keyed))
        .then_some(name)
}

impl Pattern {
    /// The error completes a sentence that starts with the setting's name.
    pub fn parse(source: &str) -> Result<Self, String> {
        let pattern = Self::parse_part(source)?;
        for (index, step) in pattern.steps.iter().enumerate() {
            let later = &pattern.steps[index + 1..];
            if !step.field.may_repeat() && later.iter().any(|it| it.field == step.field) {
                return Err(format!("has {} twice; {{*}} skips text", step.name));
            }
            if let Some(next) = later.first()
                && step.then.is_empty()
                && !step.field.is_any_text()
                && !(step.field == Field::Role(Function) && next.field.is_any_text())
                && ![step.field, next.field].contains(&Field::Role(Event))
            {
                return Err(format!("needs some text between {} and {}", step.name, next.name));
            }
        }
        pattern.layout()?;
        Ok(pattern)
    }

    /// It need not have the fields of an event or a call.
    pub(super) fn parse_part(mut source: &str) -> Result<Self, String> {
        let (mut fields, mut texts, mut text) = (Vec::new(), Vec::new(), String::new());
        let mut keys = Vec::new();
        while let Some(next) = source.chars().next() {
            let mut length = next.len_utf8();
            if let Some(name) = field_name(source) {
                length = name.len() + "{}".len();
                if let Some((name, key)) = name.split_once(':') {
                    keys.push((field(name)?, format!("{key}=")));
                } else {
                    fields.push((field(name)?, source[..length].to_owned()));
                    texts.push(Text::new(&std::mem::take(&mut text)));
                }
            } else {
                length += usize::from(source.starts_with("{{") || source.starts_with("}}"));
                text.push(next);
            }
            source = &source[length..];
        }
        texts.push(Text::new(&text));
        let lead = texts.remove(0);
        let steps = fields.into_iter().zip(texts);
        let steps = steps.map(|((field, name), then)| Element { field, name, then }).collect();
        Ok(Self { lead, steps, keys })
    }

    pub(super) fn position(&self, field: Field) -> Option<usize> {
        self.steps.iter().position(|step| step.field == field)
    }

    pub(super) fn function(&self) -> Option<usize> {
        self.position(Field::Role(Function)).or(self.position(Field::Span))
    }

    /// Whether it tells one digit from another.
    pub(super) fn spells_digits(&self) -> bool {
        self.steps.iter().map(|step| &step.then).chain([&self.lead]).any(Text::has_digit)
            || self.keys.iter().any(|(_, key)| has_digit(key))
    }

    /// The cells that hold this field.
    fn cells(&self, field: Field) -> Vec<usize> {
        let fields =
            self.steps.iter().map(|step| step.field).chain(self.keys.iter().map(|it| it.0));
        fields.enumerate().filter(|it| it.1 == field).map(|it| it.0).collect()
    }

    pub(super) fn layout(&self) -> Result<Layout, String> {
        let find = |role| self.position(Field::Role(role));
        let column = |role| {
            let exponent = |index: usize| unit_exponent(self.steps[index].then.first_word());
            find(role).map(|index| TimeColumn { index, exponent: exponent(index), is_count: false })
        };
        let shape = match (find(Event), [Time, Start, End, Duration].map(column)) {
            (Some(event), [Some(time), None, None, _]) => Shape::Events { time, event },
            (None, [_, Some(start), Some(end), _]) => Shape::CallsWithEnd { start, end },
            (None, [time, start, end, Some(duration)]) => {
                let anchor = start.map(|_| Anchor::Start).or(end.map(|_| Anchor::End));
                Shape::CallsWithDuration {
                    stamp: start.or(end).or(time).ok_or(NEEDED)?,
                    duration,
                    anchor,
                }
            }
            _ => return Err(NEEDED.into()),
        };
        let [threads, processes] = [Field::Role(Thread), Field::Process].map(|it| self.cells(it));
        let further = threads.iter().skip(1).chain(processes.iter().skip(1)).copied();
        let keys = self.keys.iter().map(|(_, key)| key.trim_end_matches('=').to_owned());
        let names = self.steps.iter().map(|step| step.name.clone()).chain(keys);
        Ok(Layout {
            names: names.chain([String::new()]).collect(),
            date: Some(self.steps.len() + self.keys.len()),
            shape,
            function: self.function().ok_or(NEEDED)?,
            track: TrackColumns {
                process: processes.first().copied(),
                thread: threads.first().copied(),
                others: further.chain(self.cells(Field::Host)).collect(),
                requests: self.cells(Field::Request),
                ..TrackColumns::default()
            },
            is_log: true,
        })
    }
}

const NEEDED: &str = "needs {function}, and {time} with {event} or {duration}, or two of {start}, {end} and {duration}";

fn field(name: &str) -> Result<Field, String> {
    let own = FIELDS.iter().find(|it| name.eq_ignore_ascii_case(it.0)).map(|it| it.1);
    own.or(name.parse().ok().map(Field::Role)).ok_or_else(|| {
        let fields = "time, event, function, start, end, duration, thread, request, process, host, \
            level, word, details and span";
        format!("has no field {}; there are {fields}, and {{*}} skips text", quoted(name))
    })
}
