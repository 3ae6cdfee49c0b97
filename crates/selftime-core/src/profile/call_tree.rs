//! The call tree as users see it: upright or inverted, and pruned to what matters.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt;

use regex::Regex;

use super::{Inversion, NodeId, Profile, Tree, Visit};
use crate::base::error::{Error, Result, quoted};
use crate::base::{settings, text};

/// Which way up [`Profile::tree`] is, and what it leaves out. By default, upright and whole.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct TreeOptions {
    is_inverted: bool,
    depth: Option<usize>,
    min_percent: f64,
    limit: Option<usize>,
}

impl TreeOptions {
    /// The whole tree, from the outermost calls down.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts from each function and goes up through its callers. A path's figures are then those
    /// of its first function, in the calls that came this way.
    pub fn inverted(self, is_inverted: bool) -> Self {
        Self { is_inverted, ..self }
    }

    /// Keeps at most this many levels.
    pub fn depth(self, levels: usize) -> Self {
        Self { depth: Some(levels), ..self }
    }

    /// Leaves out paths that weigh less than this share, from 0 to 100, of the covered time. A path
    /// weighs its total time, or in an inverted tree its self time.
    pub fn min_percent(self, min_percent: f64) -> Self {
        Self { min_percent, ..self }
    }

    /// Keeps at most this many paths, the heaviest.
    pub fn limit(self, paths: usize) -> Self {
        Self { limit: Some(paths), ..self }
    }
}

/// The paths that [`Profile::tree`] has kept, and an account of the others.
#[derive(Clone)]
pub struct CallTree<'a> {
    profile: &'a Profile,
    tree: Cow<'a, Tree>,
    /// By node.
    totals: Vec<u64>,
    kept: Vec<Visit>,
    pruned_paths: usize,
    pruned_self_time: u64,
    depth: Option<usize>,
    is_limited: bool,
}

impl Profile {
    /// The call tree.
    ///
    /// # Errors
    ///
    /// Without `Analyzer::call_tree`, for a share that is not from 0
    /// to 100, or where inverting passes a stated limit.
    pub fn tree(&self, options: TreeOptions) -> Result<CallTree<'_>> {
        self.pruned_tree(None, options)
    }

    /// The call tree that starts from the functions whose names match the pattern `root`, with the
    /// paths beneath all their calls merged. Inverted, it has their callers, and a path weighs its
    /// total time.
    ///
    /// # Errors
    ///
    /// As for [`tree`](Self::tree), and where `root` is no regular expression.
    pub fn tree_from(&self, root: &str, options: TreeOptions) -> Result<CallTree<'_>> {
        let invalid = |error| Error::usage(format!("{}: {error}", quoted(root)));
        self.pruned_tree(Some(&settings::regex(root).map_err(invalid)?), options)
    }

    fn pruned_tree(&self, roots: Option<&Regex>, options: TreeOptions) -> Result<CallTree<'_>> {
        let TreeOptions { is_inverted, mut depth, min_percent, limit } = options;
        if !(0.0..=100.0).contains(&min_percent) {
            return Err(Error::usage(format!("{min_percent} is not a percentage from 0 to 100")));
        }
        let least = text::least_part(min_percent, self.covered());
        let (limit, chooses) = (limit.unwrap_or(usize::MAX), !self.figures.only().is_empty());
        // No weight grows from a path to a longer one, so what is kept hangs together.
        let (tree, totals, weights) = if is_inverted {
            let most_rows = if chooses { usize::MAX } else { limit };
            let found = Inversion { roots, folds: false, depth, most_rows, least }.of(self)?;
            depth = found.depth.or(depth);
            (Cow::Owned(found.tree), found.totals, Some(found.weights))
        } else {
            let tree = self.tree_under(roots)?;
            let totals = tree.totals();
            (tree, totals, None)
        };
        let weights = weights.as_ref().unwrap_or(&totals);
        let mut kept = tree.depth_first(self.figures.names(), |id| weights[id.index()]);
        let self_time = |visits: &[Visit]| -> u64 {
            let counted = visits.iter().filter(|visit| !is_inverted || visit.depth == 0);
            counted.map(|it| tree[it.id].self_time).sum()
        };
        let (all_paths, all_self_time) = (kept.len(), self_time(&kept));
        kept.retain(|it| it.depth < depth.unwrap_or(usize::MAX) && weights[it.id.index()] >= least);
        if chooses {
            keep_chosen(&mut kept, is_inverted, |id| self.figures.has_chosen(tree[id].row));
        }
        let is_limited = kept.len() > limit;
        let kept = heaviest(kept, limit, weights);
        Ok(CallTree {
            profile: self,
            pruned_paths: all_paths - kept.len(),
            pruned_self_time: all_self_time - self_time(&kept),
            tree,
            totals,
            kept,
            depth,
            is_limited,
        })
    }
}

/// Keeps the chosen functions with their callers, which an inverted tree has beneath them.
fn keep_chosen(visits: &mut Vec<Visit>, is_inverted: bool, is_chosen: impl Fn(NodeId) -> bool) {
    if is_inverted {
        let mut is_kept = false;
        return visits.retain(|visit| {
            is_kept = if visit.depth == 0 { is_chosen(visit.id) } else { is_kept };
            is_kept
        });
    }
    // Backwards, a path's caller is the next that is shorter.
    let mut depth_kept = 0;
    visits.reverse();
    visits.retain(|visit| {
        let is_kept = visit.depth < depth_kept || is_chosen(visit.id);
        depth_kept = if is_kept { visit.depth } else { depth_kept };
        is_kept
    });
    visits.reverse();
}

/// At most `count` of the visits, in their order. `weights` is by node.
pub fn heaviest(visits: Vec<Visit>, count: usize, weights: &[u64]) -> Vec<Visit> {
    if visits.len() <= count {
        return visits;
    }
    let mut places: Vec<_> = (0..visits.len()).collect();
    places.select_nth_unstable_by_key(count, |&place| {
        (Reverse(weights[visits[place].id.index()]), visits[place].depth, place)
    });
    places.truncate(count);
    places.sort_unstable();
    places.into_iter().map(|place| visits[place]).collect()
}

impl<'a> CallTree<'a> {
    /// The paths, depth first. Siblings go by falling weight, then by name.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = CallPath<'a>> {
        let mut ancestors = Vec::new();
        self.kept.iter().enumerate().map(move |(place, &Visit { id, depth })| {
            ancestors.truncate(depth);
            let (node, parent) = (self.tree[id], ancestors.last().copied());
            ancestors.push(place);
            CallPath {
                name: self.profile.figures.label(node.row),
                depth,
                parent,
                calls: node.calls,
                self_time: node.self_time,
                total_time: self.totals[id.index()],
                critical_time: self.profile.measure().is_of_spans().then(|| self.tree.critical(id)),
            }
        })
    }

    /// How many paths are left out. Of an inverted tree, only those next to a path that is kept.
    pub fn pruned_paths(&self) -> usize {
        self.pruned_paths
    }

    /// The self time that no path shows because of the pruning.
    pub fn pruned_self_time(&self) -> u64 {
        self.pruned_self_time
    }

    /// The number of levels to which it is held: as asked, or else where a huge inverted tree has
    /// stopped growing.
    pub fn depth(&self) -> Option<usize> {
        self.depth
    }

    /// Whether [`TreeOptions::limit`] has left a path out.
    pub fn is_limited(&self) -> bool {
        self.is_limited
    }
}

impl fmt::Debug for CallTree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.paths()).finish()
    }
}

/// One node of a [`CallTree`]: a function, as reached by one chain of calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallPath<'a> {
    name: &'a str,
    depth: usize,
    parent: Option<usize>,
    calls: u64,
    self_time: u64,
    total_time: u64,
    critical_time: Option<u64>,
}

impl<'a> CallPath<'a> {
    /// The last function of the path.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// How many functions come before that one.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The index in [`CallTree::paths`] of the path that is one shorter; `None` at depth 0.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// The number of calls that came this way; 0 where they are unknown (`Measure::has_calls`).
    pub fn calls(&self) -> u64 {
        self.calls
    }

    /// Their self time.
    pub fn self_time(&self) -> u64 {
        self.self_time
    }

    /// Their time with that of their callees.
    pub fn total_time(&self) -> u64 {
        self.total_time
    }

    /// Their own time on the critical path (`Function::critical_time`).
    ///
    /// # Errors
    ///
    /// Where the profile is not of spans.
    pub fn critical_time(&self) -> Result<u64> {
        self.critical_time.ok_or_else(super::no_critical_path)
    }
}
