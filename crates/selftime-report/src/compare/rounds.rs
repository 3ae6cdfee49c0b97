//! A gate that is asked again after each round of runs.
//!
//! Each look is another chance of a false alarm. So the gate looks only after certain rounds, and
//! gives each look a share of the one chance that it may take: it spends alpha.

use super::noise::FEWEST_RUNS;
use super::{Diff, Failure, Gate, Verdict};
use selftime_core::base::error::Result;
use selftime_core::base::limits::RUNS;

/// The rounds after which it looks, each with its share in percent.
const LOOKS: [(usize, u8); 11] = [
    (4, 5),
    (7, 15),
    (10, 25),
    (14, 15),
    (20, 10),
    (28, 5),
    (40, 3),
    (56, 2),
    (80, 2),
    (113, 2),
    (160, 1),
];

/// The share of the look after the last round, whenever that comes.
const LAST_LOOK: u8 = 15;

/// Up to this round, a failure waits for a function that has grown more and may yet be named.
const LAST_WAIT: usize = 14;

/// What [`Gate::after_round`] says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Round {
    /// Record another round.
    Open,
    /// Something fails, or the runs rule out that anything grew by twice its limit.
    Decided(Verdict),
    /// The last round is over. Nothing fails, but such growth is not ruled out.
    Undecided(Verdict),
}

impl Gate {
    /// Says whether the rounds so far decide. A round is a run of each side, and `diff` is
    /// [of all the runs](Diff::of_runs). Ask after every round until the answer is not
    /// [`Open`](Round::Open): the chance of a false alarm is 5% for all the looks together.
    ///
    /// Exact counts decide after one round. Other figures take at least four, even with `is_last`,
    /// which says that there is no time for more. The 200th round is always the last. Where
    /// something fails while the function that has grown most is [undecided](Verdict::undecided),
    /// the rounds go on, up to the 20th, so as to name it.
    ///
    /// # Errors
    ///
    /// As [`judge`](Self::judge), but for too few runs.
    pub fn after_round(&self, diff: &Diff<'_>, is_last: bool) -> Result<Round> {
        self.admit(diff)?;
        let rounds = diff.runs().map_or(1, |[base, new]| base.min(new));
        if diff.is_exact() && rounds == 1 {
            return Ok(Round::Decided(self.look(diff, 1.0)?));
        }
        let is_last = is_last || rounds >= RUNS.most;
        let planned = LOOKS.iter().find(|look| look.0 == rounds).map_or(0, |look| look.1);
        let share = planned + if is_last { LAST_LOOK } else { 0 };
        if rounds < FEWEST_RUNS || share == 0 {
            return Ok(Round::Open);
        }
        let may_wait = rounds <= LAST_WAIT && !is_last;
        Ok(match self.look(diff, f64::from(share) / 100.0)? {
            // Passing over a failure can only make false alarms rarer.
            verdict if !verdict.passed() && may_wait && has_unnamed_cause(&verdict) => Round::Open,
            verdict if !verdict.passed() || verdict.rules_out_growth => Round::Decided(verdict),
            verdict if is_last => Round::Undecided(verdict),
            _ => Round::Open,
        })
    }
}

/// Whether some function may have grown by more than any that fails.
fn has_unnamed_cause(verdict: &Verdict) -> bool {
    let most = |growths: &[Failure]| {
        growths.iter().filter(|it| it.kind.is_of_function()).map(Failure::growth).max()
    };
    most(&verdict.undecided) > most(&verdict.failures)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_looks_share_one_chance_of_a_false_alarm() {
        assert_eq!(LOOKS.iter().map(|look| look.1).sum::<u8>() + LAST_LOOK, 100);
    }
}
