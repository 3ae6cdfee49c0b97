//! What the slowest calls of a function spend their time on, beside the typical ones.

mod finder;
mod histogram;
mod sums;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

pub use self::finder::OutlierFinder;
pub use self::histogram::HISTOGRAM_BYTES;
use self::histogram::{Bucket, Histogram};
use self::sums::Cell;
use super::{MeanChange, Profile, print_table};
use crate::base::call_query::{CallQuery, Fit};
use crate::base::error::{Error, Result};
use crate::base::ids::RowId;
use crate::base::message::Setting;
use crate::base::sorting::IndirectSort;
use crate::base::text;
use crate::base::time::Unit;

/// One call in so many is among the slowest.
const SLOWEST_ONE_IN: u64 = 20;

/// What a walk has gathered for [`Outliers`].
#[derive(Clone, Default)]
pub struct CallsByDuration {
    /// As the user has given it.
    name: String,
    /// The row whose name fits best.
    function: Option<(Fit, RowId)>,
    /// Another row fits as well.
    has_rival: bool,
    histogram: Histogram,
}

/// The name; the fit and row of the function; whether it has a rival; digits; and the buckets.
pub(super) type PackedOutliers = (String, Option<(Fit, u32)>, bool, u32, Vec<PackedBucket>);
/// The rounded duration, the calls and the sum of their durations; each row, self time and calls.
type PackedBucket = ([u64; 3], Vec<[u64; 3]>);

impl CallsByDuration {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    fn is_outdone_by(&self, fit: Fit) -> bool {
        self.function.is_none_or(|(best, _)| fit < best)
    }

    /// Says whether the calls of this row belong here. A better fit drops those so far.
    fn admit(&mut self, fit: Fit, row: RowId, has_rival: bool) -> bool {
        if self.is_outdone_by(fit) {
            *self = Self { function: Some((fit, row)), ..Self::new(&self.name) };
        }
        let equal = self.function.filter(|&(best, _)| best == fit);
        self.has_rival |= equal.is_some_and(|(_, ours)| has_rival || ours != row);
        equal.is_some()
    }

    /// `row_here` translates the rows of `other`.
    pub(super) fn merge(&mut self, mut other: Self, row_here: &[RowId]) -> Result<()> {
        if self.name != other.name {
            return Err(Error::usage("the outliers are of different functions")
                .with_fix("ask both analyses for the same"));
        }
        other.move_rows(row_here);
        if other.function.is_some_and(|(fit, row)| self.admit(fit, row, other.has_rival)) {
            self.histogram.absorb(other.histogram)?;
        }
        self.histogram.settle()
    }

    /// Moves each row to `new_rows[row]`.
    pub(super) fn move_rows(&mut self, new_rows: &[RowId]) {
        self.function = self.function.map(|(fit, row)| (fit, new_rows[row]));
        for bucket in self.histogram.buckets.values_mut() {
            bucket.cells.iter_mut().for_each(|cell| cell.row = new_rows[cell.row]);
        }
    }

    pub(super) fn pack(&self) -> PackedOutliers {
        let buckets = self.histogram.buckets.iter().map(|(&each, bucket)| {
            let cells = bucket.cells.iter().map(|it| [it.row.0.into(), it.self_time, it.calls]);
            ([each, bucket.calls, bucket.duration], cells.collect())
        });
        let function = self.function.map(|(fit, row)| (fit, row.0));
        (self.name.clone(), function, self.has_rival, self.histogram.digits, buckets.collect())
    }

    /// `None` if it does not fit a profile with these rows, which `row_here` translates.
    pub(super) fn unpack(packed: PackedOutliers, row_here: &[RowId]) -> Option<Self> {
        let (name, function, has_rival, digits, buckets) = packed;
        let here = |row: u64| row_here.get(usize::try_from(row).ok()?).copied();
        let cell =
            |[row, self_time, calls]: [u64; 3]| Some(Cell { row: here(row)?, self_time, calls });
        let mut histogram = (digits > 0).then(|| Histogram::with_digits(digits))?;
        for ([each, calls, duration], cells) in buckets {
            let cells: Option<Vec<_>> = cells.into_iter().map(cell).collect();
            histogram.add(each, [calls, duration], &cells?).ok()?;
        }
        let function = match function {
            Some((fit, row)) => Some((fit, here(row.into())?)),
            None => None,
        };
        Some(Self { name, function, has_rival, histogram })
    }
}

/// The mean call among some.
struct Mean {
    duration: u64,
    /// By row, the self time and the calls under it.
    rows: Vec<(u64, f64)>,
}

impl Mean {
    /// Of the calls of these `ranks`, counted from the fastest. A bucket that lies partly in them
    /// counts in part.
    fn of(buckets: &BTreeMap<u64, &Bucket>, ranks: &Range<u64>, rows: usize) -> Self {
        // Sums are fixed-point numbers, so that the order of the cells does not matter.
        const SCALE: u128 = 1 << 30;
        let (mut duration, mut sums, mut faster) = (0, vec![[0; 2]; rows], 0u64);
        for bucket in buckets.values() {
            let first = faster;
            faster = faster.saturating_add(bucket.calls);
            let part = faster.min(ranks.end).saturating_sub(first.max(ranks.start));
            if part == 0 {
                continue;
            }
            let share = |value: u64| {
                if part == bucket.calls {
                    return u128::from(value) * SCALE;
                }
                let (product, count) =
                    (u128::from(value) * u128::from(part), u128::from(bucket.calls));
                product / count * SCALE + product % count * SCALE / count
            };
            duration += share(bucket.duration);
            for &Cell { row, self_time, calls } in &bucket.cells {
                sums[row] = [sums[row][0] + share(self_time), sums[row][1] + share(calls)];
            }
        }
        let size = u128::from(ranks.end - ranks.start) * SCALE;
        let time = |sum: u128| ((sum + size / 2) / size) as u64;
        let rows = sums.into_iter().map(|[own, calls]| (time(own), calls as f64 / size as f64));
        Self { duration: time(duration), rows: rows.collect() }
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
        let buckets: BTreeMap<_, _> =
            found.histogram.buckets.iter().map(|(&each, bucket)| (each, bucket)).collect();
        let all_calls = buckets.values().fold(0u64, |sum, it| sum.saturating_add(it.calls));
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
        let means = groups.each_ref().map(|it| Mean::of(&buckets, it, self.figures.names().len()));
        let of_row = |row: RowId| means.each_ref().map(|it| it.rows[row]);
        let is_listed = |&row: &RowId| of_row(row) != [(0, 0.0); 2] && self.figures.has_chosen(row);
        let changes = self.figures.rows().filter(is_listed).map(|row| {
            MeanChange::new(
                self.figures.label(row),
                of_row(row).map(|it| it.0),
                of_row(row).map(|it| it.1),
            )
        });
        let mut changes: Vec<_> = changes.collect();
        changes.indirect_sort_by(|a, b| {
            (b.self_time_change(), a.name()).cmp(&(a.self_time_change(), b.name()))
        });
        let (calls, duration) = (groups.map(|it| it.end - it.start), means.map(|it| it.duration));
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
