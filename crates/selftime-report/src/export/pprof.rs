//! pprof's `profile.proto`, gzipped: a sample for each path, with its calls and its self time.

use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{Subject, Written};
use selftime_core::base::limits::{self, EXPORT_BYTES};
use selftime_core::base::text;
use selftime_core::base::time::Unit;
use selftime_core::profile::{Stamp, Tally};

// The fields of the message `Profile`.
const SAMPLE_TYPE: u64 = 1;
const SAMPLE: u64 = 2;
const LOCATION: u64 = 4;
const FUNCTION: u64 = 5;
const STRING: u64 = 6;
const PERIOD_TYPE: u64 = 11;
const PERIOD: u64 = 12;
const COMMENT: u64 = 13;

/// Protobuf's encoding of some fields. Those that follow each other add up to one message.
#[derive(Default)]
struct Fields(Vec<u8>);

impl Fields {
    fn varint(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    fn number(self, field: u64, value: u64) -> Self {
        self.varint(field << 3).varint(value)
    }

    /// A string, a nested message or packed numbers.
    fn bytes(self, field: u64, content: &[u8]) -> Self {
        let mut fields = self.varint(field << 3 | 2).varint(content.len() as u64);
        fields.0.extend_from_slice(content);
        fields
    }

    fn numbers(self, field: u64, values: impl IntoIterator<Item = u64>) -> Self {
        self.bytes(field, &values.into_iter().fold(Self::default(), Self::varint).0)
    }
}

/// Both are places in the table of strings.
fn value_type(kind: u64, unit: u64) -> Fields {
    Fields::default().number(1, kind).number(2, unit)
}

fn sample(locations_upward: impl Iterator<Item = u64>, values: &[u64]) -> Fields {
    Fields::default().numbers(1, locations_upward).numbers(2, values.iter().copied())
}

/// It has one line, in the function of the same id.
fn location(id: u64) -> Fields {
    Fields::default().number(1, id).bytes(4, &Fields::default().number(1, id).0)
}

fn function(id: u64, name: u64) -> Fields {
    Fields::default().number(1, id).number(2, name)
}

pub(super) fn write(out: &mut dyn Write, Subject { profile, .. }: Subject<'_>) -> Written {
    const BYTES_PER_FRAME: usize = 4;
    let tree = profile.call_tree()?;
    let visits = tree.depth_first(profile.figures.names(), |_| 0);
    let samples =
        || visits.iter().filter(|visit| tree[visit.id].calls > 0 || tree[visit.id].self_time > 0);
    EXPORT_BYTES
        .check(samples().fold(0usize, |size, visit| {
            size.saturating_add((visit.depth + 1) * BYTES_PER_FRAME)
        }))?;
    // pprof's values are signed.
    i64::try_from(profile.covered()).map_err(|_| limits::overflow())?;

    let mut out = BufWriter::new(GzEncoder::new(out, Compression::fast()));
    let mut write =
        |field, content: &[u8]| out.write_all(&Fields::default().bytes(field, content).0);
    let unit = match profile.unit() {
        Unit::Nanoseconds => "nanoseconds",
        Unit::Samples | Unit::Events => "count",
        Unit::Bytes => "bytes",
        _ => "ticks",
    };
    let usual_type = if profile.unit() == Unit::Samples { "samples" } else { "time" };
    let strings = ["", "calls", "count", profile.sample_type().unwrap_or(usual_type), unit];
    let first_name = strings.len() as u64;
    // Where calls are unknown, their column is left out.
    let first_value = usize::from(!profile.has_calls());
    let types = [value_type(1, 2), value_type(3, 4)];
    types[first_value..].iter().try_for_each(|it| write(SAMPLE_TYPE, &it.0))?;
    strings.iter().try_for_each(|it| write(STRING, it.as_bytes()))?;

    // Numbered as they are met, so that the file does not depend on the order of the rows.
    let (mut ids, mut last_id) = (vec![0; profile.figures.names().len()], 0);
    for row in visits.iter().map(|visit| tree[visit.id].row) {
        if ids[row] == 0 {
            last_id += 1;
            ids[row] = last_id;
            write(LOCATION, &location(last_id).0)?;
            write(FUNCTION, &function(last_id, first_name + last_id - 1).0)?;
            write(STRING, text::printable(profile.figures.label(row)).as_bytes())?;
        }
    }
    let stamp = Stamp::of(profile);
    stamp.iter().try_for_each(|stamp| write(STRING, stamp.to_string().as_bytes()))?;
    for visit in samples() {
        let locations = tree.rows_upward(visit.id).map(|row| ids[row]);
        let values = [tree[visit.id].calls, tree[visit.id].self_time];
        write(SAMPLE, &sample(locations, &values[first_value..]).0)?;
    }
    if let Some(period) = profile.figures.sampling().weight.and_then(Tally::period) {
        out.write_all(&Fields::default().bytes(PERIOD_TYPE, &types[1].0).number(PERIOD, period).0)?;
    }
    if stamp.is_some() {
        out.write_all(&Fields::default().number(COMMENT, first_name + last_id).0)?;
    }
    out.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?;
    Ok(())
}
