//! Adding profiles up. The sum is exact and does not depend on the order.

use super::{Figures, Measure, Profile, SlowestCalls, Spread};
use crate::base::error::{Error, Result};
use crate::base::limits::{self, add};
use crate::base::message::{Setting, message};

impl Profile {
    /// Adds `other` to this profile, as if their traces had been analysed together.
    ///
    /// # Errors
    ///
    /// Where the measures or the units differ or a sum overflows.
    pub fn merge(mut self, mut other: Self) -> Result<Self> {
        self.check_comparable(&other)?;
        let was_labelled = self.name_by_values() | other.name_by_values();
        self.name_alike(&mut other)?;
        self.covered = add(self.covered, other.covered)?;
        let row_here = other
            .names
            .ids()
            .map(|row| self.names.intern(other.names.bytes(row)))
            .collect::<Result<Vec<_>>>()?;

        limits::lengthen(&mut self.figures, self.names.len(), Figures::default())?;
        for (&row, theirs) in row_here.iter().zip(&other.figures) {
            let ours = &mut self.figures[row];
            *ours = Figures {
                self_time: add(ours.self_time, theirs.self_time)?,
                total: add(ours.total, theirs.total)?,
                calls: add(ours.calls, theirs.calls)?,
                pauses: add(ours.pauses, theirs.pauses)?,
            };
        }
        for (&row, &theirs) in row_here.iter().zip(&other.critical) {
            limits::lengthen(&mut self.critical, self.names.len(), 0)?;
            self.critical[row] = add(self.critical[row], theirs)?;
        }
        match (&mut self.spreads, &other.spreads) {
            (Some(ours), Some(theirs)) => {
                limits::lengthen(ours, self.names.len(), Spread::default())?;
                for (&row, spread) in row_here.iter().zip(theirs) {
                    ours[row].merge(spread)?;
                }
            }
            _ => self.spreads = None,
        }
        match (&mut self.tree, &other.tree) {
            (Some(ours), Some(theirs)) => drop(ours.absorb(theirs, &row_here)?),
            _ => self.tree = None,
        }
        self.edge_sums.absorb(&other.edge_sums, &row_here)?;
        self.sampling.merge(&other.sampling)?;
        self.steps = None;
        self.tracks = self.tracks.merge(other.tracks, |ours, theirs| {
            limits::reserve(ours, theirs.len()).map(|()| ours.extend(theirs))
        })?;
        self.examples.clear();
        self.calls = self.calls.merge(other.calls, SlowestCalls::merge)?;
        self.groups = Default::default();
        self.has_pauses &= other.has_pauses;
        self.inputs.extend(other.inputs);
        self.files.extend(other.files);
        self.problems.merge(other.problems);
        self.provenance =
            self.provenance.zip(other.provenance).map(|(ours, theirs)| ours.merge(theirs));
        self.notes.merge(other.notes);
        self.matches.merge(other.matches.0);
        self.choices.merge(&other.choices);
        // The rows that either has chosen, and no pattern chooses all.
        if self.only.is_empty() || other.only.is_empty() {
            self.only.clear();
        } else {
            other.only.retain(|new| self.only.iter().all(|old| old.as_str() != new.as_str()));
            self.only.extend(other.only);
        }
        self.is_incomplete |= other.is_incomplete;
        self.counts_async |= other.counts_async;
        self.has_exclusive_ends |= other.has_exclusive_ends;
        self.list_length = self.list_length.max(other.list_length);
        if was_labelled {
            self.name_by_labels()?;
        }
        Ok(self)
    }

    #[doc(hidden)]
    pub fn check_comparable(&self, other: &Self) -> Result<()> {
        self.measure.check_same(other.measure)?;
        self.sampling.check_same(&other.sampling)?;
        if self.unit != other.unit && self.measure == Measure::Samples {
            let mut units = [self.unit, other.unit].map(|unit| unit.to_string());
            units.sort();
            return Err(Error::usage(format!("the units differ: {}", units.join(" and ")))
                .with_fix("record or save both in the same format"));
        }
        if self.unit != other.unit {
            return Err(Error::usage("the units differ: ticks and nanoseconds do not add up")
                .with_fix(message![
                    "give the ticks a length with ",
                    Setting::TimeUnit,
                    " or ",
                    Setting::ClockRate
                ]));
        }
        if self.grouping != other.grouping {
            let (ours, theirs) = (&self.grouping, &other.grouping);
            return Err(Error::usage(format!(
                "rows by {ours} and rows by {theirs} do not go together"
            ))
            .with_fix(message!["save every part with the same ", Setting::GroupBy]));
        }
        Ok(())
    }
}
