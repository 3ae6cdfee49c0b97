//! Each format against the same calls as `B`/`E` JSON.

use crate::Result;
use crate::generate;
use crate::measure::{Contender, megabytes, print, race, size_of};
use crate::suites::check;
use crate::synthetic::{Call, protobuf, writers};

/// Gets all the calls of the trace, in the order of their ends.
pub type Writer = fn(&[Call]) -> Vec<u8>;

/// Each holds the calls of the shape `b-e` of the same nominal size.
const SHAPES: &[(&str, Writer)] = &[
    ("csv-events", |calls| writers::csv_events(calls).into()),
    ("csv-calls", |calls| writers::csv_calls(calls).into()),
    ("ftrace", |calls| writers::ftrace(calls).into()),
    ("atrace", |calls| writers::atrace(calls).into()),
    ("speedscope", |calls| writers::speedscope(calls).into()),
    ("perfetto-events", protobuf::perfetto),
    ("perfetto-compressed", |calls| protobuf::compressed_perfetto(calls, 50_000)),
    ("perfetto-marks", protobuf::perfetto_marks),
];

pub fn writer(shape: &str) -> Option<Writer> {
    SHAPES
        .iter()
        .chain(crate::text_logs::SHAPES)
        .find(|(name, _)| *name == shape)
        .map(|&(_, writer)| writer)
}

pub fn against_json() -> Result<()> {
    let shapes = ["b-e"].into_iter().chain(SHAPES.iter().map(|&(shape, _)| shape));
    let traces = shapes
        .map(|shape| Ok((shape, generate::trace(shape, megabytes())?)))
        .collect::<Result<Vec<_>>>()?;
    for (threads, options) in [("all cores", &[][..]), ("one thread", &["--jobs", "1"])] {
        let mut contenders = Vec::new();
        for (shape, trace) in &traces {
            assert!(trace.answer == traces[0].1.answer, "{shape} holds other calls");
            let label = format!("{shape}, {}", size_of(&trace.path)?);
            contenders.push(Contender::selftime(&label, &[&[&*trace.path], options].concat()));
        }
        let results = race(&contenders)?;
        traces.iter().zip(&results).try_for_each(|((_, trace), result)| check(trace, result))?;
        print(&format!("the same calls in each format, on {threads}"), &results);
    }
    Ok(())
}
