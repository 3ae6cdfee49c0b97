//! Passes over the lines before a log's first event, however many they are.

use super::cursor::{Line, whole_lines};
use selftime_core::base::error::Result;
use selftime_core::input::Source;

/// So many bytes from the first event on show how a log is written.
const SHOWN: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Opening {
    pub lines: u64,
    /// The lines that are not blank.
    pub skipped: u64,
}

impl Opening {
    /// Consumes `source` up to the first line that `is_first`, which gets each line with its number in
    /// the file. `None` if there is no such line.
    pub fn skip(
        source: &mut Source<'_>,
        mut is_first: impl FnMut(Line<'_>) -> bool,
    ) -> Result<Option<Self>> {
        let mut opening = Self::default();
        loop {
            source.peek(SHOWN)?;
            let is_all = source.is_exhausted();
            let mut lines = whole_lines(source.buffered(), is_all);
            while let Some(line) = lines.next_line() {
                if is_first(Line { number: opening.lines + 1, ..line }) {
                    source.consume(line.start);
                    return Ok(Some(opening));
                }
                opening.lines += 1;
                opening.skipped += u64::from(!line.is_blank());
            }
            match lines.offset() {
                _ if is_all => return Ok(None),
                0 => drop(source.peek_further()?),
                taken => source.consume(taken),
            }
        }
    }

    /// Shows `visit` the first lines of `source`, and always one, without consuming them.
    pub fn preview(source: &mut Source<'_>, mut visit: impl FnMut(Line<'_>)) -> Result<()> {
        source.peek(SHOWN + 2)?;
        let mut lines = whole_lines(source.buffered(), source.is_exhausted());
        while let Some(line) = lines.next_line().filter(|it| it.number == 1 || it.end < SHOWN) {
            visit(line);
        }
        Ok(())
    }
}
