//! Cuts the usual line into the parts that change, which are numbers, and those that repeat:
//!
//! ```text
//! 7238523.638013 |   0)  bash-12  |  + 10.153 us  |    rcu_irq_enter();
//! [    time    ]  [    origin     ]    [duration]      [     call     ]
//!
//!   bash-12  [000] 7238523.638013: funcgraph_entry:  + 10.153 us  |    rcu_irq_enter();
//! [    origin     ][    time    ]                      [duration]      [     call     ]
//! ```
//!
//! What an origin or a call means, the plain path works out once.

use std::ops::Range;

use super::line::{Body, DELAY_MARKS, GraphLine, REPORTED_EVENTS};
use crate::scan::lines::{Line, decimal_before, search};
use selftime_core::base::time::{MICROSECONDS, SECONDS};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Form {
    #[default]
    Untimed,
    Timed,
    Reported,
}

pub(super) struct Parts {
    pub form: Form,
    pub time: Option<i64>,
    pub origin: Range<usize>,
    pub duration: Option<u64>,
}

/// The first and the last `|` of a line.
#[derive(Clone, Copy)]
pub(super) struct Bars {
    first: usize,
    pub last: usize,
}

/// `has_wide_columns`: the last `|` may lie beyond the first mask. If it does and this is not set,
/// the call holds a `|`, which [`body_of`] refuses.
#[inline(always)]
pub(super) fn find_call(line: Line<'_>, has_wide_columns: bool) -> Option<(Bars, Range<usize>)> {
    let Line { block, start, end, .. } = line;
    let bars_from = |from| search::mask(block, from..end, |lanes| lanes.bytes_of(b'|'));
    let bars = bars_from(start);
    let is_wide = has_wide_columns || bars == 0;
    let further = if is_wide { bars_from(start + search::STRIDE) } else { 0 };
    let bar = start
        + (u128::from(further) << search::STRIDE | u128::from(bars)).checked_ilog2()? as usize;
    let first_bar = start + bars.trailing_zeros() as usize;
    let call = search::find_soon(block, bar + 1..end, |lanes| !lanes.bytes_of(b' '))..end;
    Some((Bars { first: first_bar, last: bar }, call))
}

/// What stands before the call.
#[inline(always)]
pub(super) fn cut(Line { block, start, .. }: Line<'_>, bars: Bars) -> Option<Parts> {
    let (mut origin_end, mut duration) = (search::before_spaces(block, bars.last)?, None);
    if block[..origin_end].ends_with(b" us") {
        let number = decimal_before(block, origin_end - " us".len(), b'.', MICROSECONDS)?;
        origin_end = search::before_spaces(block, number.start)?;
        let before = *block[..origin_end].last()?;
        if before != b'|' && DELAY_MARKS.bytes().any(|mark| mark == before) {
            origin_end = search::before_spaces(block, origin_end - 1)?;
        }
        duration = Some(number.value as u64);
    }
    if block[..origin_end].ends_with(b" ") {
        origin_end = search::before_spaces(block, origin_end)?;
    }

    let (form, time, origin) = match block.get(start..origin_end)? {
        [.., b':'] => reported(block, start..origin_end)?,
        [] | [.., b')' | b'|'] => timed(block, start..origin_end, bars.first),
        _ => return None,
    };
    Some(Parts { form, time, origin, duration })
}

type Columns = (Form, Option<i64>, Range<usize>);

#[inline(always)]
fn timed(block: &[u8], Range { start, end }: Range<usize>, bar: usize) -> Columns {
    if bar < end
        && block.get(bar) == Some(&b'|')
        && block[start..bar].ends_with(b" ")
        && let Some(time) = decimal_before(block, bar - 1, b'.', SECONDS)
        && time.has_fraction
        && search::before_spaces(block, time.start) == Some(start)
    {
        return (Form::Timed, Some(time.value), bar + 1..end);
    }
    (Form::Untimed, None, start..end)
}

#[inline(always)]
fn reported(block: &[u8], columns: Range<usize>) -> Option<Columns> {
    let text = block[columns.clone()].strip_suffix(b":")?;
    let [entry, exit] = REPORTED_EVENTS.map(|event| text.strip_suffix(event.as_bytes()));
    let time_end = columns.start + entry.or(exit)?.strip_suffix(b": ")?.len();
    let time = decimal_before(block, time_end, b'.', SECONDS)?;
    Some((Form::Reported, Some(time.value), columns.start..time.start))
}

/// A line with this origin, if the plain path cuts every such line as [`cut`] does.
pub(super) fn sample_line(origin: &str, form: Form) -> Option<String> {
    let (before, time) = match form {
        Form::Untimed => (origin.to_owned(), None),
        Form::Timed => (format!("0.0 |{origin}"), Some(0)),
        Form::Reported if !origin.ends_with(' ') => return None,
        Form::Reported => (format!("{origin}0.0: {}:", REPORTED_EVENTS[0]), Some(0)),
    };
    let [without, with] = ["", "0 us"].map(|duration| format!("{before} {duration} |f();"));
    let reads_as = |text: &str, duration| {
        GraphLine::parse(text).is_some_and(|line| {
            (line.time, line.duration, line.body) == (time, duration, Body::Leaf("f"))
        })
    };
    // Comments and the lines on lost events go to the plain path.
    let is_remark = form == Form::Untimed && origin.trim_start().starts_with(['#', 'C']);
    (!is_remark && reads_as(&without, None) && reads_as(&with, Some(0))).then_some(with)
}

/// What a call means, if that is the same behind any columns.
pub(super) fn body_of(call: &str) -> Option<Body<'_>> {
    let starts_as_column =
        |first: char| first.is_whitespace() || first.is_ascii_digit() || first == '+';
    let is_alone = !call.contains('|') && !call.starts_with(starts_as_column);
    Body::parse(call.trim_end()).filter(|_| is_alone)
}
