//! pprof's `profile.proto`, gzipped: a sample for each path, with its calls and its self time.

use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use prost::Message;

use super::{Subject, Written};
use selftime_core::base::limits::{self, EXPORT_BYTES};
use selftime_core::base::text;
use selftime_core::base::time::Unit;
use selftime_core::profile::Tally;

/// Messages that follow each other add up to one, so the profile is written a piece at a time.
#[derive(Message)]
struct Piece {
    #[prost(message, repeated, tag = "1")]
    sample_types: Vec<ValueType>,
    #[prost(message, optional, tag = "2")]
    sample: Option<Sample>,
    #[prost(message, optional, tag = "4")]
    location: Option<Location>,
    #[prost(message, optional, tag = "5")]
    function: Option<Function>,
    #[prost(string, repeated, tag = "6")]
    strings: Vec<String>,
    #[prost(message, optional, tag = "11")]
    period_type: Option<ValueType>,
    #[prost(uint64, tag = "12")]
    period: u64,
}

#[derive(Message)]
struct ValueType {
    #[prost(uint64, tag = "1")]
    kind: u64,
    #[prost(uint64, tag = "2")]
    unit: u64,
}

#[derive(Message)]
struct Sample {
    /// Innermost first.
    #[prost(uint64, repeated, tag = "1")]
    locations: Vec<u64>,
    #[prost(uint64, repeated, tag = "2")]
    values: Vec<u64>,
}

#[derive(Message)]
struct Location {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(message, optional, tag = "4")]
    line: Option<Line>,
}

#[derive(Message)]
struct Line {
    #[prost(uint64, tag = "1")]
    function: u64,
}

#[derive(Message)]
struct Function {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "2")]
    name: u64,
}

pub(super) fn write(out: &mut dyn Write, Subject { profile, .. }: Subject<'_>) -> Written {
    const BYTES_PER_FRAME: usize = 4;
    let tree = profile.call_tree()?;
    let visits = tree.depth_first(&profile.names, |_| 0);
    let samples =
        || visits.iter().filter(|visit| tree[visit.id].calls > 0 || tree[visit.id].self_time > 0);
    EXPORT_BYTES
        .check(samples().fold(0usize, |size, visit| {
            size.saturating_add((visit.depth + 1) * BYTES_PER_FRAME)
        }))?;
    // pprof's values are signed.
    i64::try_from(profile.covered).map_err(|_| limits::overflow())?;

    let mut out = BufWriter::new(GzEncoder::new(out, Compression::fast()));
    let mut write = |piece: Piece| out.write_all(&piece.encode_to_vec());
    let unit = match profile.unit {
        Unit::Nanoseconds => "nanoseconds",
        Unit::Samples => "count",
        Unit::Bytes => "bytes",
        _ => "ticks",
    };
    let usual_type = if profile.unit == Unit::Samples { "samples" } else { "time" };
    let strings = ["", "calls", "count", profile.sample_type().unwrap_or(usual_type), unit];
    let first_name = strings.len() as u64;
    // Where calls are unknown, their column is left out.
    let first_value = usize::from(!profile.measure.has_calls());
    let types = || [ValueType { kind: 1, unit: 2 }, ValueType { kind: 3, unit: 4 }].into_iter();
    let period = profile.sampling.weight.and_then(Tally::period);
    write(Piece {
        sample_types: types().skip(first_value).collect(),
        strings: strings.map(String::from).into(),
        period_type: period.and(types().next_back()),
        period: period.unwrap_or(0),
        ..Piece::default()
    })?;

    // Numbered as they are met, so that the file does not depend on the order of the rows.
    let (mut ids, mut last_id) = (vec![0; profile.names.len()], 0);
    for row in visits.iter().map(|visit| tree[visit.id].row) {
        if ids[row] == 0 {
            last_id += 1;
            ids[row] = last_id;
            write(Piece {
                location: Some(Location { id: last_id, line: Some(Line { function: last_id }) }),
                function: Some(Function { id: last_id, name: first_name + last_id - 1 }),
                strings: vec![text::printable(profile.names.text(row)).into_owned()],
                ..Piece::default()
            })?;
        }
    }
    for visit in samples() {
        let locations = tree.rows_upward(visit.id).map(|row| ids[row]).collect();
        let values = [tree[visit.id].calls, tree[visit.id].self_time][first_value..].to_vec();
        write(Piece { sample: Some(Sample { locations, values }), ..Piece::default() })?;
    }
    out.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?;
    Ok(())
}
