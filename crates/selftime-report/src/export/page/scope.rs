//! The table, the callers and the flame graphs of a whole profile or of one thread.
//! `script/data.js` describes the fields.

use std::collections::{BTreeMap, HashMap};

use selftime_core::base::error::Result;
use selftime_core::base::ids::RowId;
use selftime_core::base::limits::PAGE_ROWS;
use selftime_core::base::names::Names;
use selftime_core::profile::{Function, Measure, Profile};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::compare::{Change, Diff, FailureKind, Gate, Verdict};
use crate::export::Subject;
use crate::export::flame::{Flame, Room};

const ROOM: Room = Room { frames: 500_000, depth: usize::MAX, resolution: u64::MAX };

/// The names of a page, which knows each by its number.
#[derive(Default)]
pub(super) struct Numbers(pub Names<RowId>);

impl Numbers {
    fn of(&mut self, name: &str) -> Result<u32> {
        Ok(self.0.intern(name.as_bytes())?.0)
    }
}

type Sums = [u64; 3];
/// Its name's number, its sums, its critical time and, in a difference, how it has changed.
type Row = (u32, Sums, Option<u64>, Option<Changed>);
/// The sums before, the status, the figure by which it fails, and in percent the interval of its change.
type Changed = (Sums, &'static str, &'static str, [Option<f64>; 2]);
type Edge = (Option<u32>, u32, u64, Option<u64>);

pub(super) struct Scope {
    covered: Vec<u64>,
    rows: Vec<Row>,
    edges: Vec<Vec<Edge>>,
    flames: Vec<Graph>,
}

struct Graph {
    weight: &'static str,
    frames: Vec<u64>,
    width: u64,
    left_out: usize,
}

impl Scope {
    pub fn of(subject: Subject<'_>, numbers: &mut Numbers) -> Result<Self> {
        let Subject { profile, base, .. } = subject;
        PAGE_ROWS.check(profile.figures.rows().count())?;
        let sides = || [profile].into_iter().chain(base);
        let mut rows = rows(subject)?;
        let mut edges = Vec::new();
        for side in sides() {
            let own = side.edges(|_, _| true)?;
            PAGE_ROWS.check(rows.len() + own.len())?;
            let mut numbered = Vec::new();
            for edge in own {
                // A function may be no more than the caller of one that the filters keep.
                for name in edge.caller().into_iter().chain([edge.callee()]) {
                    rows.entry(name).or_insert((0, [0; 3], None, base.map(|_| Changed::default())));
                }
                let caller = edge.caller().map(|name| numbers.of(name)).transpose()?;
                numbered.push((
                    caller,
                    numbers.of(edge.callee())?,
                    edge.calls(),
                    edge.known_time(),
                ));
            }
            edges.push(numbered);
        }
        let mut numbered = Vec::new();
        for (name, mut row) in rows {
            row.0 = numbers.of(name)?;
            numbered.push(row);
        }
        let (covered, flames) =
            (sides().map(Profile::covered).collect(), flames(subject, numbers)?);
        Ok(Self { covered, rows: numbered, edges, flames })
    }
}

/// Those of a comparison are the figures that a gate judges. None has its number yet.
fn rows(subject: Subject<'_>) -> Result<BTreeMap<&str, Row>> {
    let sums = |it: Function<'_>| [it.calls(), it.self_time(), it.total_time()];
    let mut rows = BTreeMap::new();
    let Some(diff) = subject.diff else {
        let profile = subject.profile;
        for function in profile.figures.rows().map(|row| profile.function_at(row)) {
            let critical = function.critical_time().ok();
            let critical = critical.filter(|_| profile.measure() == Measure::Spans);
            rows.insert(function.name(), (0, sums(function), critical, None));
        }
        return Ok(rows);
    };
    let failures = subject.verdict.into_iter().flat_map(Verdict::failures);
    // The duration of a request is in no row.
    let failures = failures
        .filter(|it| it.request() == subject.request && it.kind() != FailureKind::RequestGrew);
    let mut failing = HashMap::new();
    for failure in failures.filter(|it| it.kind().is_of_function()) {
        if !failure.kind().is_of_total() || !failing.contains_key(failure.name()) {
            failing.insert(failure.name(), failure);
        }
    }
    let estimates = match subject.verdict {
        _ if subject.request.is_some() => Vec::new(),
        Some(verdict) => verdict.estimates().to_vec(),
        None => Gate::default().estimates(diff)?,
    };
    for (index, change) in diff.changes().iter().enumerate() {
        let [mut before, mut after] =
            [change.before(), change.after()].map(|it| it.map_or([0; 3], sums));
        let estimate = estimates.get(index).copied().flatten();
        let interval = estimate.map_or([None; 2], |it| it.interval().map(|end| it.percent(end)));
        let fails = match failing.get(change.name()) {
            None => "",
            Some(failure) if failure.kind().is_of_total() => "total",
            Some(failure) if failure.is_trimmed() => {
                [before[1], after[1]] = failure.time();
                "trimmed"
            }
            Some(_) => "self",
        };
        let changed = (before, status(diff, change), fails, interval);
        rows.insert(change.name(), (0, after, None, Some(changed)));
    }
    Ok(rows)
}

fn status(diff: &Diff<'_>, change: &Change<'_>) -> &'static str {
    match (change.before(), change.after()) {
        _ if diff.renamed(change).is_some() => "renamed",
        (None, _) => "new",
        (_, None) => "vanished",
        _ if change.has_moved() => "moved",
        _ => "",
    }
}

/// cProfile's sums have no paths, and so no flame graph.
fn flames(Subject { profile, base, .. }: Subject<'_>, numbers: &mut Numbers) -> Result<Vec<Graph>> {
    if profile.measure() == Measure::CallSums {
        return Ok(Vec::new());
    }
    let mut graphs = vec![Graph::of("time", Flame::new(base, profile, &ROOM)?, numbers)?];
    if profile.measure() == Measure::Spans && base.is_none() {
        let mut critical = profile.clone();
        critical.details.drop_spreads();
        critical.weigh_by_critical_path()?;
        graphs.push(Graph::of("critical", Flame::new(None, &critical, &ROOM)?, numbers)?);
    }
    Ok(graphs)
}

impl Graph {
    fn of(weight: &'static str, flame: Flame, numbers: &mut Numbers) -> Result<Self> {
        let mut frames = Vec::new();
        for frame in flame.frames {
            frames.extend([numbers.of(flame.names.text(frame.name))?.into(), frame.depth as u64]);
            for side in [frame.figures].into_iter().chain(frame.before) {
                frames.extend([side.calls, side.self_time, side.total]);
            }
            frames.extend(frame.before.map(|_| frame.width));
        }
        Ok(Self { weight, frames, width: flame.width, left_out: flame.left_out })
    }
}

impl Serialize for Scope {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("covered", &self.covered)?;
        map.serialize_entry("rows", &self.rows)?;
        map.serialize_entry("edges", &self.edges)?;
        map.serialize_entry("flames", &self.flames)?;
        map.end()
    }
}

impl Serialize for Graph {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("weight", self.weight)?;
        map.serialize_entry("frames", &self.frames)?;
        map.serialize_entry("width", &self.width)?;
        map.serialize_entry("leftOut", &self.left_out)?;
        map.end()
    }
}
