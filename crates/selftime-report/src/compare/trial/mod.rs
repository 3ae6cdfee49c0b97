//! One look of a gate at a diff: what is judged, and how each fares.

mod claims;

use self::claims::{Claim, Outcome};
use super::gate::{COARSE_MIN_CHANGE, FINE_MIN_CHANGE};
use super::noise::Noise;
use super::refactoring::Credits;
use super::{Diff, Estimate, Failure, FailureKind, Gate, SmallChanges, Verdict};
use selftime_core::base::error::Result;
use selftime_core::base::sorting::IndirectSort;
use selftime_core::base::text;
use selftime_core::profile::Function;

/// The chance of a false alarm in a whole comparison, at most.
pub(super) const SIGNIFICANCE: f64 = 0.05;

/// The chance at one look of ruling out growth that is there.
pub(super) const MISS: f64 = 0.01;

const MOST_UNDER_MIN_CHANGE: usize = 1000;

pub(super) struct Trial<'t, 'a> {
    gate: &'t Gate,
    diff: &'t Diff<'a>,
    noise: Noise,
    credits: Credits,
    /// Smaller growth fails nothing alone.
    min_change: u64,
    /// Smaller growth is not worth another round.
    notable: u64,
    /// Of `SIGNIFICANCE`, for this look.
    share: f64,
    claims: Vec<Claim>,
    small_changes: Option<SmallChanges>,
    /// The kind of request, where the sides are one mean request each.
    request: Option<&'t str>,
    /// The growth and the index of each function that is over its limit and too small to have a claim.
    tiny: Vec<(u64, usize)>,
}

impl<'t, 'a> Trial<'t, 'a> {
    pub fn new(gate: &'t Gate, diff: &'t Diff<'a>, noise: Noise, share: f64) -> Result<Self> {
        let is_unknown = matches!(noise, Noise::Unknown);
        let usual = if is_unknown { COARSE_MIN_CHANGE } else { FINE_MIN_CHANGE };
        let mut trial = Self {
            gate,
            diff,
            credits: Credits::of(diff, diff.calls(), &noise),
            noise,
            min_change: gate.least_change(diff, usual)?,
            notable: gate.least_change(diff, COARSE_MIN_CHANGE)?,
            share,
            claims: Vec::new(),
            small_changes: None,
            request: None,
            tiny: Vec::new(),
        };
        trial.gather_claims()?;
        Ok(trial)
    }

    pub fn estimates(&self) -> Vec<Option<Estimate>> {
        if !self.noise.is_tested() {
            return Vec::new();
        }
        let mut estimates = vec![None; self.diff.changes().len()];
        for claim in &self.claims {
            if let (Some(index), FailureKind::Grew | FailureKind::New) =
                (claim.function, claim.kind)
            {
                estimates[index] = claim.estimate();
            }
        }
        estimates
    }

    pub fn verdict(&self) -> Verdict {
        let (mut failures, mut undecided) = (Vec::<Failure>::new(), Vec::new());
        let mut under = self.tiny.clone();
        let mut has_doubts = false;
        for claim in &self.claims {
            // The sum speaks for functions that cannot speak for themselves.
            let is_sum = claim.kind == FailureKind::CoveredGrew;
            if is_sum && !(has_doubts && failures.is_empty()) {
                continue;
            }
            match claim.outcome() {
                Outcome::Fails => failures.push(self.failure(claim)),
                Outcome::MayBeChance => {
                    has_doubts = true;
                    undecided.push(self.undecided(claim));
                }
                Outcome::TooSmall if claim.kind != FailureKind::TotalGrew => {
                    under.extend(claim.function.map(|it| (claim.growth(), it)));
                }
                Outcome::TooSmall | Outcome::Passes => {}
            }
        }
        under.iter_mut().for_each(|it| it.0 = u64::MAX - it.0);
        under.indirect_sort();
        let listed = under.iter().take(MOST_UNDER_MIN_CHANGE).map(|&(_, index)| {
            let is_own =
                |it: &&Claim| it.function == Some(index) && it.kind != FailureKind::TotalGrew;
            self.failure(self.claims.iter().find(is_own).unwrap_or(&self.untested_claim(index)))
        });
        Verdict {
            failures,
            undecided,
            under_min_change: listed.collect(),
            count_under_min_change: under.len(),
            small_changes: self.small_changes,
            estimates: self.estimates(),
            rules_out_growth: self.claims.iter().all(|claim| claim.rules_out_growth(self.notable)),
            min_change: self.min_change,
            lacks_samples: self.diff.is_sampled() && !self.noise.is_tested(),
            ..self.gate.blank_verdict(self.diff)
        }
    }

    /// For whoever tests the figures in its own way: each one's growth, with its
    /// [room](Claim::room).
    pub fn rooms(&self) -> impl Iterator<Item = (Failure, Option<f64>)> {
        self.claims.iter().map(|claim| (self.failure(claim), claim.room(self.notable)))
    }

    fn failure(&self, claim: &Claim) -> Failure {
        let changes = self.diff.changes();
        let name = match (claim.function, self.small_changes) {
            (Some(index), _) => changes[index].name().to_owned(),
            (_, Some(small)) if claim.kind == FailureKind::SmallChanges => {
                format!("{} with small changes", text::counted(small.changed as u64, "function"))
            }
            _ if claim.kind == FailureKind::CoveredGrew => "the covered time".to_owned(),
            _ => self.request.unwrap_or_default().to_owned(),
        };
        let counted = claim.function.filter(|_| self.diff.has_calls());
        let is_of_self_time = matches!(claim.kind, FailureKind::Grew | FailureKind::New);
        Failure {
            kind: claim.kind,
            name,
            time: claim.time,
            amounts: self.diff.amounts(claim.time),
            is_credited: is_of_self_time
                && claim.function.is_some_and(|it| self.credits.net(it) > 0),
            calls: counted.map(|index| self.diff.through_rename(index, Function::calls)),
            estimate: claim.estimate(),
            request: self.request.map(str::to_owned),
            is_trimmed: false,
            is_undecided: false,
            samples_needed: None,
        }
    }

    fn undecided(&self, claim: &Claim) -> Failure {
        let samples_needed = claim.test.as_ref().and_then(|test| {
            let factor = self.noise.samples_needed(&test.series, test.allowed_chance)?;
            Some((self.diff.samples()[1]? as f64 * factor).ceil() as u64)
        });
        Failure { is_undecided: true, samples_needed, ..self.failure(claim) }
    }
}
