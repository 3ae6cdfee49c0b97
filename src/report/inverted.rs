//! The call tree upside down: each function, then its callers, then theirs.
//!
//! A row's figures are those of the function at the top, in the calls that came this way. Whole,
//! that tree can be the square of the upright one, so it grows a level at a time and only where it
//! matters.

use crate::base::error::Result;
use crate::base::limits::TREE_STEPS;
use crate::profile::{NodeId, Profile, Tree};

/// Without `--depth`, no further level is begun past either.
const USUAL_NODES: usize = 2_000_000;
const USUAL_STEPS: usize = 30_000_000;

pub(super) struct Inverted {
    pub tree: Tree,
    /// By node.
    pub totals: Vec<u64>,
    /// How many levels are whole, if it stopped for its size.
    pub depth: Option<usize>,
}

/// A path of the upright tree on its way to the root.
struct Climber {
    /// Its place in depth-first order.
    origin: u32,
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
    let visits = upright.depth_first(&profile.names, |_| 0);
    let upright_totals = upright.totals();
    let mut sizes = vec![0; upright.len()];
    for visit in visits.iter().rev() {
        sizes[visit.id.index()] += 1;
        sizes[upright[visit.id].parent.index()] += sizes[visit.id.index()];
    }
    let climbers = (0..).zip(&visits).map(|(origin, visit)| Climber {
        origin,
        reached: visit.id,
        inverted: NodeId::ROOT,
    });
    let mut climbers: Vec<_> = climbers.collect();

    let mut result = Inverted { tree: Tree::default(), totals: Vec::new(), depth: None };
    // By node: where the origins end that lie inside one whose total it has already.
    let mut counted_until: Vec<u32> = Vec::new();
    let mut steps = 0;
    for level in 0..=depth.unwrap_or(usize::MAX).min(most_rows) {
        steps += climbers.len();
        TREE_STEPS.check(steps)?;
        for climber in &mut climbers {
            let (origin, reached) = (visits[climber.origin as usize].id, upright[climber.reached]);
            let id = result.tree.child(climber.inverted, reached.row)?;
            result.tree.add_to(id, upright[origin].calls, upright[origin].self_time)?;
            result.totals.resize(result.tree.len(), 0);
            counted_until.resize(result.tree.len(), 0);
            if climber.origin >= counted_until[id.index()] {
                counted_until[id.index()] = climber.origin + sizes[origin.index()];
                result.totals[id.index()] += upright_totals[origin.index()];
            }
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
