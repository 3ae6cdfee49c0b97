//! Which of a sample's values is its weight, and how its number of samples is known.

use super::tables::Tables;
use crate::samples::unit_named;
use selftime_core::base::error::Result;
use selftime_core::base::limits;
use selftime_core::base::time::Unit;
use selftime_core::collect::Samples;
use selftime_core::profile::{Measure, Sampling, Tally};

#[derive(Clone, Copy)]
pub(super) enum Weight {
    Positive(Tally),
    /// So much below zero, as in the difference of two profiles.
    Negative(u64),
}

pub(super) struct Values {
    types: usize,
    index: usize,
    /// From the value to the unit of the figures.
    scale: u64,
    count_index: Option<usize>,
    /// What one sample adds to the value.
    period: Option<u64>,
    /// Of the present sample.
    next_index: usize,
    value: Option<i64>,
    count: Option<i64>,
    /// Of all samples so far.
    has_weight: bool,
    last_with_weight: Option<usize>,
}

impl Values {
    /// For the sample type of this `index`. Tells `samples` what the weights will be.
    pub fn new(tables: &Tables, index: usize, samples: &mut Samples<'_>) -> Result<Self> {
        let (name, unit_name) =
            (tables.type_name(index)?, tables.string(tables.sample_types[index][1])?);
        let (unit, exponent) = unit_named(&String::from_utf8_lossy(unit_name));
        // A heap profile has a period too, but its values are estimates and no multiples of that.
        // A period of 1 is what writers put where they have none.
        let has_period = unit != Unit::Bytes
            && tables.period > 1
            && tables.string(tables.period_type[1])? == unit_name;
        let mut count_index = tables.find_type(b"samples");
        samples.unit = unit;
        samples.has_counts = count_index.is_some() || has_period;
        samples.kind = (!Sampling::is_usual(name)).then(|| String::from_utf8_lossy(name).into());
        // Our own export ends with the times, and has the calls before them if it knows those.
        if let Some(stamp) = tables.stamp().filter(|_| index + 1 == tables.sample_types.len()) {
            let calls = tables.find_type(b"calls").filter(|_| stamp.measure != Measure::Samples);
            count_index = calls.or(count_index);
            samples.adopt(stamp, calls.is_some());
        }
        Ok(Self {
            types: tables.sample_types.len(),
            index,
            scale: 10u64.pow(exponent),
            count_index,
            period: has_period.then_some(tables.period),
            next_index: 0,
            value: None,
            count: None,
            has_weight: false,
            last_with_weight: None,
        })
    }

    #[inline(always)]
    pub fn begin_sample(&mut self) {
        (self.next_index, self.value, self.count) = (0, None, None);
    }

    /// The next value of the present sample.
    #[inline(always)]
    pub fn take(&mut self, value: u64) {
        let index = self.next_index;
        self.next_index += 1;
        if index == self.index {
            self.value = Some(value.cast_signed());
            self.has_weight |= value != 0;
        }
        if Some(index) == self.count_index {
            self.count = Some(value.cast_signed());
        }
        if value != 0 && index < self.types {
            self.last_with_weight = self.last_with_weight.max(Some(index));
        }
    }

    /// Of the present sample. `None` where it lacks a value.
    #[inline(always)]
    pub fn weight(&self) -> Result<Option<Weight>> {
        let Some(value) = self.value else { return Ok(None) };
        let size = value.unsigned_abs();
        let sum = size.checked_mul(self.scale).ok_or_else(limits::overflow)?;
        let count = match self.count_index {
            _ if value < 0 => return Ok(Some(Weight::Negative(sum))),
            Some(_) => self.count.map(|count| count.max(0).unsigned_abs()),
            None => Some(self.period.map_or(1, |period| size.div_ceil(period))),
        };
        Ok(count.map(|count| Weight::Positive(Tally::of_many(count, sum))))
    }

    /// If the chosen values have all been 0: the last type that has others.
    pub fn better_type(&self) -> Option<usize> {
        self.last_with_weight.filter(|_| !self.has_weight)
    }
}
