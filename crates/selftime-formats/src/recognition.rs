//! Finds out which of the formats an input has.

use std::io::Read;

use crate::logs::csv;
use crate::logs::pattern;
use crate::scan::json;
use crate::{FORMATS, Format, Head, Likeness, foreign};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::options::Options;
use selftime_core::input::{self, Source};

/// The format, and the input as that reads it.
///
/// `is_named`: the user has pointed at this very input, and not at a directory around it.
pub fn recognise<'a>(
    mut source: Source<'a>,
    options: &Options,
    is_named: bool,
) -> Result<(&'static Format, Source<'a>)> {
    source.peek(Head::SIZE)?;
    let was_cut = source.was_cut();
    let raw = Head::of(&mut source, options)?;
    let mut text = Vec::new();
    input::as_text(raw.bytes).read_to_end(&mut text).map_err(input::read_error)?;
    let needs_decoding = text != raw.bytes;
    let keys = if needs_decoding { json::leading_keys(&text) } else { raw.keys.clone() };
    let is_wanted = is_named || options.format.is_some() || !options.column_names.is_empty();
    let head = Head { bytes: &text, keys, is_wanted, ..raw };
    let likeness = |format: &Format| (format.resembles)(if format.is_text { &head } else { &raw });
    let named = || FORMATS.iter().filter(|format| options.format.as_deref() == Some(format.name));
    // Of several encodings, the last is the one for whatever resembles none.
    let chosen = named().find(|format| likeness(format) != Likeness::None).or(named().next_back());
    let is_settled = chosen.is_some_and(|format| is_named || likeness(format) == Likeness::Clear);
    let is_settled = is_settled || pattern::is_in(&head);
    if !is_settled && let Some(refusal) = foreign::by_signature(&head) {
        return Err(refusal);
    }
    let resembling = |wanted| FORMATS.iter().find(|format| likeness(format) == wanted);
    let found = match chosen {
        // A directory holds other files too, whatever the format of its traces.
        Some(format) => {
            Some(format).filter(|format| is_named || likeness(format) != Likeness::None)
        }
        None => {
            resembling(Likeness::Clear).or_else(|| resembling(Likeness::Faint).filter(|_| is_named))
        }
    };
    let may_be_banner = is_named
        && chosen.is_none()
        && !head.is_all
        && found.is_none_or(|format| likeness(format) == Likeness::Faint);
    let found = found.ok_or_else(|| match was_cut {
        true => Error::malformed("the compressed data is cut off before the first event")
            .cut_off(true)
            .with_fix("copy the file again"),
        false => pattern::with_proposal(foreign::unknown(&head), &head),
    });
    let is_late_table = may_be_banner && csv::is_below_banner(&mut source, options)?;
    let format = match FORMATS.iter().find(|format| format.name == "csv") {
        Some(table) if is_late_table => table,
        _ => found?,
    };
    // Text that is UTF-8 already stays a file, which many threads can read at once.
    Ok((format, if format.is_text && needs_decoding { source.into_text() } else { source }))
}
