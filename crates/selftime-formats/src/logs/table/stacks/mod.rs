//! From rows in the order of the file to events on tracks. Patterns, JSON lines and tables share this.
//!
//! A log is no bag of rows. On one stack, a logger writes things in the order in which they happen:
//!
//! - [`order`] finds out whether the rows still stand in that order. If not, the store sorts them.
//! - [`summer_time`] takes out the steps of local time; [`timeline`] keeps runs apart at the others.
//! - [`edges`] and [`open_calls`] follow starts and ends; [`calls`] and [`nest`] follow whole calls.
//! - [`crossings`] refuses calls that interleave.
//! - [`tasks`], [`lanes`] and [`spool`] give each task and each request a stack of its own.
//!
//! The first rows are held back to be judged. If time steps back only later, the rows from there on
//! are held back too, and judged beside the first.

mod calls;
mod crossings;
mod edges;
mod lanes;
mod nest;
mod open_calls;
mod order;
mod reading;
mod spool;
mod summer_time;
mod tasks;
mod timeline;

use std::collections::{HashMap, HashSet};

use selftime_core::base::error::{Error, Position, Result, quoted};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::{Options, RowOrder};
use selftime_core::collect::Trace;
use selftime_core::order::Kind;

pub(crate) use self::crossings::is_interleaving;
pub(super) use self::reading::{NO_REQUEST, OPEN_ENDED, Reading, Request};
pub(super) use self::timeline::Dial;

use self::calls::Calls;
use self::edges::Edges;
use self::lanes::Lanes;
use self::nest::{Call, Forest, Nester};
use self::order::Clues;
use self::spool::{Restarts, Spool};
use self::summer_time::SummerTime;
use self::tasks::Tasks;
use self::timeline::Timeline;
use super::layout::{Anchor, Layout, Shape};
use super::preview::Habits;
use super::times::Times;
use crate::scan::lines::Findings;

/// So many rows are judged together.
const SAMPLE: usize = 1 << 14;

const STAMPS_LATE: NoteKind = NoteKind {
    name: "stamps-late",
    words: |note| {
        format!("{} call(s) are stamped late, and are moved back around their callees", note.count)
            .into()
    },
};

const STAMPS_ARE_STARTS: NoteKind = NoteKind {
    name: "time-taken-as-start",
    words: |note| {
        format!("{} is taken as a call's start, since the calls nest so", note.subject).into()
    },
};

const STAMPS_COARSE: NoteKind = NoteKind {
    name: "stamps-coarse",
    words: |note| {
        let guess = "so their callers follow from the other calls of those functions";
        format!("{} call(s) are too short for the timestamps, {guess}", note.count).into()
    },
};

/// What starts and ends need as well as whole calls.
struct Common {
    dial: Dial,
    timeline: Timeline,
    lanes: Lanes,
    is_log: bool,
    /// Time has stepped back, and it is known what that means.
    is_settled: bool,
}

/// Whether the rows of each function have stood together so far, as in a table sorted by name.
#[derive(Default)]
struct Grouping {
    seen: HashSet<SymbolId>,
    latest: Option<SymbolId>,
    is_broken: bool,
}

impl Grouping {
    #[inline(always)]
    fn follow(&mut self, name: SymbolId) {
        if !self.is_broken && self.latest.replace(name) != Some(name) {
            self.is_broken = !self.seen.insert(name);
        }
    }
}

impl Clues {
    #[inline(always)]
    fn may_be_sorted(&self, grouping: &Grouping) -> bool {
        let seems_sorted = self.is_sorted_by_column || (!self.is_log && !grouping.is_broken);
        self.given.map_or(seems_sorted, |it| it == RowOrder::Time)
    }
}

pub(super) struct Stacks<'a> {
    layout: &'a Layout,
    clues: Clues,
    /// The first line that is the header again.
    pub header_again: Option<u64>,
    grouping: Grouping,
    tasks: Tasks,
    /// For dates and times of day without a zone.
    summer_time: Option<SummerTime>,
    /// The rows to be judged, while the order is not settled. The first `passed` have gone on.
    sample: Vec<Reading>,
    passed: usize,
    is_holding: bool,
    is_unordered: bool,
    common: Common,
    edges: Edges,
    /// For whole calls, once the first have been judged.
    calls: Option<Calls>,
    restarts: Option<Restarts>,
    spool: Spool,
}

impl<'a> Stacks<'a> {
    pub fn new(
        layout: &'a Layout,
        habits: &Habits,
        times: &Times,
        trace: &Trace,
        options: &Options,
    ) -> Self {
        let dial = times.dial();
        let clues = Clues {
            given: options.row_order,
            dial,
            is_log: layout.is_log,
            is_sorted_by_column: habits.is_sorted_by_column,
            repeats_header: false,
            anchor: layout.shape.anchor(),
            resolution: times.resolution,
        };
        let (timeline, lanes) = (Timeline::new(dial), Lanes::new(trace.tracks.clone()));
        let local = habits.dates[0].filter(|form| !form.has_zone);
        let mut edges = Edges::default();
        edges.evidence.shares_roots = layout.is_log;
        Self {
            layout,
            clues,
            header_again: None,
            grouping: Grouping::default(),
            tasks: Tasks::default(),
            summer_time: local.map(|form| SummerTime::new(form.cycle(), layout.shape)),
            sample: Vec::new(),
            passed: 0,
            is_holding: true,
            is_unordered: false,
            common: Common { dial, timeline, lanes, is_log: layout.is_log, is_settled: false },
            edges,
            calls: None,
            restarts: None,
            spool: Spool::new(options.resources.memory),
        }
    }

    #[inline(always)]
    pub fn take(&mut self, row: &mut Reading, found: &mut Findings) -> Result<()> {
        self.tasks.assign(row);
        self.grouping.follow(row.name);
        if let Some(summer_time) = &mut self.summer_time {
            summer_time.follow(row, self.clues.may_be_sorted(&self.grouping));
        }
        self.restarts.iter_mut().for_each(|it| it.follow(row));
        if !self.is_holding {
            let Some(before) = self.pass(row, found)? else { return Ok(()) };
            // A row of no consequence stands for the earlier ones, so that the step shows.
            let kind = if row.kind == Kind::Complete { row.kind } else { Kind::SwitchIn };
            self.sample.push(Reading { kind, time: before, length: 0, ..*row });
            (self.passed, self.is_holding) = (self.sample.len(), true);
        }
        self.sample.push(*row);
        if self.sample.len() - self.passed == SAMPLE { self.judge(found) } else { Ok(()) }
    }

    /// If time steps back before the order is settled: takes nothing, and gives the time before.
    #[inline(always)]
    fn pass(&mut self, row: &Reading, found: &mut Findings) -> Result<Option<i64>> {
        let taken = match &mut self.calls {
            None if self.is_unordered => {
                self.edges.take_unordered(row, &mut self.common, found).map(|()| None)
            }
            None => self.edges.take(row, &mut self.common, found),
            Some(_) if row.request != NO_REQUEST => self.spool.push(row).map(|()| None),
            Some(calls) => calls.take(row, &mut self.common, found),
        };
        taken.map_err(|error| error.at(Position::Line(row.line)))
    }

    #[inline(never)]
    fn judge(&mut self, found: &mut Findings) -> Result<()> {
        /// In a table of fewer rows, the first lines have shown what it is sorted by.
        const LONG: usize = 1000;
        let (mut sample, is_late) = (std::mem::take(&mut self.sample), self.passed > 0);
        let last_line = sample.last().map_or(0, |row| row.line);
        let is_grouped =
            sample.len() > LONG && self.grouping.seen.len() > 1 && !self.grouping.is_broken;
        let clues = Clues {
            is_sorted_by_column: is_grouped || (self.clues.is_sorted_by_column && !is_late),
            repeats_header: self.header_again.is_some_and(|line| line < last_line),
            ..self.clues
        };
        let is_settled = match self.layout.shape {
            Shape::Events { .. } => self.judge_edges(&sample, clues)?,
            _ => self.judge_calls(&mut sample, clues),
        };
        (self.common.is_settled, self.is_holding) = (is_settled || is_late, false);
        for row in &sample[self.passed..] {
            // A call that ends on another thread may show a step back that the judge has not seen.
            if self.pass(row, found)?.is_some() {
                self.common.is_settled = true;
                self.pass(row, found)?;
            }
        }
        if !self.common.is_settled {
            self.sample = std::mem::take(&mut sample);
        }
        Ok(())
    }

    fn judge_edges(&mut self, sample: &[Reading], clues: Clues) -> Result<bool> {
        let order = order::of_edges(sample, clues)?;
        self.is_unordered = order == Some(RowOrder::Time);
        if self.is_unordered && self.tasks.has_moved_rows {
            let cause = "the rows are out of order, so the switches do not say whose they are";
            return Err(Error::malformed(cause).with_fix("sort the rows by time"));
        }
        if self.is_unordered && self.common.lanes.has_reused {
            let fix = message!["give ", Setting::RowOrder, " time"];
            return Err(
                Error::usage("the rows of requests turn out to be out of order").with_fix(fix)
            );
        }
        Ok(order.is_some())
    }

    fn judge_calls(&mut self, sample: &mut [Reading], clues: Clues) -> bool {
        let is_as_written = !clues.may_be_sorted(&self.grouping);
        if self.calls.is_none() && is_as_written && !self.layout.track.requests.is_empty() {
            let (mut restarts, mut rows) = (Restarts::default(), sample.to_vec());
            rows.iter_mut().for_each(|row| restarts.follow(row));
            // More are a sign of rows in any order.
            if restarts.count <= 1 + rows.len() as u64 / 20 {
                sample.copy_from_slice(&rows);
                self.restarts = Some(restarts);
            }
        }
        let (order, is_settled) = order::of_calls(sample, clues);
        self.clues.anchor = Some(order.anchor);
        if let Some(calls) = &mut self.calls {
            calls.order = order;
            return is_settled;
        }
        // A dry run, so that the first calls gain from what the later ones show.
        let (mut nester, mut forests) = (Nester::new(order.precision), HashMap::<_, Forest>::new());
        for row in sample.iter().filter(|row| order.is_nested_by_order && row.length != OPEN_ENDED)
        {
            let (times, Reading { symbol, name, line, .. }) = (row.times(order.anchor), *row);
            let forest = forests.entry(row.stack()).or_default();
            forest.add(Call { times, symbol, name, line }, &mut nester, &mut |_| {});
        }
        self.calls = Some(Calls::new(order, nester.anew()));
        is_settled
    }

    pub fn finish(mut self, trace: &mut Trace) -> Result<()> {
        let mut found = Findings::default();
        trace.notes.merge(self.summer_time.take().map(SummerTime::into_notes).unwrap_or_default());
        if self.is_holding {
            self.judge(&mut found)?;
        }
        self.common.is_settled = true;
        let Some(mut calls) = self.calls else {
            if !self.is_unordered {
                self.edges.finish(&mut found);
                let evidence = self.edges.evidence;
                if let Some(crossing) = evidence.interleaving() {
                    return Err(crossing.refusal(self.layout, trace));
                }
                trace.problems.merge(evidence.problems);
            }
            self.common.timeline.finish(trace);
            return found.move_into(trace);
        };
        calls.place_before(u64::MAX, &mut self.common, &mut found)?;
        if !self.spool.is_empty() {
            calls.begin_requests(self.layout.is_log);
            self.spool.replay(&mut |row, ends_request| {
                calls.take(row, &mut self.common, &mut found)?;
                if ends_request {
                    calls.end_request(row.request, &mut self.common, &mut found)?;
                }
                if found.batch.length < 4 * SAMPLE { Ok(()) } else { found.move_into(trace) }
            })?;
        }
        found.move_into(trace)?;
        self.common.timeline.finish(trace);
        let Calls { order, nester, .. } = calls;
        trace.notes.add(STAMPS_COARSE, nester.guesses);
        if self.layout.shape.anchor().is_none()
            && order.anchor == Anchor::Start
            && self.layout.is_log
        {
            let name = quoted(&self.layout.names[self.layout.shape.time_columns()[0].index]);
            trace.notes.add_about(STAMPS_ARE_STARTS, name, 1);
        }
        match nester.crossings.interleaving().filter(|_| self.layout.is_log) {
            Some(crossing) => return Err(crossing.refusal(self.layout, trace)),
            None if order.is_nested_by_order => {
                trace.notes.add(STAMPS_LATE, nester.crossings.shifts)
            }
            None => {}
        }
        Ok(())
    }
}
