//! Version 1, which is only read. It must open for ever, so these structs never change.

use serde::Deserialize;

use super::corrupted;
use super::figures::{Path, SavedFigures, SavedSketch};
use super::remarks::SavedPosition;
use super::sections::parse;
use crate::base::error::Result;
use crate::base::problem::{Problem, ProblemKind};
use crate::base::time::Unit;
use crate::profile::Profile;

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
    let mut profile = Profile::empty(unit, body.grouping.to_owned());
    profile.is_incomplete = body.is_incomplete;
    profile.counts_async = body.counts_async;
    profile.has_exclusive_ends = body.has_exclusive_ends;
    profile.list_length = body.list_length;
    profile.provenance = None;
    SavedFigures {
        names: body.names,
        paths: body.paths,
        critical: Vec::new(),
        spreads: body.spreads,
    }
    .restore(&mut profile)?;
    for SavedProblem { kind, count, file, position, time } in body.problems {
        let kind = *ProblemKind::ALL.get(usize::from(kind)).ok_or_else(corrupted)?;
        let (file, position) = (file.to_owned(), position.into());
        profile.problems.add(Problem { kind, count, file, position, time, crossing: None });
    }
    Ok(profile)
}
