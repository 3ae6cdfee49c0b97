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
use crate::base::time::{MICROSECONDS, SECONDS};
use crate::read::lines::{Line, search};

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
    pub indent: usize,
    pub call: Range<usize>,
}

/// `bar_column`: where the previous line had its last `|`. Columns seldom move.
#[inline(always)]
pub(super) fn cut(line: Line<'_>, bar_column: &mut usize) -> Option<Parts> {
    let Line { block, start, end, .. } = line;
    if line.text().get(*bar_column) != Some(&b'|') {
        *bar_column = memchr::memrchr(b'|', line.text())?;
    }
    let bar = start + *bar_column;
    let call = search::find(block, bar + 1..end, |lanes| !lanes.bytes_of(b' '))..end;

    let (mut origin_end, mut duration) = (search::before_spaces(block, bar)?, None);
    if block[..origin_end].ends_with(b" us") {
        let number = search::decimal_before(block, origin_end - " us".len(), b'.', MICROSECONDS)?;
        origin_end = search::before_spaces(block, number.start)?;
        if DELAY_MARKS.as_bytes().contains(block[..origin_end].last()?) {
            origin_end = search::before_spaces(block, origin_end - 1)?;
        }
        duration = Some(number.value as u64);
    }
    if block[..origin_end].ends_with(b" ") {
        origin_end = search::before_spaces(block, origin_end)?;
    }

    let (form, time, origin) = match block.get(start..origin_end)? {
        [.., b':'] => reported(block, start..origin_end)?,
        [] | [.., b')' | b'|'] => timed(block, start..origin_end),
        _ => return None,
    };
    Some(Parts { form, time, origin, duration, indent: call.start - bar - 1, call })
}

type Columns = (Form, Option<i64>, Range<usize>);

#[inline(always)]
fn timed(block: &[u8], Range { start, end }: Range<usize>) -> Columns {
    let bar = search::find(block, start..end, |lanes| lanes.bytes_of(b'|'));
    if bar < end
        && block[start..bar].ends_with(b" ")
        && let Some(time) = search::decimal_before(block, bar - 1, b'.', SECONDS)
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
    let time = search::decimal_before(block, time_end, b'.', SECONDS)?;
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
    // Text before the first column would make a remark of it.
    let is_plain = !origin.trim_start().starts_with(['#', 'C']) || form == Form::Reported;
    let has_number = origin.split('|').any(|column| column.trim().parse::<f64>().is_ok());
    (is_plain && !has_number && reads_as(&without, None) && reads_as(&with, Some(0)))
        .then_some(with)
}

/// What a call means, if that is the same behind any columns.
pub(super) fn body_of(call: &str) -> Option<Body<'_>> {
    let starts_as_column =
        |first: char| first.is_whitespace() || first.is_ascii_digit() || first == '+';
    let is_alone = !call.contains('|') && !call.starts_with(starts_as_column);
    Body::parse(call.trim_end()).filter(|_| is_alone)
}
