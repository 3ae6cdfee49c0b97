//! The fields of one event, and the plain way to find them.

use std::ops::Range;

use super::oddities;
use crate::DeviceRole;
use crate::scan::json::{self, Flaw, Scanner};
use selftime_core::base::filters::MOST_ARGUMENTS;
use selftime_core::collect::Arguments;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Phase,
    Name,
    Category,
    Pid,
    Tid,
    Start,
    Duration,
    ThreadStart,
    ThreadDuration,
    Id,
    LocalId,
    /// `args.name`, which metadata has.
    GivenName,
    /// `args.labels`, which a process's metadata has.
    Labels,
    /// An argument that joins a device's work to its launch.
    Correlation,
    /// An argument that gives a summary away.
    SummaryArgument,
    /// An argument that names a stream, unless grouping asks for it too and so has its place.
    Stream,
    /// The first of [`MOST_ARGUMENTS`] places.
    Argument,
}

const FIELD_COUNT: usize = Field::Argument as usize + MOST_ARGUMENTS;

/// A time that is yet to be read from its token.
pub(super) const UNREAD: i64 = i64::MIN;

#[derive(Clone, Debug)]
pub(super) struct Fields {
    /// Where each field's token starts and ends, quotes included. Absent and `null` are empty.
    pub tokens: [[u32; 2]; FIELD_COUNT],
    /// In nanoseconds, where the fast path has read them on its way.
    pub start: i64,
    pub duration: i64,
    /// No layout can stand for it: it gives a key twice.
    pub is_irregular: bool,
}

impl Default for Fields {
    fn default() -> Self {
        Self { tokens: [[0; 2]; FIELD_COUNT], start: UNREAD, duration: UNREAD, is_irregular: false }
    }
}

impl Fields {
    #[inline(always)]
    pub fn has(&self, field: Field) -> bool {
        self.tokens[field as usize][1] != 0
    }

    #[inline(always)]
    pub fn token<'a>(&self, text: &'a [u8], field: usize) -> &'a [u8] {
        text.get(self.range(field)).unwrap_or_default()
    }

    #[inline(always)]
    pub fn range(&self, field: usize) -> Range<usize> {
        let [start, end] = self.tokens[field];
        start as usize..end as usize
    }
}

/// The fields and the length of the value that `text` starts with; no fields if it is no object.
pub(super) fn parse_event(
    text: &[u8],
    arguments: &[&str],
) -> Result<(Option<Fields>, usize), Flaw> {
    let (mut scanner, mut fields) = (Scanner::new(text), Fields::default());
    let is_object = for_each_member(&mut scanner, |scanner, key| {
        fields.take_member(text, scanner, key, arguments)
    })?;
    Ok((is_object.then_some(fields), scanner.at))
}

/// The keys and values under `args` in the text of a whole event.
pub(super) fn arguments_of(event: &[u8]) -> Arguments {
    let mut arguments = Vec::new();
    json::members(json::pick(event, ["args"])[0], |key, value| {
        let value = if value == b"null" { "null".into() } else { json::text(value) };
        arguments.push((String::from_utf8_lossy(key).into_owned(), value.into_owned()));
    });
    arguments
}

/// Steps over a value, and says whether it is an object. `member` must step over each of its values.
fn for_each_member(
    scanner: &mut Scanner<'_>,
    mut member: impl FnMut(&mut Scanner<'_>, &str) -> Result<(), Flaw>,
) -> Result<bool, Flaw> {
    if scanner.peek()? != b'{' {
        return scanner.value().map(|_| false);
    }
    scanner.object(|scanner, key| member(scanner, str::from_utf8(key).unwrap_or_default()))?;
    Ok(true)
}

impl Fields {
    fn take_member(
        &mut self,
        text: &[u8],
        scanner: &mut Scanner<'_>,
        key: &str,
        arguments: &[&str],
    ) -> Result<(), Flaw> {
        match key {
            "args" => for_each_member(scanner, |scanner, key| {
                let value = scanner.value()?;
                let wanted = arguments.iter().enumerate().filter(|(_, wanted)| **wanted == key);
                let wanted = wanted.map(|(index, _)| Field::Argument as usize + index);
                let own = match key {
                    "name" => Some(Field::GivenName),
                    "labels" => Some(Field::Labels),
                    DeviceRole::ID_ARGUMENT => Some(Field::Correlation),
                    _ => oddities::argument_field(key),
                };
                // The fast path puts a value in one place only.
                let own = own.filter(|&own| own != Field::Stream || !arguments.contains(&key));
                let own = own.map(|field| field as usize);
                wanted.chain(own).for_each(|field| self.set(field, text, value.clone()));
                Ok(())
            })
            .map(drop),
            "id2" => for_each_member(scanner, |scanner, scope| {
                let field = if scope == "local" { Field::LocalId } else { Field::Id };
                scanner.value().map(|value| self.set(field as usize, text, value))
            })
            .map(drop),
            _ => {
                let value = scanner.value()?;
                if let Some(field) = field_named(key) {
                    self.set(field as usize, text, value);
                }
                Ok(())
            }
        }
    }

    /// Of two values for one field, the last counts.
    fn set(&mut self, field: usize, text: &[u8], value: Range<usize>) {
        self.is_irregular |= self.tokens[field][1] != 0;
        let is_null = &text[value.clone()] == b"null";
        self.tokens[field] = if is_null { [0; 2] } else { [value.start as u32, value.end as u32] };
    }
}

fn field_named(key: &str) -> Option<Field> {
    Some(match key {
        "ph" => Field::Phase,
        "name" => Field::Name,
        "cat" => Field::Category,
        "pid" => Field::Pid,
        "tid" => Field::Tid,
        "ts" => Field::Start,
        "dur" => Field::Duration,
        "tts" => Field::ThreadStart,
        "tdur" => Field::ThreadDuration,
        "id" => Field::Id,
        _ => return None,
    })
}
