//! pprof's `profile.proto`.
//!
//! Samples refer to tables that may come after them, so they are set aside and read second.

mod schema;
mod tables;

use self::schema::sample;
use self::tables::{Tables, lacking};
use super::{cut_off, no_such_type, unit_named};
use crate::scan::protobuf::{self, Field, Garbled};
use crate::{Context, Fault, Head, Likeness};
use selftime_core::base::error::{Error, ErrorKind, Position, Result};
use selftime_core::base::limits;
use selftime_core::base::options::Options;
use selftime_core::base::problem::ProblemKind;
use selftime_core::base::time::Unit;
use selftime_core::collect::needs::Has;
use selftime_core::collect::{Collector, Samples};
use selftime_core::input::Source;
use selftime_core::order::Spill;
use selftime_core::profile::{Sampling, Tally};

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    Likeness::of(schema::is_profile(head.bytes), false)
}

pub(crate) fn read<'a>(
    source: &mut Source<'_>,
    Context { options, file, .. }: Context<'a>,
) -> Result<Collector<'a>> {
    let mut samples = Samples::new(options, file, "pprof profiles", Has::default())?;
    let mut tables = Tables::default();
    let mut set_aside = Spill::holding(options.resources.memory / 4);
    let mut first_sample = None;
    each_field(source, |field, encoded, offset| match field.number {
        schema::SAMPLE => {
            first_sample.get_or_insert(offset);
            Ok(set_aside.append(encoded)?)
        }
        _ => tables.take(field),
    })?;
    let values = Values::choose(&tables, options, &mut samples)?;
    let locations = tables.locations(&samples.symbols)?;

    let (mut ids, mut numbers, mut stack) = (Vec::new(), Vec::new(), Vec::new());
    // Writers keep the samples together, so these offsets are those in the file.
    let mut encoded = Source::spilled(&set_aside, 0..set_aside.end(), first_sample.unwrap_or(0));
    each_field(&mut encoded, |field, _, offset| {
        options.resources.progress.check()?;
        read_sample(field.bytes, &mut ids, &mut numbers)?;
        stack.clear();
        for &id in &ids {
            let symbols = locations.get(id).ok_or_else(|| lacking("location", id))?;
            limits::DEPTH.check(stack.len())?;
            stack.extend(symbols.iter().copied());
        }
        match values.weight(&numbers)? {
            Some(weight) => samples.add(stack.iter().rev().copied(), weight)?,
            None => samples.problems.report(ProblemKind::InvalidEvent, Position::Byte(offset)),
        }
        Ok(())
    })?;
    Ok(samples.into())
}

/// Gives `visit` each field of the outermost message, with its encoding and its offset.
fn each_field(
    source: &mut Source<'_>,
    mut visit: impl FnMut(Field<'_>, &[u8], u64) -> Result<(), Fault>,
) -> Result<()> {
    while !source.peek(1)?.is_empty() {
        let (bytes, offset) = (source.buffered(), source.offset());
        let mut rest = bytes;
        let Some(field) = protobuf::field(&mut rest) else {
            if source.peek_further()? {
                continue;
            }
            return Err(cut_off(source));
        };
        let length = bytes.len() - rest.len();
        visit(field, &bytes[..length], offset).map_err(|fault| match fault {
            Fault::Failed(error) => error.at(Position::Byte(offset)),
            Fault::Unusable(()) => Error::malformed("a message of the pprof profile is garbled")
                .at(Position::Byte(offset))
                .with_fix("record or copy it again"),
        })?;
        source.consume(length);
    }
    if source.was_cut() { Err(cut_off(source)) } else { Ok(()) }
}

#[inline(always)]
fn read_sample(
    mut message: &[u8],
    ids: &mut Vec<u64>,
    values: &mut Vec<u64>,
) -> Result<(), Garbled> {
    ids.clear();
    values.clear();
    while !message.is_empty() {
        let (field, is_packed) = protobuf::field_with_form(&mut message).ok_or(Garbled)?;
        match field.number {
            sample::LOCATION => protobuf::unpack(field, is_packed, |id| ids.push(id))?,
            sample::VALUE => protobuf::unpack(field, is_packed, |value| values.push(value))?,
            _ => {}
        }
    }
    Ok(())
}

/// Which of a sample's values is its weight, and how its number of samples is known.
struct Values {
    index: usize,
    /// From the value to the unit of the figures.
    scale: u64,
    count_index: Option<usize>,
    /// What one sample adds to the value.
    period: Option<u64>,
}

impl Values {
    fn choose(tables: &Tables, options: &Options, samples: &mut Samples<'_>) -> Result<Self> {
        let names = tables.sample_types.iter().map(|&[name, _]| tables.string(name));
        let names = names.collect::<Result<Vec<_>>>()?;
        let find = |name: &[u8]| names.iter().position(|&it| it == name);
        let index = match &options.sample_type {
            Some(wanted) => find(wanted.as_bytes())
                .ok_or_else(|| no_such_type(wanted, names.iter().copied()))?,
            None => find(tables.string(tables.default_type)?)
                .filter(|_| tables.default_type != 0)
                .or(names.len().checked_sub(1))
                .ok_or_else(|| Error::new(ErrorKind::NoCalls, "the profile has no sample types"))?,
        };
        let unit_name = tables.string(tables.sample_types[index][1])?;
        let (unit, exponent) = unit_named(&String::from_utf8_lossy(unit_name));
        // A heap profile has a period too, but its values are estimates and no multiples of that.
        let has_period = unit != Unit::Bytes
            && tables.period > 0
            && tables.string(tables.period_type[1])? == unit_name;
        let values = Self {
            index,
            scale: 10u64.pow(exponent),
            count_index: find(b"samples"),
            period: has_period.then_some(tables.period),
        };
        samples.unit = unit;
        samples.has_counts = values.count_index.is_some() || has_period;
        let is_usual = Sampling::is_usual(names[index]);
        samples.kind = (!is_usual).then(|| String::from_utf8_lossy(names[index]).into());
        Ok(values)
    }

    /// `None` where the value is missing or, as in a difference of profiles, negative.
    #[inline(always)]
    fn weight(&self, values: &[u64]) -> Result<Option<Tally>> {
        let at = |index: usize| values.get(index).copied().filter(|&it| it.cast_signed() >= 0);
        let Some(value) = at(self.index) else { return Ok(None) };
        let count = match self.count_index {
            Some(index) => at(index),
            None => Some(self.period.map_or(1, |period| value.div_ceil(period))),
        };
        let sum = value.checked_mul(self.scale).ok_or_else(limits::overflow)?;
        Ok(count.map(|count| Tally::of_many(count, sum)))
    }
}
