//! Looks events up in the table of writers.

use std::ops::Range;

use super::fields::{Field, Fields};
use crate::Head;
use crate::writers::{ODDITIES, Oddity};

/// Why an event is no call.
pub(super) enum LeftOut {
    Summary,
    /// With what a note calls it.
    Copy(&'static str),
}

/// Over the table's categories: a bit for the length of each with its quotes, and one for each
/// first letter. These two tell nearly every other category from them.
const CATEGORY_BITS: (u64, u64) = {
    let (mut lengths, mut initials, mut row) = (0, 0, 0);
    while row < ODDITIES.len() {
        if let Oddity::Summary { category, .. } | Oddity::CopiedEvents { category, .. } =
            ODDITIES[row]
        {
            lengths |= bit(category.len() + 2);
            initials |= bit(category.as_bytes()[0] as usize);
        }
        row += 1;
    }
    (lengths, initials)
};

const fn bit(number: usize) -> u64 {
    1 << (number % 64)
}

/// Whether a token is this text, with or without quotes.
fn spells(token: &[u8], text: &str) -> bool {
    matches!(token, [b'"', inner @ .., b'"'] | inner if inner == text.as_bytes())
}

pub(super) fn left_out(text: &[u8], fields: &Fields) -> Option<LeftOut> {
    if fields.has(Field::SummaryArgument) {
        return Some(LeftOut::Summary);
    }
    may_be_left_out(text, fields.range(Field::Category as usize))
        .then(|| by_category(text, fields))?
}

#[inline(always)]
pub(super) fn may_be_left_out(text: &[u8], category: Range<usize>) -> bool {
    let (lengths, initials) = CATEGORY_BITS;
    lengths & bit(category.end.wrapping_sub(category.start)) != 0
        && text.get(category.start + 1).is_some_and(|&it| initials & bit(it.into()) != 0)
}

#[cold]
fn by_category(text: &[u8], fields: &Fields) -> Option<LeftOut> {
    let is = |field: Field, value| spells(fields.token(text, field as usize), value);
    ODDITIES.iter().find_map(|oddity| match *oddity {
        Oddity::Summary { category, pid } if is(Field::Category, category) => {
            pid.is_none_or(|pid| is(Field::Pid, pid)).then_some(LeftOut::Summary)
        }
        Oddity::CopiedEvents { category, what } if is(Field::Category, category) => {
            Some(LeftOut::Copy(what))
        }
        _ => None,
    })
}

/// The field for an argument that the table names.
pub(super) fn argument_field(key: &str) -> Option<Field> {
    ODDITIES.iter().find_map(|oddity| match *oddity {
        Oddity::SummaryArgument(argument) if argument == key => Some(Field::SummaryArgument),
        Oddity::Streams { argument, .. } if argument == key => Some(Field::Stream),
        _ => None,
    })
}

/// The argument that tells the streams of this event's `pid` and `tid` apart, if they have any.
pub(super) fn stream_argument(text: &[u8], fields: &Fields) -> Option<&'static str> {
    let is = |field: Field, value| spells(fields.token(text, field as usize), value);
    ODDITIES.iter().find_map(|oddity| match *oddity {
        Oddity::Streams { id, argument } if is(Field::Pid, id) && is(Field::Tid, id) => {
            Some(argument)
        }
        _ => None,
    })
}

/// Whether a top-level key gives away a writer that goes over each thread several times.
pub(super) fn tells_of_passes(name: &str) -> bool {
    ODDITIES.iter().any(|it| matches!(it, Oddity::SeveralPasses { key } if *key == name))
}

/// The hint for a metadata event that says that events were lost.
pub(super) fn overflow_event(name_token: &[u8]) -> Option<&'static str> {
    ODDITIES.iter().find_map(|oddity| match *oddity {
        Oddity::OverflowEvent { name, hint } if spells(name_token, name) => Some(hint),
        _ => None,
    })
}

/// For a top-level object that may say so: the key that does, and the hint.
pub(super) fn overflow_flag(name: &str) -> Option<(&'static str, &'static str)> {
    ODDITIES.iter().find_map(|oddity| match *oddity {
        Oddity::OverflowFlag { object, key, hint } if object == name => Some((key, hint)),
        _ => None,
    })
}

/// Whether a call of this name is a time in which its thread was on no CPU.
pub(super) fn is_pause(name_token: &[u8]) -> bool {
    ODDITIES.iter().any(|it| matches!(it, Oddity::Pause { name, .. } if spells(name_token, name)))
}

/// The category of the events that are frames, and their arguments for the file and the line.
pub(super) type FrameEvents = (&'static str, [&'static str; 2]);

pub(super) fn frame_events(head: &Head<'_>) -> Option<FrameEvents> {
    ODDITIES.iter().find_map(|oddity| match *oddity {
        Oddity::FrameEvents { category, arguments }
            if head.contains(&format!("\"{category}\"")) =>
        {
            Some((category, arguments))
        }
        _ => None,
    })
}
