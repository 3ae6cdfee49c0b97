//! The figures in a page. `script/data.js` describes the fields.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashSet;

use serde::Serialize;

use super::remarks::Remarks;
use super::steps::Lesson;
use crate::export::Subject;
use crate::export::flame::{Figures, Flame, Frame, Room};
use selftime_core::base::error::Result;
use selftime_core::base::ids::RowId;
use selftime_core::base::limits::PAGE_ROWS;
use selftime_core::profile::{Measure, Profile, Track, Tree};

const ROOM: Room = Room { frames: 60_000, depth: 400, resolution: 1_000_000 };

/// Of a larger call tree, a search sees only the paths with the most time.
const SEARCHED_PATHS: usize = 500_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Data<'a> {
    title: &'a str,
    unit: String,
    has_calls: bool,
    #[serde(flatten)]
    remarks: Remarks,
    functions: Vec<Function<'a>>,
    now: Side,
    before: Option<Side>,
    flames: Vec<Graph>,
    threads: Vec<Thread<'a>>,
    lesson: Option<Lesson>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    #[serde(flatten)]
    figures: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    critical: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Figures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    fails: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Side {
    covered: u64,
    edges: Vec<(Option<u32>, u32, u64, u64)>,
    paths: Vec<u64>,
    has_all_paths: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Graph {
    weight: &'static str,
    frames: Vec<Frame>,
    width: u64,
    left_out: usize,
}

#[derive(Serialize)]
struct Thread<'a> {
    name: String,
    span: u64,
    busy: u64,
    top: &'a str,
}

/// The names of both sides, in order. The page knows a function by its place among them.
struct Listed<'a>(Vec<&'a str>);

impl Listed<'_> {
    fn place(&self, name: &str) -> u32 {
        self.0.partition_point(|other| *other < name) as u32
    }
}

impl<'a> Data<'a> {
    pub fn of(subject: Subject<'a>) -> Result<Self> {
        let Subject { title, profile, base, .. } = subject;
        PAGE_ROWS.check(profile.figures.rows().count())?;
        let mut names = Vec::new();
        for side in [profile].into_iter().chain(base) {
            let tree = tree_of(side)?;
            let mut is_listed: Vec<_> =
                side.figures.names().ids().map(|it| side.figures.is_present(it)).collect();
            // A function may be no more than the caller of one that the filters keep.
            let paths = tree.depth_first(side.figures.names(), |_| 0);
            paths.iter().for_each(|visit| is_listed[tree[visit.id].row] = true);
            names.extend(
                side.figures
                    .names()
                    .ids()
                    .filter(|&it| is_listed[it])
                    .map(|it| side.figures.label(it)),
            );
        }
        names.sort_unstable();
        names.dedup();
        let listed = Listed(names);
        Ok(Self {
            title,
            unit: profile.unit().to_string(),
            has_calls: profile.measure().has_calls(),
            remarks: Remarks::of(subject),
            now: Side::of(profile, &listed)?,
            before: base.map(|base| Side::of(base, &listed)).transpose()?,
            flames: flames(subject, &listed)?,
            functions: functions(subject, &listed),
            threads: if base.is_none() { threads(profile) } else { Vec::new() },
            lesson: Lesson::of(profile).filter(|_| base.is_none()),
        })
    }
}

/// cProfile's sums have no paths, and their page no flame graph.
fn tree_of(profile: &Profile) -> Result<Cow<'_, Tree>> {
    match profile.measure() {
        Measure::CallSums => Ok(Cow::default()),
        _ => profile.call_tree().map(Cow::Borrowed),
    }
}

fn flames(subject: Subject<'_>, listed: &Listed<'_>) -> Result<Vec<Graph>> {
    let by_time = || Graph::of(subject, "Time", listed);
    match subject.profile.measure() {
        Measure::CallSums => Ok(Vec::new()),
        Measure::Spans if subject.base.is_none() => {
            let mut profile = subject.profile.clone();
            profile.details.drop_spreads();
            profile.weigh_by_critical_path()?;
            let critical = Subject { profile: &profile, ..subject };
            Ok(vec![by_time()?, Graph::of(critical, "Critical path", listed)?])
        }
        _ => Ok(vec![by_time()?]),
    }
}

fn functions<'a>(subject: Subject<'a>, listed: &Listed<'a>) -> Vec<Function<'a>> {
    let failures = subject.verdict.iter().flat_map(|verdict| verdict.failures());
    let of_one = failures.filter(|failure| failure.kind().is_of_function());
    let failing: HashSet<_> = of_one.map(|failure| failure.name()).collect();
    let figures = |profile: &Profile, name| {
        let function = profile.function(name)?;
        let (self_time, total) = (function.self_time(), function.total_time());
        Some(Figures { calls: function.calls(), self_time, total })
    };
    let functions = listed.0.iter().map(|&name| {
        let now = figures(subject.profile, name);
        let before = subject.base.map(|base| figures(base, name));
        let status = match (before, now) {
            (Some(None), Some(_)) => Some("new"),
            (Some(Some(_)), None) => Some("vanished"),
            _ => None,
        };
        let (figures, before) = (now.unwrap_or_default(), before.map(Option::unwrap_or_default));
        let critical = subject.profile.function(name).and_then(|it| it.critical_time().ok());
        let critical = critical.filter(|_| subject.profile.measure() == Measure::Spans);
        Function { name, figures, critical, before, status, fails: failing.contains(name) }
    });
    functions.collect()
}

fn threads(profile: &Profile) -> Vec<Thread<'_>> {
    let tracks: Vec<_> = profile.tracks().into_iter().flatten().collect();
    let differ = |part: fn(&Track) -> &str| tracks.iter().any(|it| part(it) != part(tracks[0]));
    let (shows_file, shows_process) = (differ(Track::file), differ(Track::process));
    let threads = tracks.iter().map(|track| {
        let parts = [(shows_file, track.file()), (shows_process, track.process())];
        let parts = parts.into_iter().filter_map(|(is_shown, part)| is_shown.then_some(part));
        let name: Vec<_> = parts.chain([track.name()]).filter(|it| !it.is_empty()).collect();
        let (span, busy, top) = (track.span(), track.busy(), track.top_function());
        Thread { name: name.join(": "), span, busy, top }
    });
    threads.collect()
}

impl Side {
    fn of(profile: &Profile, listed: &Listed<'_>) -> Result<Self> {
        let edges = profile.edges(|_, _| true)?;
        PAGE_ROWS.check(listed.0.len() + edges.len())?;
        let edges = edges.iter().map(|edge| {
            let caller = edge.caller().map(|name| listed.place(name));
            (caller, listed.place(edge.callee()), edge.calls(), edge.time())
        });
        let tree = tree_of(profile)?;
        let totals = tree.totals();
        // A path has no more time than its parent, so what is kept is still a tree.
        let most_left_out = match totals.len() > SEARCHED_PATHS {
            true => *totals.clone().select_nth_unstable_by_key(SEARCHED_PATHS, |&it| Reverse(it)).1,
            false => 0,
        };
        let visits = tree.depth_first(profile.figures.names(), |_| 0).into_iter();
        let paths = visits.filter(|it| totals[it.id.index()] > most_left_out).flat_map(|visit| {
            let function = listed.place(profile.figures.label(tree[visit.id].row));
            [visit.depth as u64, function.into(), totals[visit.id.index()]]
        });
        let (edges, paths) = (edges.collect(), paths.collect());
        Ok(Self { covered: profile.covered(), edges, paths, has_all_paths: most_left_out == 0 })
    }
}

impl Graph {
    fn of(subject: Subject<'_>, weight: &'static str, listed: &Listed<'_>) -> Result<Self> {
        let Flame { names, mut frames, width, left_out } = Flame::new(subject, &ROOM)?;
        frames.iter_mut().for_each(|it| it.name = listed.place(names.text(RowId(it.name))));
        Ok(Self { weight, frames, width, left_out })
    }
}
