//! Finds out from some rows whether they stand as they were written, or have been sorted by someone.
//!
//! Where time steps back on a stack, there are two readings: another run follows, or the rows belong
//! among the earlier ones. Each is tried, and the one under which the calls nest is right.

use std::collections::BTreeMap;
use std::ops::Range;

use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::options::RowOrder;
use selftime_core::base::sorting::IndirectSort;
use selftime_core::order::{ANY_NAME, Kind, UNFINISHED};

use super::nest::Precision;
use super::reading::{OPEN_ENDED, Reading, Request};
use super::timeline::{Dial, StepBack};
use crate::logs::table::Anchor;

/// What is known beside the rows.
#[derive(Clone, Copy)]
pub(super) struct Clues {
    pub given: Option<RowOrder>,
    pub dial: Dial,
    pub is_log: bool,
    pub is_sorted_by_column: bool,
    pub repeats_header: bool,
    /// Of whole calls: what their time is, if a key says so, and what its last digit is worth.
    pub anchor: Option<Anchor>,
    pub resolution: i64,
}

#[derive(Clone, Copy)]
pub(super) struct CallOrder {
    pub anchor: Anchor,
    /// Which end of the calls never falls within a run. `None`: the rows are in any order.
    pub rises_by: Option<Anchor>,
    /// A fall of no more than this comes of rounding.
    pub tolerance: i64,
    pub is_nested_by_order: bool,
    pub precision: Precision,
}

struct Span {
    times: Range<i64>,
    name: SymbolId,
    run: usize,
}

/// What the rows look like if they stand as they were written.
#[derive(Default)]
struct AsWritten {
    /// By stack.
    spans: Vec<Vec<Span>>,
    steps_back: usize,
    first_step_back: u64,
    corrections: usize,
    /// Steps back after which a stack goes on with another function than its first.
    unlike_beginnings: usize,
    /// Steps back within a call.
    interruptions: usize,
    /// Ends that do not close the innermost call.
    misfits: usize,
    /// Those among them that close none.
    orphans: usize,
}

impl AsWritten {
    fn step_back(&mut self, step: StepBack, begins_alike: bool, line: u64) {
        if self.steps_back == 0 {
            self.first_step_back = line;
        }
        self.steps_back += 1;
        self.corrections += usize::from(step == StepBack::Correction);
        self.unlike_beginnings += usize::from(!begins_alike);
    }

    fn calls(&self) -> usize {
        self.spans.iter().map(Vec::len).sum()
    }

    /// Counts the pairs of calls for which `counts` holds, of those that would overlap if the runs
    /// were laid over each other. It gets the earlier call first, and each call counts once.
    fn overlaps(&mut self, counts: &dyn Fn(&Span, &Span) -> bool) -> usize {
        const MOST_COMPARED: usize = 32;
        let mut count = 0;
        for spans in &mut self.spans {
            spans.indirect_sort_by_key(|span| (span.times.start, !span.times.end));
            let mut open: Vec<&Span> = Vec::new();
            for span in &*spans {
                open.retain(|it| it.times.end > span.times.start);
                count += usize::from(open.iter().any(|it| counts(it, span)));
                open.drain(..open.len().saturating_sub(MOST_COMPARED));
                open.push(span);
            }
        }
        count
    }

    /// Calls of different runs that cannot both be on one stack.
    fn collisions(&mut self, precision: Precision) -> usize {
        self.overlaps(&|a, b| {
            a.run != b.run && (a.name == b.name || precision.cross(&a.times, &b.times))
        })
    }
}

fn by_stack(rows: &[Reading]) -> Vec<Vec<&Reading>> {
    let mut stacks = BTreeMap::<(Request, TrackId), Vec<_>>::new();
    rows.iter().for_each(|row| stacks.entry(row.stack()).or_default().push(row));
    stacks.into_values().collect()
}

fn is_newest_first(rows: &[Reading]) -> bool {
    let falls = rows.windows(2).filter(|pair| pair[1].time < pair[0].time).count();
    let rises = rows.windows(2).filter(|pair| pair[1].time > pair[0].time).count();
    falls > 4 * rises
}

fn edges_as_written(stacks: &[Vec<&Reading>], dial: Dial) -> AsWritten {
    const DEEPEST_SEARCHED: usize = 64;
    let mut written = AsWritten::default();
    for rows in stacks {
        let (mut open, mut spans) = (Vec::<(&Reading, usize)>::new(), Vec::new());
        let (mut last, mut run) = (i64::MIN, 0);
        for row in rows {
            if row.time < last {
                let begins_alike = row.kind != Kind::End && row.name == rows[0].name;
                let step = dial.explain(last, row.time, begins_alike);
                written.step_back(step, begins_alike, row.line);
                written.interruptions += usize::from(!open.is_empty());
                if step == StepBack::Restart && row.kind != Kind::End {
                    open.clear();
                }
                run += 1;
            }
            last = row.time;
            if row.kind == Kind::Begin {
                open.push((row, run));
            } else if row.kind == Kind::End {
                let mut innermost = open.iter().rev().take(DEEPEST_SEARCHED);
                let inside = innermost.position(|it| row.name == it.0.name || row.name == ANY_NAME);
                written.misfits += usize::from(inside != Some(0));
                written.orphans += usize::from(inside.is_none());
                let Some(inside) = inside else { continue };
                let (begin, its_run) = open[open.len() - 1 - inside];
                open.truncate(open.len() - 1 - inside);
                let span = Span { times: begin.time..row.time, name: begin.name, run };
                spans.extend((its_run == run).then_some(span));
            }
        }
        written.spans.push(spans);
    }
    written
}

/// `None` where time never steps back, so that the order makes no difference yet.
pub(super) fn of_edges(rows: &[Reading], clues: Clues) -> Result<Option<RowOrder>> {
    let mut stacks = by_stack(rows);
    let mut written = edges_as_written(&stacks, clues.dial);
    if clues.given.is_some() || written.steps_back == 0 {
        return Ok(clues.given);
    }
    stacks.iter_mut().for_each(|rows| rows.indirect_sort_by_key(|row| (row.time, row.line)));
    let sorted = edges_as_written(&stacks, clues.dial);
    let collisions = written.collisions(Precision { stamps: 1, durations: 1, has_lag: false });
    let has_runs = clues.repeats_header || written.unlike_beginnings == 0;
    if is_newest_first(rows)
        || sorted.misfits < written.misfits
        || (clues.is_sorted_by_column
            && sorted.orphans <= written.orphans
            && !clues.repeats_header
            && 10 * collisions < written.calls().max(1))
    {
        Ok(Some(RowOrder::Time))
    } else if collisions > 0 || has_runs || written.interruptions > 0 || clues.is_log {
        Ok(Some(RowOrder::File))
    } else {
        let cause = "time steps back, and the calls nest whether or not another run begins here";
        let [file, time] = [" file if one does, or ", " time if the rows are merely out of order"];
        let fix = message!["give ", Setting::RowOrder, file, Setting::RowOrder, time];
        Err(Error::usage(cause).at(Position::Line(written.first_step_back)).with_fix(fix))
    }
}

/// The greatest power of ten, up to a second's nanoseconds, that divides all `values`.
fn grain(values: &mut dyn Iterator<Item = i64>) -> i64 {
    values.fold(1_000_000_000, |mut grain, value| {
        while value % grain != 0 {
            grain /= 10;
        }
        grain
    })
}

fn precision(rows: &[Reading], anchor: Anchor, clues: Clues) -> Precision {
    /// So many stamps that all end in zeros were not taken any finer.
    const TELLING: usize = 20;
    let lengths = rows.iter().map(|row| row.length);
    let durations = grain(&mut lengths.filter(|&length| length != OPEN_ENDED));
    let written = grain(&mut rows.iter().map(|row| row.time));
    let stamps = match rows.len() {
        ..TELLING => written.min(clues.resolution),
        _ => written,
    };
    let has_lag = clues.is_log && anchor == Anchor::End && (clues.dial.is_calendar || stamps > 1);
    // Loggers that stamp in microseconds often give durations in whole milliseconds.
    let coarsest = if has_lag && rows.len() >= TELLING { stamps.max(1_000_000) } else { stamps };
    Precision { stamps, durations: durations.min(coarsest), has_lag }
}

fn calls_as_written(stacks: &[Vec<&Reading>], order: CallOrder, dial: Dial) -> AsWritten {
    let mut written = AsWritten::default();
    for rows in stacks {
        let (mut last, mut run, mut spans) = (i64::MIN, 0, Vec::new());
        for row in rows {
            let times = row.times(order.anchor);
            let time = order.rising_time(&times).unwrap_or(last);
            if time < last.saturating_sub(order.tolerance) {
                let begins_alike = row.name == rows[0].name;
                written.step_back(dial.explain(last, time, begins_alike), begins_alike, row.line);
                run += 1;
            }
            last = time;
            spans.push(Span { times, name: row.name, run });
        }
        written.spans.push(spans);
    }
    written
}

impl CallOrder {
    /// The time of a call that tells whether the rows are in order.
    #[inline(always)]
    pub fn rising_time(&self, times: &Range<i64>) -> Option<i64> {
        match self.rises_by? {
            Anchor::Start => Some(times.start),
            Anchor::End => Some(times.end).filter(|&end| end != UNFINISHED),
        }
    }
}

/// The best reading of whole calls with one anchor.
struct Trial {
    order: CallOrder,
    has_steps_back: bool,
    faults: usize,
    /// Calls that lie within another.
    callees: usize,
}

fn try_anchor(rows: &[Reading], stacks: &[Vec<&Reading>], anchor: Anchor, clues: Clues) -> Trial {
    let precision = precision(rows, anchor, clues);
    let is_coarse = precision.stamps > precision.durations;
    let by = |key| {
        let tolerance = if key != anchor && is_coarse { precision.stamps } else { 0 };
        let is_nested_by_order = key == Anchor::End && (anchor == Anchor::End || is_coarse);
        let order =
            CallOrder { anchor, rises_by: Some(key), tolerance, is_nested_by_order, precision };
        (order, calls_as_written(stacks, order, clues.dial))
    };
    let (by_end, by_start) = (by(Anchor::End), by(Anchor::Start));
    let is_by_start = match anchor {
        Anchor::Start => by_start.1.steps_back <= by_end.1.steps_back,
        Anchor::End => by_start.1.steps_back < by_end.1.steps_back,
    };
    let (mut order, mut written) = if is_by_start { by_start } else { by_end };
    let is_stamped = clues.is_log && anchor == Anchor::End;
    let has_runs = match clues.given {
        Some(given) => given == RowOrder::File,
        None if written.steps_back == 0 => true,
        None if 2 * written.steps_back >= rows.len()
            || written.corrections > 1 + rows.len() / 50 =>
        {
            false
        }
        None if clues.repeats_header => written.corrections == 0,
        None if clues.is_sorted_by_column => false,
        None if is_stamped => written.steps_back <= 1 + rows.len() / 4,
        None => {
            written.corrections + written.unlike_beginnings == 0
                && written.overlaps(&|a, b| a.run == b.run && precision.cross(&a.times, &b.times))
                    == 0
                && written.collisions(precision) > 0
        }
    };
    if !has_runs {
        (order.rises_by, order.is_nested_by_order) = (None, false);
    }
    let share = |a: &Span, b: &Span| !has_runs || a.run == b.run;
    let crossings = written.overlaps(&|a, b| share(a, b) && precision.cross(&a.times, &b.times));
    // A counter shows no time below zero, and a logger's stamps do not fall.
    let is_too_early =
        |row: &&Reading| row.time >= 0 && row.times(anchor).start < -precision.stamps;
    let too_early =
        rows.iter().filter(is_too_early).count() * usize::from(clues.dial.cycle.is_none());
    let falls = usize::from(written.steps_back > 0);
    let is_reordered = usize::from(anchor == Anchor::End && order.rises_by == Some(Anchor::Start));
    Trial {
        order,
        has_steps_back: written.steps_back > 0,
        faults: 2 * (crossings + too_early) + falls.max(is_reordered),
        callees: written.overlaps(&share),
    }
}

/// Also says whether time has stepped back, so that the order is settled.
pub(super) fn of_calls(rows: &[Reading], clues: Clues) -> (CallOrder, bool) {
    let stacks = by_stack(rows);
    let mut best = try_anchor(rows, &stacks, clues.anchor.unwrap_or(Anchor::End), clues);
    if clues.anchor.is_none() {
        let starts = try_anchor(rows, &stacks, Anchor::Start, clues);
        let is_stamped = clues.is_log || clues.dial.is_calendar;
        let shows_more = !is_stamped && starts.callees >= best.callees;
        // Where many calls cross either way, they interleave, and a few less prove nothing.
        let has_fewer_faults = 4 * starts.faults < best.faults
            || (starts.faults <= best.faults && shows_more)
            || (starts.faults < best.faults && starts.faults <= 1);
        // One call that crosses does not outweigh many that nest.
        if has_fewer_faults && best.callees <= starts.callees + 8 * best.faults {
            best = starts;
        }
    }
    (best.order, best.has_steps_back || clues.given.is_some())
}
