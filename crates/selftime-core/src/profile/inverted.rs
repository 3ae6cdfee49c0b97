//! The call tree upside down: each function, then its callers, then theirs.
//!
//! A row's figures are those of the function at the top, in the calls that came this way. Whole,
//! that tree can be the square of the upright one, so it grows a level at a time and only where it
//! matters.

use std::ops::Range;

use regex::Regex;

use crate::base::error::Result;
use crate::base::limits::TREE_STEPS;
use crate::profile::{NodeId, Profile, Total, Tree};

/// Unless a depth is asked for, no further level is begun past either.
const USUAL_NODES: usize = 2_000_000;
const USUAL_STEPS: usize = 30_000_000;

/// How to turn a tree upside down.
pub struct Inversion<'a> {
    /// Only these functions are at the top, and a path weighs their total and not their self time.
    pub roots: Option<&'a Regex>,
    /// Whether recursion is folded first.
    pub folds: bool,
    pub depth: Option<usize>,
    pub most_rows: usize,
    /// A path that weighs less is not followed further.
    pub least: u64,
}

/// The lists go by node.
#[derive(Default)]
pub struct Inverted {
    pub tree: Tree,
    pub totals: Vec<u64>,
    pub weights: Vec<u64>,
    /// How deep the folded recursion of a path's last function went.
    pub recursion: Vec<u32>,
    /// How many levels are whole, if it stopped for its size.
    pub depth: Option<usize>,
}

/// A path of the upright tree on its way to the root.
struct Climber {
    origin: NodeId,
    times: Range<u64>,
    reached: NodeId,
    inverted: NodeId,
}

impl Inversion<'_> {
    /// It holds one level more than is asked for, so that the caller can say what it leaves out.
    pub fn of(&self, profile: &Profile) -> Result<Inverted> {
        let (upright, names) = (profile.call_tree()?, profile.figures.names());
        let folded = self.folds.then(|| upright.folded(names)).transpose()?;
        let climbed = folded.as_ref().map_or(upright, |it| &it.tree);
        let is_root = self.roots.map(|roots| profile.rows_matching(roots));
        let mut climbers = Vec::new();
        for (visit, times) in upright.laid_out(names) {
            let origin = visit.id;
            if is_root.as_ref().is_none_or(|it| it[upright[origin].row]) {
                let reached = folded.as_ref().map_or(origin, |it| it.places[origin.index()]);
                climbers.push(Climber { origin, times, reached, inverted: NodeId::ROOT });
            }
        }

        let (mut result, mut totals, mut steps) = (Inverted::default(), vec![Total::default()], 0);
        let Inverted { tree, recursion, .. } = &mut result;
        let weight = |tree: &Tree, totals: &[Total], id: NodeId| match self.roots {
            Some(_) => totals[id.index()].time(),
            None => tree[id].self_time,
        };
        for level in 0..=self.depth.unwrap_or(usize::MAX).min(self.most_rows) {
            steps += climbers.len();
            TREE_STEPS.check(steps)?;
            for climber in &mut climbers {
                let (origin, reached) = (climber.origin, climbed[climber.reached]);
                let id = tree.child(climber.inverted, reached.row)?;
                tree.add_from(id, upright, origin)?;
                totals.resize(tree.len(), Total::default());
                totals[id.index()].cover(climber.times.clone());
                if let Some(folded) = &folded {
                    recursion.resize(tree.len(), 0);
                    let deepest = &mut recursion[id.index()];
                    *deepest = folded.depths[climber.reached.index()].max(*deepest);
                }
                (climber.reached, climber.inverted) = (reached.parent, id);
            }
            climbers.retain(|climber| {
                climber.reached != NodeId::ROOT
                    && weight(tree, &totals, climber.inverted) >= self.least
            });
            if climbers.is_empty() {
                break;
            }
            let is_huge = tree.len() > USUAL_NODES || steps > USUAL_STEPS;
            if self.depth.is_none() && level > 0 && is_huge {
                result.depth = Some(level);
                break;
            }
        }
        let ids = [NodeId::ROOT].into_iter().chain(result.tree.ids());
        result.weights = ids.map(|id| weight(&result.tree, &totals, id)).collect();
        result.totals = totals.iter().map(|total| total.time()).collect();
        Ok(result)
    }
}
