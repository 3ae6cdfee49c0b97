//! The call tree upside down: each function, then its callers, then theirs.
//!
//! A row's figures are those of the function at the top, in the calls that came this way. Whole,
//! that tree can be the square of the upright one, so it grows a level at a time and only where it
//! matters.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::limits::TREE_STEPS;
use crate::profile::{NodeId, Profile, Total, Tree};

/// Unless a depth is asked for, no further level is begun past either.
const USUAL_NODES: usize = 2_000_000;
const USUAL_STEPS: usize = 30_000_000;

pub(super) struct Inverted {
    pub tree: Tree,
    /// By node.
    pub totals: Vec<Total>,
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

/// It holds one level more than is asked for, so that the caller can say what it leaves out.
pub(super) fn invert(
    profile: &Profile,
    depth: Option<usize>,
    most_rows: usize,
    matters: impl Fn(u64) -> bool,
) -> Result<Inverted> {
    let upright = profile.call_tree()?;
    let climbers = upright.laid_out(profile.figures.names()).map(|(visit, times)| Climber {
        origin: visit.id,
        times,
        reached: visit.id,
        inverted: NodeId::ROOT,
    });
    let mut climbers: Vec<_> = climbers.collect();

    let mut result = Inverted { tree: Tree::default(), totals: Vec::new(), depth: None };
    let mut steps = 0;
    for level in 0..=depth.unwrap_or(usize::MAX).min(most_rows) {
        steps += climbers.len();
        TREE_STEPS.check(steps)?;
        for climber in &mut climbers {
            let (origin, reached) = (climber.origin, upright[climber.reached]);
            let id = result.tree.child(climber.inverted, reached.row)?;
            result.tree.add_to(id, upright[origin].calls, upright[origin].self_time)?;
            result.tree.add_critical(id, upright.critical(origin))?;
            result.totals.resize(result.tree.len(), Total::default());
            result.totals[id.index()].cover(climber.times.clone());
            (climber.reached, climber.inverted) = (reached.parent, id);
        }
        climbers.retain(|climber| {
            climber.reached != NodeId::ROOT && matters(result.tree[climber.inverted].self_time)
        });
        if climbers.is_empty() {
            break;
        }
        if depth.is_none() && level > 0 && (result.tree.len() > USUAL_NODES || steps > USUAL_STEPS)
        {
            result.depth = Some(level);
            break;
        }
    }
    Ok(result)
}
