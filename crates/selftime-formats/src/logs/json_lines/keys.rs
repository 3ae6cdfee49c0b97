//! Picks values out of a line's object. A value in an inner object has a path such as `span.name`.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::scan::json;

/// Nobody maps a key that lies deeper.
pub(super) const DEEPEST: usize = 8;

pub(super) trait Picker {
    /// Whether any wanted path goes on from this one, which ends in a point.
    fn enters(&self, path: &str) -> bool;

    /// Gets each value that is not entered, as JSON.
    fn take(&mut self, path: &str, value: &str);
}

struct Members<'a, P> {
    path: &'a mut String,
    picker: &'a mut P,
    depth: usize,
}

impl<'de, P: Picker> Visitor<'de> for Members<'_, P> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let length = self.path.len();
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            self.path.truncate(length);
            self.path.push_str(&text(key.get()));
            if !value.get().starts_with('{') {
                self.picker.take(self.path, value.get());
                continue;
            }
            self.path.push('.');
            if self.depth < DEEPEST && self.picker.enters(self.path) {
                let inner = Members { path: self.path, picker: self.picker, depth: self.depth + 1 };
                inner.read(value.get());
            }
        }
        Ok(())
    }
}

impl<P: Picker> Members<'_, P> {
    fn read(self, object: &str) -> bool {
        let mut reader = serde_json::Deserializer::from_str(object);
        reader.deserialize_map(self).is_ok() && reader.end().is_ok()
    }
}

/// False if `line` is no JSON object. `path` is room to work in.
pub(super) fn pick(line: &[u8], path: &mut String, picker: &mut impl Picker) -> bool {
    path.clear();
    str::from_utf8(line).is_ok_and(|line| Members { path, picker, depth: 0 }.read(line))
}

/// What a value says, as the cell of a table.
pub(super) fn text(value: &str) -> Cow<'_, str> {
    match value.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
        Some(plain) if !plain.contains('\\') => plain.into(),
        None if value == "null" => "".into(),
        _ => json::text(value.as_bytes()).unwrap_or_default(),
    }
}

/// The paths of all values, in the order in which they first come.
#[derive(Default)]
pub(super) struct Paths(pub Vec<String>);

impl Paths {
    pub fn add(&mut self, more: &Self) {
        more.0.iter().for_each(|path| self.take(path, ""));
    }
}

impl Picker for Paths {
    fn enters(&self, _: &str) -> bool {
        true
    }

    fn take(&mut self, path: &str, _: &str) {
        const MOST: usize = 200;
        if self.0.len() < MOST && !self.0.iter().any(|known| known == path) {
            self.0.push(path.to_owned());
        }
    }
}
