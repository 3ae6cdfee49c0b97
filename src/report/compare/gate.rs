//! `--fail-over`: which growth fails a build, and which inputs cannot be judged at all.

use super::{Comparison, Row, change, percent_change, runs};
use crate::base::error::{Error, Result};
use crate::base::message::{Setting, message};
use crate::base::problem::ProblemKind;
use crate::base::time::{self, Amount, Unit};
use crate::profile::Profile;
use crate::report::text;

/// Percentages are kept in millionths, so that the gate compares integers.
const PERCENT_DIGITS: u32 = 6;
const WHOLE: u128 = 100 * 10u128.pow(PERCENT_DIGITS);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Threshold {
    Share(u64),
    Time(Amount),
}

impl Threshold {
    pub fn parse(text: &str) -> Result<Self, String> {
        let parsed = match time::split_quantity(text) {
            (number, "%") => time::decimal(number.as_bytes(), PERCENT_DIGITS)
                .and_then(|share| share.try_into().ok())
                .map(Self::Share),
            _ => Amount::parse(text).ok().map(Self::Time),
        };
        parsed.ok_or_else(|| {
            "write a share such as 10%, a time such as 5ms, or whole ticks".to_owned()
        })
    }

    /// In time, scaled by [`WHOLE`].
    fn of(self, base: u64, unit: Unit, setting: Setting) -> Result<u128> {
        Ok(match self {
            Self::Share(share) => u128::from(share) * u128::from(base),
            Self::Time(amount) => {
                let time = amount.in_unit(unit, setting).map_err(|error| {
                    let fix = message![
                        error.fix().cloned().unwrap_or_default(),
                        ", or a share such as 10%"
                    ];
                    error.with_fix(fix)
                });
                WHOLE * u128::from(time?)
            }
        })
    }

    /// Whether `time` is no less than this `--min-change`.
    pub(super) fn is_reached(self, time: u64, base_covered: u64, unit: Unit) -> Result<bool> {
        Ok(time > 0
            && WHOLE * u128::from(time) >= self.of(base_covered, unit, Setting::MinChange)?)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gate {
    pub fail_over: Threshold,
    pub min_change: Threshold,
}

impl Gate {
    /// Refuses a side that could pass only because something is missing from it.
    pub fn admit(profile: &Profile) -> Result<()> {
        let (cause, fix) = if profile.is_incomplete {
            (
                "it is truncated, stops in mid-call, or holds a trace that cannot be read whole",
                "record it again",
            )
        } else if profile.problems.has(ProblemKind::LostEvents) {
            ("its tracer has lost events", "record it again with a larger buffer")
        } else if profile.covered == 0 {
            (
                "it is empty, or the filters leave no time in it",
                "check the recording and the filters",
            )
        } else {
            return Ok(());
        };
        Err(Error::malformed(format!("the gate cannot judge this side: {cause}")).with_fix(fix))
    }

    /// Refuses sides that were read in different ways, and a new side whose added damage may hide
    /// growth. Damage alone is no reason: a capture of a running system always stops in mid-call.
    pub fn admit_pair(self, base: &Profile, new: &Profile) -> Result<()> {
        let mut options = base.reading().into_iter().zip(new.reading());
        if let Some(((option, _), _)) = options.find(|(before, after)| before != after) {
            return Err(Error::usage(message!["only one side was read with ", option])
                .with_fix("save and compare both sides with the same options"));
        }
        let has_more = |kind| new.problems.count(kind) > base.problems.count(kind);
        let missing = base.covered.saturating_sub(new.covered);
        let cause = if has_more(ProblemKind::InvalidEvent) {
            "has more events that cannot be read"
        } else if has_more(ProblemKind::UnclosedCall)
            && self.min_change.is_reached(missing, base.covered, base.unit)?
        {
            "covers less time and has more unclosed calls, as a truncated run does"
        } else {
            return Ok(());
        };
        Err(Error::malformed(format!("the gate cannot judge: the new side {cause}"))
            .with_fix("mend what the warning names, and record it again"))
    }
}

impl Comparison<'_> {
    pub fn judge(&mut self, gate: Gate) -> Result<()> {
        if let Some((counts, tested)) = self.runs {
            runs::require_enough(counts, tested)?;
        }
        for row in &mut self.rows {
            let growth = row.self_time[1].saturating_sub(row.self_time[0]);
            let allowed = gate.fail_over.of(row.self_time[0], self.unit, Setting::FailOver)?;
            let is_over = !row.is_present[0] || WHOLE * u128::from(growth) > allowed;
            let is_real = self.runs.is_none()
                || row.chance.is_some_and(|chance| chance <= runs::SIGNIFICANCE);
            row.fails = gate.min_change.is_reached(growth, self.covered[0], self.unit)?
                && is_over
                && is_real;
        }
        self.gate = Some(gate);
        Ok(())
    }

    /// Each function that fails the gate, and how it grew.
    pub fn failures(&self) -> impl Iterator<Item = (&str, String)> {
        self.rows.iter().filter(|row| row.fails).map(|row| (row.name, self.growth(row)))
    }

    fn growth(&self, row: &Row<'_>) -> String {
        let [before, after] = row.self_time.map(|time| text::time_with_unit(time, self.unit));
        if !row.is_present[0] {
            return format!("is new and takes {after}");
        }
        let share = percent_change(row.self_time)
            .map(|percent| format!(" ({percent:+.1}%)"))
            .unwrap_or_default();
        let calls = match change(row.calls) {
            0 => "with as many calls".to_owned(),
            _ => format!("with calls from {} to {}", row.calls[0], row.calls[1]),
        };
        format!("grew from {before} to {after}{share}, {calls}")
    }
}
