//! pprof's `profile.proto`.
//!
//! Samples refer to tables that may come after them, so they are set aside and read second.

mod labels;
mod locations;
mod merged;
mod pruning;
mod schema;
mod tables;
mod values;

use self::labels::Labels;
use self::locations::Locations;
use self::merged::Merged;
use self::schema::sample;
use self::tables::Tables;
use self::values::{Values, Weight};
use super::cut_off;
use crate::scan::protobuf::{self, Field, Garbled};
use crate::{Context, Fault, Head, Likeness};
use selftime_core::base::error::{Error, Position, Result, quoted};
use selftime_core::base::limits::STACK_FRAMES;
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Options;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::needs::Has;
use selftime_core::collect::{Collector, Samples, SymbolTable};
use selftime_core::input::Source;
use selftime_core::order::Spill;

const OTHER_TYPE: NoteKind = NoteKind {
    name: "other-sample-type",
    words: |note| message![note.subject.clone(), "; ", Setting::SampleType, " chooses"],
};

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    Likeness::of(schema::is_profile(head.bytes), false)
}

pub(crate) fn read<'a>(
    source: &mut Source<'_>,
    Context { options, file, .. }: Context<'a>,
) -> Result<Collector<'a>> {
    let new_samples = || Samples::new(options, file, "pprof profiles", Has::default());
    let symbols = new_samples()?.symbols;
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
    let usual_type = tables.sample_type(options.sample_type.as_deref())?;
    let locations = Locations::new(&tables, &symbols, options)?;
    let offset = first_sample.unwrap_or(0);
    let file = File { options, tables: &tables, symbols, locations, set_aside, offset };

    // Nearly every profile is done with one pass. The others show in it what they need.
    let (mut sample_type, mut merges) = (usual_type, file.locations.has_wide_ones());
    loop {
        let mut samples = new_samples()?;
        match file.add_to(&mut samples, sample_type, merges)? {
            Pass::Negative => merges = true,
            Pass::Weightless { other } if options.sample_type.is_none() => sample_type = other,
            Pass::Whole | Pass::Weightless { .. } => {
                let [usual, shown] = [usual_type, sample_type].map(|it| tables.type_name(it));
                let (usual, shown) = (quoted(usual?), quoted(shown?));
                let subject = format!("every {usual} is 0, so this is {shown}");
                samples.notes.add_about(OTHER_TYPE, subject, (sample_type != usual_type).into());
                return Ok(samples.into());
            }
        }
    }
}

struct File<'a> {
    options: &'a Options,
    tables: &'a Tables,
    symbols: SymbolTable,
    locations: Locations,
    set_aside: Spill,
    /// Of the first sample. Writers keep the samples together, so the other offsets follow.
    offset: u64,
}

/// How a pass over the samples has ended.
enum Pass {
    Whole,
    /// A value is below zero, and has to be taken from others.
    Negative,
    /// The values of this type are all 0, and those of the `other` type are not.
    Weightless {
        other: usize,
    },
}

impl File<'_> {
    /// With `merges`, equal stacks are added up before they count.
    fn add_to(&self, samples: &mut Samples<'_>, sample_type: usize, merges: bool) -> Result<Pass> {
        samples.symbols = self.symbols.clone();
        let mut values = Values::new(self.tables, sample_type, samples)?;
        let mut labels = Labels::new(self.tables, &self.symbols);
        let mut stacks = self.locations.stacks();
        let (mut merged, mut ids) = (merges.then(Merged::default), Vec::new());
        let mut has_negative = false;
        let mut encoded = Source::spilled(&self.set_aside, 0..self.set_aside.end(), self.offset);
        each_field(&mut encoded, |field, _, offset| {
            self.options.resources.progress.check()?;
            read_sample(field.bytes, &mut ids, &mut values)?;
            let label = labels.of_sample(field.bytes)?;
            match (values.weight()?, &mut merged) {
                (None, _) => {
                    samples.problems.report(ProblemKind::InvalidEvent, Position::Byte(offset));
                }
                (Some(weight), Some(merged)) => merged.add(&ids, label, weight)?,
                (Some(Weight::Negative(_)), None) => has_negative = true,
                (Some(Weight::Positive(weight)), None) => {
                    let stack = labels.attach(label, stacks.of(&ids)?)?;
                    samples.add(stack.iter().rev().copied(), weight)?;
                }
            }
            Ok(())
        })?;
        if let Some(merged) = merged {
            merged.add_to(samples, &mut stacks, &mut labels)?;
        }
        stacks.add_note(&mut samples.notes);
        Ok(match values.better_type() {
            Some(other) => Pass::Weightless { other },
            None if has_negative => Pass::Negative,
            None => Pass::Whole,
        })
    }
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
fn read_sample(mut message: &[u8], ids: &mut Vec<u64>, values: &mut Values) -> Result<(), Fault> {
    ids.clear();
    values.begin_sample();
    while !message.is_empty() {
        let (field, is_packed) = protobuf::field_with_form(&mut message).ok_or(Garbled)?;
        match field.number {
            sample::LOCATION => {
                // Counted before they are unpacked, since each takes eight times the room then.
                if ids.len() + field.bytes.len() >= STACK_FRAMES.most {
                    let packed = field.bytes.iter().filter(|&&byte| byte < 0x80).count();
                    STACK_FRAMES.check(ids.len() + packed.max(1))?;
                }
                protobuf::unpack(field, is_packed, |id| ids.push(id))?;
            }
            sample::VALUE => protobuf::unpack(field, is_packed, |value| values.take(value))?,
            _ => {}
        }
    }
    Ok(())
}
