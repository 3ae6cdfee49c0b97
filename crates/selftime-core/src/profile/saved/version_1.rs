//! Version 1, which is only read. It must open for ever, so these structs never change.

use serde::Deserialize;

use super::corrupted;
use super::figures::{Path, SavedFigures, SavedSketch};
use super::remarks::SavedPosition;
use super::row_keys::SavedKeys;
use super::sections::parse;
use crate::base::error::Result;
use crate::base::problem::{Problem, ProblemKind};
use crate::base::time::Unit;
use crate::profile::{Figures, Measure, Profile, Provenance};

#[derive(Deserialize)]
struct Body<'a> {
    is_nanoseconds: bool,
    is_incomplete: bool,
    counts_async: bool,
    has_exclusive_ends: bool,
    grouping: &'a str,
    list_length: u64,
    names: Vec<&'a str>,
    paths: Vec<Path>,
    problems: Vec<SavedProblem<'a>>,
    spreads: Option<Vec<[SavedSketch; 2]>>,
}

#[derive(Deserialize)]
struct SavedProblem<'a> {
    kind: u8,
    count: u64,
    file: &'a str,
    position: SavedPosition,
    time: Option<u64>,
}

pub(super) fn decode(bytes: &[u8]) -> Result<Profile> {
    let body: Body<'_> = parse(bytes)?;
    let unit = if body.is_nanoseconds { Unit::Nanoseconds } else { Unit::Ticks };
    let figures = Figures::new(unit, Measure::WallTime, body.grouping.to_owned());
    let names = SavedKeys::default().restore(body.grouping, &body.names)?;
    let Body { paths, spreads, .. } = body;
    let mut profile = SavedFigures { names: body.names, paths, critical: Vec::new(), spreads }
        .restore(figures, names)?;
    profile.details = profile.details.with_list_length(body.list_length);
    profile.diagnostics.mark_incomplete_if(body.is_incomplete);
    profile.provenance = Provenance::with_history(None);
    profile.provenance.add_switches(body.counts_async, body.has_exclusive_ends);
    for SavedProblem { kind, count, file, position, time } in body.problems {
        let kind = *ProblemKind::ALL.get(usize::from(kind)).ok_or_else(corrupted)?;
        let (file, position) = (file.to_owned(), position.into());
        profile.diagnostics.add_problem(Problem {
            file,
            time,
            ..Problem::new(kind, position, count)
        });
    }
    Ok(profile)
}
