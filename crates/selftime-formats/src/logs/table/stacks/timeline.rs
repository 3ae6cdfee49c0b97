//! What it means when time steps back on a stack whose rows are in the order of writing. Whatever the
//! cause, the later rows are moved behind the earlier ones.

use selftime_core::base::error::{Position, Result};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::limits::overflow;
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::collect::Trace;

const RESTARTED: NoteKind = NoteKind {
    name: "restarted",
    words: |note| {
        let (count, first) = (note.count, &note.subject);
        format!("the clock starts again {count} time(s), first at {first}; the runs add up").into()
    },
};

/// A step back of up to this part of a clock's range is small.
const SMALL: i64 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StepBack {
    /// A counter has wrapped, or a day has passed.
    Cycle(i64),
    Restart,
    Correction,
}

/// The kind of clock that a table's times come from.
#[derive(Clone, Copy)]
pub struct Dial {
    /// After how long it shows the same again.
    pub cycle: Option<i64>,
    pub is_calendar: bool,
}

pub(super) fn has_halved(last: i64, time: i64) -> bool {
    time < last / 2
}

impl Dial {
    /// `begins_alike`: the row at `time` is of the same function as the stack's first.
    pub(super) fn explain(self, last: i64, time: i64, begins_alike: bool) -> StepBack {
        let step = last.saturating_sub(time);
        let is_large = |range: i64| step > range / SMALL;
        match self.cycle {
            Some(cycle) if is_large(cycle) => StepBack::Cycle(cycle),
            _ if has_halved(last, time) => StepBack::Restart,
            _ if begins_alike && !self.is_calendar && is_large(last) => StepBack::Restart,
            _ => StepBack::Correction,
        }
    }
}

/// The time on one stack.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// Of the latest row, as written.
    pub last: i64,
    /// What is added to the times as written.
    shift: i64,
    run: u32,
    first_name: Option<SymbolId>,
}

impl Clock {
    pub const NEW: Self = Self { last: i64::MIN, shift: 0, run: 0, first_name: None };

    #[inline(always)]
    pub fn shifted(&self, time: i64) -> Result<i64> {
        time.checked_add(self.shift).ok_or_else(overflow)
    }
}

/// The time that all stacks share.
pub(super) struct Timeline {
    dial: Dial,
    latest: i64,
    /// How often the device has restarted, and the shift of its present run.
    run: u32,
    shift: i64,
    first_restart: u64,
    pub problems: Problems,
}

impl Timeline {
    pub fn new(dial: Dial) -> Self {
        let problems = Problems::default();
        Self { dial, latest: i64::MIN, run: 0, shift: 0, first_restart: 0, problems }
    }

    #[inline(always)]
    pub fn reach(&mut self, time: i64) {
        self.latest = self.latest.max(time);
    }

    /// A stack with nothing open joins the present run, even if its own time has not stepped back.
    #[inline(always)]
    pub fn join(&self, clock: &mut Clock, name: SymbolId) {
        (clock.shift, clock.run) = (clock.shift.max(self.shift), self.run);
        clock.first_name.get_or_insert(name);
    }

    pub fn explain(&self, clock: &Clock, time: i64, name: SymbolId) -> StepBack {
        match self.dial.explain(clock.last, time, clock.first_name == Some(name)) {
            StepBack::Correction if clock.run < self.run => StepBack::Restart,
            step => step,
        }
    }

    /// Shifts the clock so that `time`, as written, comes no earlier than `reached`.
    pub fn step(
        &mut self,
        clock: &mut Clock,
        step: StepBack,
        [reached, time]: [i64; 2],
        line: u64,
    ) {
        let least = reached.saturating_sub(time);
        clock.shift = match step {
            StepBack::Cycle(cycle) => {
                let shift = clock.shift.saturating_add(cycle).max(least);
                self.shift = self.shift.max(shift);
                shift
            }
            StepBack::Restart => {
                // The calls that were cut off must end before the next begins.
                let least = least.saturating_add(1);
                if clock.run == self.run || self.shift < least {
                    self.first_restart = if self.run == 0 { line } else { self.first_restart };
                    self.run = self.run.saturating_add(1);
                    self.shift = self.latest.saturating_sub(time).max(least);
                }
                clock.run = self.run;
                self.shift
            }
            StepBack::Correction => {
                self.problems.report(ProblemKind::TimeBackwards, Position::Line(line));
                least
            }
        };
    }

    pub fn finish(self, trace: &mut Trace) {
        trace.problems.merge(self.problems);
        let first = Position::Line(self.first_restart).to_string();
        trace.notes.add_about(RESTARTED, first, self.run.into());
    }
}
