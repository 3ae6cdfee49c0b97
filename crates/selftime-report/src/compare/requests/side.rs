//! One kind of request on one side: its mean request, and how the requests differ from that.

use std::collections::BTreeMap;

use super::PARTS_OF_A_CALL;
use super::sample::{Average, Sample};
use crate::compare::noise::FEWEST_RUNS;
use selftime_core::base::error::Result;
use selftime_core::base::ids::RowId;
use selftime_core::base::names::Names;
use selftime_core::base::row_names::label;
use selftime_core::profile::{Figures, Profile, RequestKind, Requests, Sketch, Spread, Tree};

pub(super) fn name(requests: &Requests, row: RowId) -> String {
    label(requests.keys().text(row)).into_owned()
}

/// A figure of a request.
#[derive(Clone, Copy)]
pub(super) enum Figure<'a> {
    Duration,
    /// The self time of all its spans.
    Work,
    SelfTime(&'a str),
    Total(&'a str),
}

#[derive(Clone)]
pub(super) struct Side {
    pub name: String,
    pub requests: u64,
    pub duration: u64,
    pub mean: Profile,
    /// How many values each sample has: one for each request or, of repeated runs, for each run.
    pub observations: u64,
    /// `None` where a saved profile does not tell how the requests differ. The samples of work and
    /// duration come first, and then those of self time and total time by row of `mean`.
    samples: Option<Vec<[Option<Sample>; 2]>>,
}

impl Side {
    /// `pool` has the requests of all the `runs`. The kind's `row` there is known by `key` here.
    pub fn new(runs: &[Profile], pool: &Requests, row: RowId, key: &[u8]) -> Result<Self> {
        let (kind, mut keys) = (&pool.kinds()[&row], Names::default());
        let mut row_here = BTreeMap::new();
        for old in kind.tree.ids().map(|id| kind.tree[id].row) {
            row_here
                .insert(old, keys.intern(if old == row { key } else { pool.keys().bytes(old) })?);
        }
        let figures =
            Figures::new(runs[0].unit(), runs[0].measure(), runs[0].grouping().to_owned());
        let figures = figures.with_rows(keys, Vec::new())?;
        let mut tree = Tree::default();
        kind.add_mean(&mut tree, PARTS_OF_A_CALL, &|old| row_here.get(&old).copied())?;
        let mut mean = Profile::of_tree(figures.clone(), tree)?;
        mean.label()?;

        // The sums of all the requests, which a sketch must have to be of any use.
        let mut tree = Tree::default();
        let as_one = RequestKind { requests: 1, tree: kind.tree.clone(), ..RequestKind::default() };
        as_one.add_mean(&mut tree, 1, &|old| row_here.get(&old).copied())?;
        let sums = Profile::of_tree(figures.clone(), tree)?.figures;

        let of_runs: Vec<_> =
            runs.iter().filter_map(|run| same_kind(run, pool.keys().bytes(row))).collect();
        let are_runs_observed = of_runs.len() >= FEWEST_RUNS;
        let samples_of = |old: Option<RowId>, sums: [u64; 2]| {
            [0, 1].map(|which| {
                let sketch =
                    sketch_in(kind, old, which).filter(|it| it.sum == sums[which].into())?;
                if !are_runs_observed {
                    return Sample::of_sketch(sketch, kind.requests);
                }
                let mean_in = |&(requests, kind): &(&Requests, &RequestKind)| {
                    let own = old.map(|old| requests.keys().find(pool.keys().bytes(old)));
                    let sketch = own.map_or(sketch_in(kind, None, which), |it| {
                        sketch_in(kind, Some(it?), which)
                    });
                    sketch.map_or(0, |it| kind.mean(it.sum as u64))
                };
                Some(Sample::of_values(of_runs.iter().map(mean_in).collect()))
            })
        };
        let mut samples = vec![[None, None]; sums.names().len() + 1];
        samples[0] = samples_of(None, [sums.covered(), kind.duration]);
        for (&old, &new) in row_here.iter().filter(|_| sums.names().len() == figures.names().len())
        {
            samples[new.0 as usize + 1] =
                samples_of(Some(old), [sums[new].self_time, sums[new].total]);
        }
        Ok(Self {
            name: label(&String::from_utf8_lossy(key)).into_owned(),
            requests: kind.requests,
            duration: kind.mean(kind.duration),
            mean,
            observations: if are_runs_observed { of_runs.len() as u64 } else { kind.requests },
            samples: samples.iter().flatten().any(Option::is_some).then_some(samples),
        })
    }

    pub fn has_samples(&self) -> bool {
        self.samples.is_some()
    }

    /// `None` where a filter has been applied since the profile was saved, and has changed the figure.
    pub fn sample(&self, figure: Figure<'_>) -> Option<Sample> {
        let samples = self.samples.as_ref()?;
        let (name, which) = match figure {
            Figure::Work => return samples[0][0].clone(),
            Figure::Duration => return samples[0][1].clone(),
            Figure::SelfTime(name) => (name, 0),
            Figure::Total(name) => (name, 1),
        };
        match self.mean.figures.find(name) {
            Some(row) => samples.get(row.0 as usize + 1)?[which].clone(),
            None => Sample::of_sketch(&Sketch::default(), self.observations),
        }
    }

    /// The request in which each function has this average of its self times.
    pub fn typical(&self, average: Average) -> Result<Profile> {
        const WHOLE: u64 = 1 << 30;
        let (figures, mut tree) = (self.mean.figures.clone(), self.mean.call_tree()?.clone());
        let share = |row: &[Option<Sample>; 2]| {
            row[0].as_ref().map_or(WHOLE, |it| it.scale(WHOLE, average))
        };
        let shares: Vec<_> = self.samples.iter().flatten().skip(1).map(share).collect();
        for id in tree.ids() {
            let share = shares.get(tree[id].row.0 as usize).copied().unwrap_or(WHOLE);
            tree[id].self_time =
                (u128::from(tree[id].self_time) * u128::from(share) / u128::from(WHOLE)) as u64;
        }
        Profile::of_tree(figures, tree)
    }
}

fn same_kind<'a>(run: &'a Profile, key: &[u8]) -> Option<(&'a Requests, &'a RequestKind)> {
    let requests = run.details.requests()?;
    Some((requests, requests.kinds().get(&requests.keys().find(key)?)?))
}

/// The first or the second sketch of a row, or of whole requests.
fn sketch_in(kind: &RequestKind, row: Option<RowId>, which: usize) -> Option<&Sketch> {
    let Spread { self_time, duration } =
        row.map_or(Some(&kind.whole), |row| kind.by_row.get(&row))?;
    Some([self_time, duration][which])
}
