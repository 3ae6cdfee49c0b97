//! The saved profile. `docs/saved-profiles.md` describes the format.
//!
//! The structs here *are* version 1. A new version gets structs of its own, and these stay.

use flate2::Crc;
use serde::{Deserialize, Serialize};

use super::{NodeId, Profile, Sketch, Spread, Tree};
use crate::base::error::{Error, Position, Result};
use crate::base::ids::RowId;
use crate::base::limits::SAVED_BYTES;
use crate::base::problem::{Problem, ProblemKind};
use crate::base::time::Unit;

pub(crate) const MAGIC: &[u8; 8] = b"SELFTIME";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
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
    /// By name: self times, then durations.
    spreads: Option<Vec<[SavedSketch; 2]>>,
}

#[derive(Serialize, Deserialize)]
struct Path {
    depth: u32,
    name: u32,
    calls: u64,
    self_time: u64,
}

#[derive(Serialize, Deserialize)]
struct SavedProblem<'a> {
    kind: u8,
    count: u64,
    file: &'a str,
    position: SavedPosition,
    time: Option<u64>,
}

#[derive(Serialize, Deserialize)]
enum SavedPosition {
    Entry(u64),
    Line(u64),
    Byte(u64),
}

#[derive(Serialize, Deserialize)]
struct SavedSketch {
    sum: u128,
    least: u64,
    greatest: u64,
    buckets: Vec<(u16, u64)>,
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

/// The same profile always gives the same bytes.
pub(crate) fn encode(profile: &Profile, tree: &Tree) -> Result<Vec<u8>> {
    let visits = tree.depth_first(&profile.names, |_| 0);
    let mut rows: Vec<_> = visits.iter().map(|visit| tree[visit.id].row).collect();
    profile.sort_rows(&mut rows, |_| 0);
    rows.dedup();
    let mut name_index = vec![0; profile.names.len()];
    for (index, &row) in (0..).zip(&rows) {
        name_index[row] = index;
    }
    let paths = visits.into_iter().map(|visit| {
        let node = tree[visit.id];
        let name = name_index[node.row];
        Path { depth: visit.depth as u32, name, calls: node.calls, self_time: node.self_time }
    });
    let spreads = profile.spreads.as_ref().map(|spreads| {
        let spreads = rows.iter().map(|&row| &spreads[row]);
        spreads.map(|spread| [&spread.self_time, &spread.duration].map(save_sketch)).collect()
    });
    let body = Body {
        is_nanoseconds: profile.unit == Unit::Nanoseconds,
        is_incomplete: profile.is_incomplete,
        counts_async: profile.counts_async,
        has_exclusive_ends: profile.has_exclusive_ends,
        grouping: &profile.grouping,
        list_length: profile.list_length,
        names: rows.iter().map(|&row| profile.names.text(row)).collect(),
        paths: paths.collect(),
        problems: profile.problems().iter().map(save_problem).collect(),
        spreads,
    };
    let mut bytes = postcard::to_extend(&body, [&MAGIC[..], &VERSION.to_le_bytes()].concat())
        .map_err(|error| Error::usage(format!("cannot save the profile: {error}")))?;
    bytes.extend(checksum(&bytes));
    SAVED_BYTES.check(bytes.len())?;
    Ok(bytes)
}

fn save_sketch(sketch: &Sketch) -> SavedSketch {
    let &Sketch { sum, least, greatest, .. } = sketch;
    SavedSketch { sum, least, greatest, buckets: sketch.buckets() }
}

fn save_problem(problem: &Problem) -> SavedProblem<'_> {
    SavedProblem {
        kind: problem.kind as u8,
        count: problem.count,
        file: problem.file(),
        position: match problem.position {
            Position::Entry(index) => SavedPosition::Entry(index),
            Position::Line(line) => SavedPosition::Line(line),
            Position::Byte(offset) => SavedPosition::Byte(offset),
        },
        time: problem.time,
    }
}

pub(crate) fn corrupted() -> Error {
    Error::malformed("the saved profile is cut off or corrupted").with_fix("copy or save it again")
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Profile> {
    let (version, rest) =
        bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or_else(corrupted)?;
    let version = u32::from_le_bytes(*version);
    if version > VERSION {
        return Err(Error::malformed(format!(
            "the saved profile has format version {version}, newer than version {VERSION} that \
             this selftime reads"
        ))
        .with_fix("upgrade selftime"));
    }
    let (body, stated) = rest.split_last_chunk::<4>().ok_or_else(corrupted)?;
    if version != VERSION || *stated != checksum(&bytes[..bytes.len() - stated.len()]) {
        return Err(corrupted());
    }
    match postcard::take_from_bytes(body) {
        Ok((body, [])) => restore(body),
        _ => Err(corrupted()),
    }
}

fn restore(body: Body<'_>) -> Result<Profile> {
    let unit = if body.is_nanoseconds { Unit::Nanoseconds } else { Unit::Ticks };
    let mut profile = Profile::empty(unit, body.grouping.to_owned());
    profile.is_incomplete = body.is_incomplete;
    profile.counts_async = body.counts_async;
    profile.has_exclusive_ends = body.has_exclusive_ends;
    profile.list_length = body.list_length;
    for name in &body.names {
        profile.names.intern(name.as_bytes())?;
    }
    let rows = body.names.len();
    if profile.names.len() != rows || body.spreads.as_ref().is_some_and(|all| all.len() != rows) {
        return Err(corrupted());
    }

    let mut tree = Tree::default();
    let mut ancestors = vec![NodeId::ROOT];
    for path in body.paths {
        let parent = ancestors.get(path.depth as usize).filter(|_| (path.name as usize) < rows);
        let id = tree.child(*parent.ok_or_else(corrupted)?, RowId(path.name))?;
        tree.add_to(id, path.calls, path.self_time)?;
        ancestors.truncate(path.depth as usize + 1);
        ancestors.push(id);
    }
    profile.adopt(tree)?;

    for problem in body.problems {
        profile.problems.add(restore_problem(&problem).ok_or_else(corrupted)?);
    }
    if let Some(spreads) = body.spreads {
        let spreads: Option<_> = spreads.into_iter().map(restore_spread).collect();
        profile.spreads = Some(spreads.ok_or_else(corrupted)?);
    }
    Ok(profile)
}

fn restore_spread(sketches: [SavedSketch; 2]) -> Option<Spread> {
    let [self_time, duration] = sketches
        .map(|saved| Sketch::from_parts(saved.sum, saved.least, saved.greatest, saved.buckets));
    Some(Spread { self_time: self_time?, duration: duration? })
}

fn restore_problem(saved: &SavedProblem<'_>) -> Option<Problem> {
    Some(Problem {
        kind: *ProblemKind::ALL.get(usize::from(saved.kind))?,
        count: saved.count,
        file: saved.file.to_owned(),
        position: match saved.position {
            SavedPosition::Entry(index) => Position::Entry(index),
            SavedPosition::Line(line) => Position::Line(line),
            SavedPosition::Byte(offset) => Position::Byte(offset),
        },
        time: saved.time,
        crossing: None,
    })
}
