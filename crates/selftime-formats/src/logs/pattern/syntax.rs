//! A pattern as the user writes it: `{time} [{thread}] INFO {event} {function}`.

use super::text::Text;
use crate::logs::table::{Layout, Shape, TimeColumn, TrackColumns};
use selftime_core::base::error::quoted;
use selftime_core::base::options::ColumnRole::{
    self, Duration, End, Event, Function, Start, Thread, Time,
};
use selftime_core::base::time::unit_exponent;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Role(ColumnRole),
    Process,
    Skip,
}

impl Field {
    pub fn is_time(self) -> bool {
        matches!(self, Self::Role(Time | Start | End | Duration))
    }
}

#[derive(Clone)]
pub(super) struct Step {
    pub field: Field,
    pub name: String,
    /// The text up to the next field.
    pub then: Text,
}

/// A line's cells are those of the steps.
#[derive(Clone)]
pub struct Pattern {
    /// The text before the first field.
    pub(super) lead: Text,
    pub(super) steps: Vec<Step>,
}

/// The name in the `{name}` that `text` starts with.
pub(super) fn field_name(text: &str) -> Option<&str> {
    let (name, _) = text.strip_prefix('{')?.split_once('}')?;
    let is_word = !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    (is_word || name == "*").then_some(name)
}

impl Pattern {
    /// The error completes a sentence that starts with the setting's name.
    pub fn parse(source: &str) -> Result<Self, String> {
        let pattern = Self::parse_part(source)?;
        for (index, step) in pattern.steps.iter().enumerate() {
            let later = &pattern.steps[index + 1..];
            if step.field != Field::Skip && later.iter().any(|it| it.field == step.field) {
                return Err(format!("has {} twice; {{*}} skips text", step.name));
            }
            if let Some(next) = later.first()
                && step.then.is_empty()
                && step.field != Field::Skip
                && (step.field, next.field) != (Field::Role(Function), Field::Skip)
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
        while let Some(next) = source.chars().next() {
            let mut length = next.len_utf8();
            if let Some(name) = field_name(source) {
                length = name.len() + "{}".len();
                fields.push((field(name)?, source[..length].to_owned()));
                texts.push(Text::new(&std::mem::take(&mut text)));
            } else {
                length += usize::from(source.starts_with("{{") || source.starts_with("}}"));
                text.push(next);
            }
            source = &source[length..];
        }
        texts.push(Text::new(&text));
        let lead = texts.remove(0);
        let steps = fields.into_iter().zip(texts);
        let steps = steps.map(|((field, name), then)| Step { field, name, then }).collect();
        Ok(Self { lead, steps })
    }

    pub(super) fn position(&self, field: Field) -> Option<usize> {
        self.steps.iter().position(|step| step.field == field)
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
            (None, [_, Some(start), _, Some(duration)]) => {
                Shape::CallsWithDuration { start, duration }
            }
            (None, [_, _, Some(end), Some(duration)]) => Shape::CallsUntil { end, duration },
            (None, [Some(_), _, _, Some(_)]) => {
                return Err("must say whether its {time} is the call's {start} or its {end}".into());
            }
            _ => return Err(NEEDED.into()),
        };
        Ok(Layout {
            names: self.steps.iter().map(|step| step.name.clone()).collect(),
            shape,
            function: find(Function).ok_or(NEEDED)?,
            track: TrackColumns {
                process: self.position(Field::Process),
                thread: find(Thread),
                ..TrackColumns::default()
            },
            is_log: true,
        })
    }
}

const NEEDED: &str =
    "needs {function}, and either {time} and {event}, or two of {start}, {end} and {duration}";

fn field(name: &str) -> Result<Field, String> {
    match name {
        "*" => Ok(Field::Skip),
        _ if name.eq_ignore_ascii_case("process") => Ok(Field::Process),
        _ => name.parse().map(Field::Role).map_err(|_| {
            let fields = "time, event, function, thread, process, start, end and duration";
            format!("has no field {}; there are {fields}, and {{*}} skips text", quoted(name))
        }),
    }
}
