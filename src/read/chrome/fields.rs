//! The fields of one event, and the plain way to find them: a real JSON parser.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{Deserializer as _, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::base::filters::MOST_ARGUMENTS;
use crate::read::json::{self, Parsed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Phase,
    Name,
    Category,
    Pid,
    Tid,
    Start,
    Duration,
    ThreadDuration,
    Id,
    LocalId,
    /// `args.name`, which metadata has.
    GivenName,
    /// `args["avg ms"]`, which gives clang's summaries away.
    Average,
    /// The first of [`MOST_ARGUMENTS`] places.
    Argument,
}

/// Where the fast path puts a value that is no field, which is quicker than asking whether it is.
pub(super) const NO_FIELD: usize = Field::Argument as usize + MOST_ARGUMENTS;
pub(super) const FIELD_COUNT: usize = NO_FIELD + 1;

/// A time that is yet to be read from its token.
pub(super) const UNREAD: i64 = i64::MIN;

#[derive(Clone, Debug)]
pub(super) struct Fields {
    /// Where each field's token starts and ends, quotes included. Absent and `null` are empty.
    pub tokens: [[u32; 2]; FIELD_COUNT],
    /// In nanoseconds, where the fast path has read them on its way.
    pub start: i64,
    pub duration: i64,
    /// A key is given twice; the last one counts.
    pub has_repeats: bool,
}

impl Default for Fields {
    fn default() -> Self {
        Self { tokens: [[0; 2]; FIELD_COUNT], start: UNREAD, duration: UNREAD, has_repeats: false }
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

    #[inline(always)]
    pub fn length(&self, field: Field) -> usize {
        let [start, end] = self.tokens[field as usize];
        end.wrapping_sub(start) as usize
    }
}

/// Reads the value that `text` starts with. It is `None` if it is valid JSON but no object.
pub(super) fn parse_event(text: &[u8], arguments: &[&str]) -> Parsed<Option<Fields>> {
    let length = match json::parse::<IgnoredAny>(text) {
        Parsed::Whole(_, length) => length,
        Parsed::Incomplete => return Parsed::Incomplete,
        Parsed::Invalid(offset) => return Parsed::Invalid(offset),
    };
    let event = with_valid_utf8(&text[..length]);
    let mut fields = Fields::default();
    let mut set = |field: usize, value: &str| {
        let start = (value.as_ptr().addr() - event.as_ptr().addr()) as u32;
        fields.has_repeats |= fields.tokens[field][1] != 0;
        fields.tokens[field] =
            if value == "null" { [0; 2] } else { [start, start + value.len() as u32] };
    };
    let is_object = for_each_member(&event, |key, value| match key {
        "args" => drop(for_each_member(value, |key, value| {
            for (index, _) in arguments.iter().enumerate().filter(|(_, wanted)| **wanted == key) {
                set(Field::Argument as usize + index, value);
            }
            match key {
                "name" => set(Field::GivenName as usize, value),
                "avg ms" => set(Field::Average as usize, value),
                _ => {}
            }
        })),
        "id2" => drop(for_each_member(value, |scope, value| {
            set(if scope == "local" { Field::LocalId } else { Field::Id } as usize, value);
        })),
        _ => field_named(key).into_iter().for_each(|field| set(field as usize, value)),
    });
    Parsed::Whole(is_object.then_some(fields), length)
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
        "tdur" => Field::ThreadDuration,
        "id" => Field::Id,
        _ => return None,
    })
}

/// A bad byte in an argument should not cost the event. Every offset stays as it is.
fn with_valid_utf8(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let chunks = bytes.utf8_chunks();
        chunks.map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len())).collect()
    })
}

/// Calls `visit` with each key and the text of its value; false if `text` is no object.
fn for_each_member<'a>(text: &'a str, visit: impl FnMut(&str, &'a str)) -> bool {
    struct Members<F>(F);

    impl<'a, F: FnMut(&str, &'a str)> Visitor<'a> for Members<F> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<(), M::Error> {
            while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
                self.0(&json::text(key.get().as_bytes()).unwrap_or_default(), value.get());
            }
            Ok(())
        }
    }
    text.starts_with('{')
        && serde_json::Deserializer::from_str(text).deserialize_map(Members(visit)).is_ok()
}
