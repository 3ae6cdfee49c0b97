//! Finds out which of the formats an input has.

use std::io::Read;

use crate::logs::pattern::Guess;
use crate::logs::wrapping::Wrapping;
use crate::logs::{csv, json_lines, pattern};
use crate::scan::json;
use crate::{Context, FORMATS, Format, Head, Likeness, foreign};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::options::Options;
use selftime_core::collect::Collector;
use selftime_core::input::{self, Source};

/// The format of an input, and what finding it has shown.
pub struct Recognised {
    pub format: &'static Format,
    guess: Option<Guess>,
}

impl Recognised {
    pub fn read<'a>(self, source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
        match self.guess {
            Some(guess) => pattern::read_as_guessed(guess, source, context.options),
            None => (self.format.read)(source, context),
        }
    }
}

/// The format, and the input as that reads it.
///
/// `is_named`: the user has pointed at this very input, and not at a directory around it.
pub fn recognise<'a>(
    source: Source<'a>,
    options: &Options,
    is_named: bool,
) -> Result<(Recognised, Source<'a>)> {
    recognise_within(source, options, is_named, true)
}

/// What the input is wrapped in, if that holds a log.
fn wrapping(head: &Head<'_>) -> Option<Wrapping> {
    let wrapping =
        Wrapping::of(head).filter(|_| head.is_wanted || head.options.pattern.is_some())?;
    if wrapping != Wrapping::Array {
        return Some(wrapping);
    }
    // Chrome's reader would take any array.
    let mut rivals =
        FORMATS.iter().filter(|it| it.is_text && !it.takes_clock && it.name != "chrome");
    let mut lines = Vec::new();
    wrapping.take_off(Source::plain(head.bytes, 0)).read_to_end(&mut lines).ok()?;
    let has_rows = json_lines::has_rows(&Head { bytes: &lines, keys: Vec::new(), ..*head });
    (has_rows && rivals.all(|it| (it.resembles)(head) != Likeness::Clear)).then_some(wrapping)
}

fn recognise_within<'a>(
    mut source: Source<'a>,
    options: &Options,
    is_named: bool,
    may_be_wrapped: bool,
) -> Result<(Recognised, Source<'a>)> {
    source.peek(Head::SIZE)?;
    let was_cut = source.was_cut();
    let raw = Head::of(&mut source, options)?;
    let mut text = Vec::new();
    input::as_text(raw.bytes).read_to_end(&mut text).map_err(input::read_error)?;
    let needs_decoding = text != raw.bytes;
    let keys = if needs_decoding { json::leading_keys(&text) } else { raw.keys.clone() };
    let is_wanted = is_named || options.format.is_some() || !options.column_names.is_empty();
    let head = Head { bytes: &text, keys, is_wanted, ..raw };
    if may_be_wrapped && let Some(wrapping) = wrapping(&head) {
        return recognise_within(wrapping.take_off(source.into_text()), options, is_named, false);
    }
    let likeness = |format: &Format| (format.resembles)(if format.is_text { &head } else { &raw });
    let named = || FORMATS.iter().filter(|format| options.format.as_deref() == Some(format.name));
    // Of several encodings, the last is the one for whatever resembles none.
    let chosen = named().find(|format| likeness(format) != Likeness::None).or(named().next_back());
    let is_settled = chosen.is_some_and(|format| is_named || likeness(format) == Likeness::Clear);
    if !is_settled
        && let Some(refusal) = foreign::by_signature(&head)
        && !pattern::is_in(&head)
    {
        return Err(refusal);
    }
    let resembling = |wanted| FORMATS.iter().find(|format| likeness(format) == wanted);
    let clear = if chosen.is_none() { resembling(Likeness::Clear) } else { None };
    let found = match chosen {
        // A directory holds other files too, whatever the format of its traces.
        Some(format) => {
            Some(format).filter(|format| is_named || likeness(format) != Likeness::None)
        }
        None => clear.or_else(|| resembling(Likeness::Faint).filter(|_| is_named)),
    };
    let is_open = is_named && chosen.is_none() && clear.is_none();
    let (is_all, unknown) = (head.is_all, foreign::unknown(&head));
    // Text that is UTF-8 already stays a file, which many threads can read at once.
    if needs_decoding && found.is_none_or(|format| format.is_text) {
        source = source.into_text();
    }
    let called = |name| FORMATS.iter().find(|format| format.name == name);
    let (mut found, mut kept) = (found, None);
    if is_open {
        let mut guess = Guess::of(&mut source, options)?;
        let is_log = guess.is_evident() && guess.is_well_founded();
        if !is_log && !is_all && csv::is_below_banner(&mut source, options)? {
            found = called("csv");
        } else {
            guess.look_further(&mut source, options)?;
            if guess.is_evident() || (found.is_none() && !was_cut) {
                (found, kept) = (called("pattern"), Some(guess));
            }
        }
    }
    match found {
        Some(format) => Ok((Recognised { format, guess: kept }, source)),
        None if was_cut => {
            Err(Error::malformed("the compressed data is cut off before the first event")
                .cut_off(true)
                .with_fix("copy the file again"))
        }
        None => Err(unknown),
    }
}
