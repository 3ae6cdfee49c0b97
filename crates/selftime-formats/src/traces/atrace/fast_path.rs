//! The usual line, found by a few masks. Any other goes to the plain path.

use std::ops::Range;

use super::mark::{EVENT, OTHER_EVENTS};
use crate::scan::lines::{Line, decimal_before, search};
use crate::scan::simd;
use selftime_core::base::time::SECONDS;

/// The ranges are of the line's block.
pub(super) enum Usual {
    Begin {
        pid: Range<usize>,
        name: Range<usize>,
    },
    End {
        pid: Range<usize>,
    },
    /// A counter, or an event that is no mark.
    Other,
}

/// The task column, the time and the event. They hold only if the plain path has accepted that
/// task column before.
#[inline(always)]
pub(super) fn parse(line: Line<'_>) -> Option<(Range<usize>, i64, Usual)> {
    let Line { block, start, end, .. } = line;
    let open = search::find(block, start..end, |lanes| lanes.bytes_of(b'['));
    let [_, cpu @ .., b']', b' '] = simd::chunk::<6>(block, open)? else { return None };
    let colon = search::find_soon(block, open..end, |lanes| lanes.bytes_of(b':'));
    let time = decimal_before(block, colon, b'.', SECONDS)?;
    if !cpu.iter().all(u8::is_ascii_digit) || *block.get(time.start.checked_sub(1)?)? != b' ' {
        return None;
    }
    let event = block.get(colon..end)?.strip_prefix(b": ")?;
    let usual = match event.strip_prefix(EVENT.as_bytes()) {
        Some(rest) => mark(block, end - rest.strip_prefix(b": ")?.len()..end)?,
        None if !event.first()?.is_ascii_lowercase() => return None,
        None if OTHER_EVENTS.iter().any(|name| event.starts_with(name.as_bytes())) => return None,
        None => Usual::Other,
    };
    Some((start..open, time.value, usual))
}

#[inline(always)]
fn mark(block: &[u8], Range { start, end }: Range<usize>) -> Option<Usual> {
    if block[end - 1] <= b' ' {
        return None;
    }
    let pid_start = (start + 2).min(end);
    let pid_end = search::find_near(block, pid_start, b'|').map(|bar| bar.min(end));
    match block[start..end] {
        [b'B', b'|', ..] => {
            let bar = pid_end.filter(|&bar| bar < end)?;
            Some(Usual::Begin { pid: pid_start..bar, name: bar + 1..end })
        }
        [b'E'] | [b'E', b'|', ..] => {
            let is_short = end - pid_start <= 16 && pid_start + 16 <= block.len();
            Some(Usual::End { pid: pid_start..pid_end.or(is_short.then_some(end))? })
        }
        [b'C', b'|', ..] => Some(Usual::Other),
        _ => None,
    }
}
