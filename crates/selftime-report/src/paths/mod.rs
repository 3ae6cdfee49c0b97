//! The call paths of one profile, or of the two sides of a comparison in one tree.

mod inverted;
mod medians;
mod outline;
mod plan;

pub use outline::{Line, LineKind, Outline, Pruning};

use std::borrow::Cow;
use std::collections::HashMap;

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
    /// Without a total.
    fn at(tree: &Tree, id: NodeId) -> Self {
        let (node, critical) = (tree[id], tree.critical(id));
        Self { calls: node.calls, self_time: node.self_time, total: 0, critical }
    }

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

/// Adds the paths of `other` to `tree`, matching functions by name. Returns where each path went.
fn absorb(
    (names, tree): (&mut Names<RowId>, &mut Tree),
    (other_names, other): (&Names<RowId>, &Tree),
) -> Result<Vec<NodeId>> {
    let rows = other_names.ids().map(|row| names.intern(other_names.bytes(row)));
    tree.absorb(other, &rows.collect::<Result<Vec<_>>>()?)
}

/// A tree may have millions of paths, so that of a single profile is not copied.
pub struct Paths<'a> {
    pub(crate) names: Cow<'a, Names<RowId>>,
    /// In a comparison it has the paths of either side, with the sums of both.
    pub(crate) tree: Cow<'a, Tree>,
    /// By node: the base's part of those sums. It may end early.
    base: Option<Vec<PathFigures>>,
    /// By node, without the base.
    totals: Vec<u64>,
}

impl<'a> Paths<'a> {
    /// With `roots`, the paths start from the functions that match.
    pub fn of(profile: &'a Profile, roots: Option<&Regex>) -> Result<Self> {
        Ok(Self::summed(Cow::Borrowed(profile.figures.names()), profile.tree_under(roots)?, None))
    }

    /// Likewise for the two sides of a comparison.
    /// `renames` has the new name of each function that has one, by its name in the base.
    pub fn between(
        base: &Profile,
        new: &Profile,
        is_root: Option<&dyn Fn(&str) -> bool>,
        renames: &HashMap<&str, &str>,
    ) -> Result<Self> {
        let (mut names, mut tree) = (Names::default(), Tree::default());
        let roots = |side: &Profile| {
            let names = side.figures.names();
            is_root.map(|is_root| names.ids().map(|row| is_root(names.text(row))).collect())
        };
        let old_names = base.figures.names();
        let rows = old_names.ids().map(|row| old_names.text(row));
        let rows = rows.map(|name| names.intern(renames.get(name).unwrap_or(&name).as_bytes()));
        tree.absorb(&*base.tree_under_rows(roots(base))?, &rows.collect::<Result<Vec<_>>>()?)?;
        let nodes = [NodeId::ROOT].into_iter().chain(tree.ids());
        let of_base = nodes.map(|id| PathFigures::at(&tree, id)).collect();
        absorb((&mut names, &mut tree), (new.figures.names(), &*new.tree_under_rows(roots(new))?))?;
        Ok(Self::summed(Cow::Owned(names), Cow::Owned(tree), Some(of_base)))
    }

    /// Works out the totals.
    fn summed(
        names: Cow<'a, Names<RowId>>,
        tree: Cow<'a, Tree>,
        mut base: Option<Vec<PathFigures>>,
    ) -> Self {
        let of_base = base.as_deref_mut().unwrap_or_default();
        let before = |id: NodeId| of_base.get(id.index()).map_or(0, |it| it.self_time);
        let totals = tree.sums(|id| tree[id].self_time - before(id));
        if !of_base.is_empty() {
            let totals = tree.sums(before);
            of_base.iter_mut().zip(totals).for_each(|(figures, total)| figures.total = total);
        }
        Self { names, tree, base, totals }
    }

    fn is_of_two_sides(&self) -> bool {
        self.base.is_some()
    }

    /// Before and after. A single profile has nothing before.
    pub fn figures(&self, id: NodeId) -> [PathFigures; 2] {
        let before = self.base.as_ref().and_then(|it| it.get(id.index()).copied());
        let (before, both) = (before.unwrap_or_default(), PathFigures::at(&self.tree, id));
        let after = PathFigures {
            calls: both.calls - before.calls,
            self_time: both.self_time - before.self_time,
            total: self.totals[id.index()],
            critical: both.critical - before.critical,
        };
        [before, after]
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
    fn folded(&self) -> Result<(Paths<'_>, Vec<u32>)> {
        let folded = self.tree.folded(&self.names)?;
        let base = self.base.as_ref().map(|base| {
            let mut sums = vec![PathFigures::default(); folded.tree.len()];
            base.iter().zip(&folded.places).for_each(|(&it, place)| sums[place.index()].add(it));
            sums
        });
        Ok((
            Paths::summed(Cow::Borrowed(&self.names), Cow::Owned(folded.tree), base),
            folded.depths,
        ))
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
