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
        while let Some((at, c)) = rest.char_indices().find(|&(_, c)| needs_escape(c)) {
            write!(out, "{}\\u{:04x}", &rest[..at], u32::from(c))?;
            rest = &rest[at + c.len_utf8()..];
        }
        out.write_all(rest.as_bytes())
    }
}

pub fn write_json(out: &mut dyn Write, value: &impl Serialize, is_in_page: bool) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Inert { is_in_page }))?)
}
