//! The call paths of one profile, or of the two sides of a comparison in one tree.

mod inverted;
mod medians;
mod outline;
mod plan;

pub use outline::{Line, LineKind, Outline, Pruning};

use regex::Regex;
use selftime_core::base::error::Result;
use selftime_core::base::ids::RowId;
use selftime_core::base::names::Names;
use selftime_core::profile::{Figures, NodeId, Profile, Tree, Visit};

/// Of one path on one side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PathFigures {
    pub calls: u64,
    pub self_time: u64,
    pub total: u64,
    pub critical: u64,
}

impl PathFigures {
    /// A profile has checked that all its calls and times together do not overflow.
    fn add(&mut self, other: Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.self_time = self.self_time.saturating_add(other.self_time);
        self.total = self.total.saturating_add(other.total);
        self.critical = self.critical.saturating_add(other.critical);
    }
}

/// The profile of `tree`, in the unit and the measure of `model`.
pub(crate) fn profile_like(model: &Profile, labels: Names<RowId>, tree: Tree) -> Result<Profile> {
    let figures = Figures::new(model.unit(), model.measure(), model.grouping().to_owned());
    let figures = figures.with_sampling(model.figures.sampling().clone());
    Profile::of_tree(figures.with_rows(labels, Vec::new())?, tree)
}

pub struct Paths {
    pub(crate) names: Names<RowId>,
    /// Every path of any side.
    pub(crate) tree: Tree,
    /// By side and node: the one profile, or the base and then the new side.
    sides: Vec<Vec<PathFigures>>,
}

impl Paths {
    /// With `roots`, the paths start from the functions that match.
    pub fn new(profiles: &[&Profile], roots: Option<&Regex>) -> Result<Self> {
        let (mut names, mut tree, mut sides) = (Names::default(), Tree::default(), Vec::new());
        for profile in profiles {
            let own = profile.tree_under(roots)?;
            let own_names = profile.figures.names();
            let rows = own_names.ids().map(|row| names.intern(own_names.bytes(row)));
            let places = tree.absorb(&own, &rows.collect::<Result<Vec<_>>>()?)?;
            let (mut figures, totals) = (vec![PathFigures::default(); tree.len()], own.totals());
            for id in own.ids() {
                figures[places[id.index()].index()] = PathFigures {
                    calls: own[id].calls,
                    self_time: own[id].self_time,
                    total: totals[id.index()],
                    critical: own.critical(id),
                };
            }
            sides.push(figures);
        }
        Ok(Self { names, tree, sides })
    }

    pub(crate) fn is_of_two_sides(&self) -> bool {
        self.sides.len() > 1
    }

    /// Before and after. A single profile has nothing before.
    pub fn figures(&self, id: NodeId) -> [PathFigures; 2] {
        let of = |side: &Vec<PathFigures>| side.get(id.index()).copied().unwrap_or_default();
        match &self.sides[..] {
            [base, new] => [of(base), of(new)],
            sides => [PathFigures::default(), sides.first().map(of).unwrap_or_default()],
        }
    }

    pub fn name(&self, id: NodeId) -> &str {
        self.names.text(self.tree[id].row)
    }

    /// The self time of a path, or the size of its change.
    fn weight(&self, id: NodeId) -> u64 {
        let [before, after] = self.figures(id);
        before.self_time.abs_diff(after.self_time)
    }

    /// With recursion folded, and by node how deep that went. A total is that of the folded paths, so
    /// it lacks the calls that have come back to a function further up.
    fn folded(&self) -> Result<(Self, Vec<u32>)> {
        let folded = self.tree.folded(&self.names)?;
        let sides = self.sides.iter().map(|side| {
            let mut sums = vec![PathFigures::default(); folded.tree.len()];
            side.iter().zip(&folded.places).for_each(|(&it, place)| sums[place.index()].add(it));
            let totals = folded.tree.sums(|id| sums[id.index()].self_time);
            sums.iter_mut().zip(totals).for_each(|(sum, total)| sum.total = total);
            sums
        });
        let sides = sides.collect();
        Ok((Self { names: self.names.clone(), tree: folded.tree, sides }, folded.depths))
    }

    /// The paths that `pruning` leaves, depth first and the heaviest first, and by node the weight
    /// in and under it.
    pub fn kept(&self, pruning: &Pruning<'_>) -> (Vec<Visit>, Vec<u64>) {
        let chosen: Vec<_> =
            self.names.ids().map(|row| (pruning.is_chosen)(self.names.text(row))).collect();
        let mut counts = vec![false; self.tree.len()];
        for id in self.tree.ids() {
            let node = self.tree[id];
            counts[id.index()] = chosen[node.row] || counts[node.parent.index()];
        }
        let masses = self.tree.sums(|id| if counts[id.index()] { self.weight(id) } else { 0 });
        let chosen_beneath = self.tree.sums(|id| chosen[self.tree[id].row].into());
        let mut visits = self.tree.depth_first(&self.names, |id| masses[id.index()]);
        visits.retain(|&Visit { id, depth }| {
            chosen_beneath[id.index()] > 0
                && depth < pruning.depth.unwrap_or(usize::MAX)
                && masses[id.index()] >= pruning.least.unwrap_or(0)
        });
        (visits, masses)
    }
}
