//! JSON in which names stay text, for the page and the command.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use selftime_core::base::text;

/// Escapes more than JSON needs: what a terminal obeys and, in a page, what ends a script.
struct Inert {
    is_in_page: bool,
}

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        mut rest: &str,
    ) -> io::Result<()> {
        let needs_escape =
            |c| text::is_active(c) || (self.is_in_page && matches!(c, '<' | '>' | '&'));
        // serde_json has dealt with ASCII's other control characters.
        let is_plain = !self.is_in_page && rest.is_ascii() && !rest.contains('\x7F');
        while !is_plain && let Some((at, c)) = rest.char_indices().find(|it| needs_escape(it.1)) {
            write!(out, "{}\\u{:04x}", &rest[..at], u32::from(c))?;
            rest = &rest[at + c.len_utf8()..];
        }
        out.write_all(rest.as_bytes())
    }
}

pub fn write_json(out: &mut dyn Write, value: &impl Serialize, is_in_page: bool) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Inert { is_in_page }))?)
}
