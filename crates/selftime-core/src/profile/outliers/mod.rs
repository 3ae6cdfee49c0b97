//! What the slowest calls of a function spend their time on, beside the typical ones.

mod finder;
mod histogram;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

pub use self::finder::OutlierFinder;
use self::histogram::{Histogram, WHOLE};
use super::{MeanChange, Profile, print_table};
use crate::base::call_query::{CallQuery, Fit};
use crate::base::error::{Error, Result};
use crate::base::ids::RowId;
use crate::base::message::Setting;
use crate::base::text;
use crate::base::time::Unit;

/// One call in so many is among the slowest.
const SLOWEST_ONE_IN: u64 = 20;

/// What a walk has gathered for [`Outliers`].
#[derive(Clone)]
pub struct CallsByDuration {
    /// As the user has given it.
    name: String,
    /// The row whose name fits best.
    function: Option<(Fit, RowId)>,
    /// Another row fits as well.
    has_rival: bool,
    histogram: Histogram,
}

/// The name; the fit and row of the function; whether it has a rival; digits; and the cells.
pub(super) type PackedOutliers = (String, Option<(Fit, u32)>, bool, u32, Vec<([u64; 3], u32)>);

impl CallsByDuration {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            function: None,
            has_rival: false,
            histogram: Histogram::default(),
        }
    }

    /// `row_here` translates the rows of `other`.
    pub(super) fn merge(&mut self, other: Self, row_here: &[RowId]) -> Result<()> {
        if self.name != other.name {
            return Err(Error::usage("the outliers are of different functions")
                .with_fix("ask both analyses for the same"));
        }
        let Some((fit, row)) = other.function.map(|(fit, row)| (fit, row_here[row])) else {
            return Ok(());
        };
        if self.function.is_none_or(|(best, _)| fit < best) {
            *self = Self { function: Some((fit, row)), ..Self::new(&other.name) };
        }
        if let Some((_, ours)) = self.function.filter(|&(best, _)| best == fit) {
            self.has_rival |= other.has_rival || ours != row;
            self.histogram.absorb(other.histogram, row_here)?;
        }
        Ok(())
    }

    /// With each row moved to `new_rows[row]`.
    pub(super) fn moved(self, new_rows: &[RowId]) -> Result<Self> {
        let mut moved = Self::new(&self.name);
        moved.merge(self, new_rows).map(|()| moved)
    }

    pub(super) fn pack(&self) -> PackedOutliers {
        let cells = self.histogram.cells.iter();
        let cells =
            cells.map(|(&(duration, row), &[time, calls])| ([duration, time, calls], row.0));
        let function = self.function.map(|(fit, row)| (fit, row.0));
        (self.name.clone(), function, self.has_rival, self.histogram.digits, cells.collect())
    }

    /// `None` if it does not fit a profile with these rows, which `row_here` translates.
    pub(super) fn unpack(packed: PackedOutliers, row_here: &[RowId]) -> Option<Self> {
        let (name, function, has_rival, digits, cells) = packed;
        let is_row = |row: u32| (row as usize) < row_here.len();
        let is_sound = digits > 0
            && function.is_none_or(|(_, row)| is_row(row))
            && cells.iter().all(|&(_, row)| row == WHOLE.0 || is_row(row));
        let cells = cells
            .into_iter()
            .map(|([duration, time, calls], row)| ((duration, RowId(row)), [time, calls]));
        let (function, cells) = (function.map(|(fit, row)| (fit, RowId(row))), cells.collect());
        let unpacked = Self { name, function, has_rival, histogram: Histogram { digits, cells } };
        is_sound.then(|| unpacked.moved(row_here).ok())?
    }

    /// By row, the mean self time and calls under the calls of these `ranks`, counted from the
    /// fastest. `counts` has the calls in each bucket. One that lies partly in `ranks` counts in part.
    fn means(
        &self,
        counts: &BTreeMap<u64, u64>,
        ranks: &Range<u64>,
    ) -> BTreeMap<RowId, (u64, f64)> {
        // Only two buckets can count in part. Each sum is rounded once, so the order does not matter.
        const SCALE: u128 = 1 << 30;
        let mut faster = 0u64;
        let shares = counts.iter().map(|(&duration, &count)| {
            let first = faster;
            faster = faster.saturating_add(count);
            (duration, (faster.min(ranks.end).saturating_sub(first.max(ranks.start)), count))
        });
        let shares: BTreeMap<_, _> = shares.filter(|(_, (part, _))| *part > 0).collect();
        let mut sums = BTreeMap::<RowId, [u128; 2]>::new();
        for ((duration, row), cell) in &self.histogram.cells {
            let Some(&(part, count)) = shares.get(duration) else { continue };
            for (sum, &value) in sums.entry(*row).or_default().iter_mut().zip(cell) {
                let (product, count) = (u128::from(value) * u128::from(part), u128::from(count));
                *sum += product / count * SCALE + product % count * SCALE / count;
            }
        }
        let size = u128::from(ranks.end - ranks.start) * SCALE;
        let mean = |[time, calls]: [u128; 2]| {
            (((time + size / 2) / size) as u64, calls as f64 / size as f64)
        };
        sums.into_iter().map(|(row, sums)| (row, mean(sums))).collect()
    }
}

/// The slowest 5% of a function's calls beside its typical ones, which are the middle half. Each
/// pair of figures is that of a typical call, and then that of a slow one.
#[derive(Clone, Debug, PartialEq)]
pub struct Outliers {
    name: String,
    unit: Unit,
    all_calls: u64,
    calls: [u64; 2],
    duration: [u64; 2],
    changes: Vec<MeanChange>,
}

impl Outliers {
    /// The function's whole name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many calls were ranked. One within another of the same function is part of that.
    pub fn all_calls(&self) -> u64 {
        self.all_calls
    }

    /// How many of them are typical, and how many slow.
    pub fn calls(&self) -> [u64; 2] {
        self.calls
    }

    /// Their mean durations.
    pub fn duration(&self) -> [u64; 2] {
        self.duration
    }

    /// The function itself and each one under it. First comes the one that takes the most self time
    /// in a slow call beyond what it takes in a typical one.
    pub fn changes(&self) -> &[MeanChange] {
        &self.changes
    }
}

/// A table of the first 20 functions, then the durations.
impl fmt::Display for Outliers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = |time| text::time(time, self.unit);
        let rows = self.changes.iter().map(|change| {
            let [typical, slowest] = change.self_time().map(time);
            ([typical, slowest, text::signed(change.self_time_change(), time)], change.name())
        });
        print_table(f, ["typical", "slowest", "change"], rows)?;
        write!(f, "A call: {}.", text::growth(self.duration, time))
    }
}

impl Profile {
    /// What `Analyzer::outliers` has asked for. `Analyzer::only` chooses among its functions.
    ///
    /// # Errors
    ///
    /// Where they were not asked for, the name fits no function or several, that has one call only,
    /// or an input holds no single calls, as a saved or sampled profile does not.
    pub fn outliers(&self) -> Result<Outliers> {
        let lacking = || self.lacks("no single calls");
        let found = self.details.outliers().get("outliers", Setting::Outliers, lacking)?;
        let Some((_, function)) = found.function.filter(|_| !found.has_rival) else {
            return Err(self.no_single_fit(found));
        };
        let name = self.figures.label(function).to_owned();
        let whole = found.histogram.cells.iter().filter(|((_, row), _)| *row == WHOLE);
        let counts: BTreeMap<_, _> =
            whole.map(|(&(duration, _), &[_, calls])| (duration, calls)).collect();
        let all_calls = counts.values().fold(0u64, |sum, &count| sum.saturating_add(count));
        if all_calls < 2 {
            return Err(Error::usage(format!(
                "{} has one call, so none is slower than another",
                text::quoted(&name)
            ))
            .with_fix(
                "name a function that runs many times, such as a frame, a step or a request",
            ));
        }
        let first_slow = all_calls - all_calls.div_ceil(SLOWEST_ONE_IN);
        let groups =
            [all_calls / 4..first_slow.min(all_calls - all_calls / 4), first_slow..all_calls];
        let means = groups.each_ref().map(|ranks| found.means(&counts, ranks));
        let of_row = |row| means.each_ref().map(|it| it.get(&row).copied().unwrap_or_default());
        let is_listed = |&row: &RowId| {
            means.iter().any(|it| it.contains_key(&row)) && self.figures.has_chosen(row)
        };
        let changes = self.figures.rows().filter(is_listed).map(|row| {
            MeanChange::new(
                self.figures.label(row),
                of_row(row).map(|it| it.0),
                of_row(row).map(|it| it.1),
            )
        });
        let mut changes: Vec<_> = changes.collect();
        changes.sort_unstable_by(|a, b| {
            (b.self_time_change(), a.name()).cmp(&(a.self_time_change(), b.name()))
        });
        let (calls, duration) = (groups.map(|it| it.end - it.start), of_row(WHOLE).map(|it| it.0));
        Ok(Outliers { name, unit: self.unit(), all_calls, calls, duration, changes })
    }

    fn no_single_fit(&self, found: &CallsByDuration) -> Error {
        const MOST_LISTED: usize = 5;
        let (query, name) = (CallQuery::new(&found.name), text::quoted(&found.name));
        let Some((fit, _)) = found.function else {
            return Error::usage(format!("no call of a function like {name} is there"))
                .with_fix("check the name and the filters");
        };
        let labels = self.figures.ranking().into_iter().map(|row| self.figures.label(row));
        let alike =
            labels.filter(|label| query.fit(label).is_some_and(|it| it <= fit.max(Fit::Part)));
        let alike: Vec<_> = alike.take(MOST_LISTED).map(text::quoted).collect();
        Error::usage(format!("{name} fits several functions, such as {}", alike.join(", ")))
            .with_fix("give the whole name")
    }
}
