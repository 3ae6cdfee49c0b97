//! The boxes of a flame graph, plain or differential, for the SVG and the page alike.

use selftime_core::base::error::Result;
use selftime_core::base::ids::RowId;
use selftime_core::base::names::Names;
use selftime_core::profile::{Profile, Visit, heaviest};

use crate::paths::{PathFigures, Paths};

pub(super) struct Frame {
    /// In the flame graph's names.
    pub name: RowId,
    pub depth: usize,
    pub left: u64,
    pub width: u64,
    pub figures: PathFigures,
    pub before: Option<PathFigures>,
}

pub(super) struct Flame {
    pub names: Names<RowId>,
    /// Depth first, siblings by name.
    pub frames: Vec<Frame>,
    pub width: u64,
    /// The paths with some time for which there is no room.
    pub left_out: usize,
}

/// How much to draw at most.
pub(super) struct Room {
    pub frames: usize,
    pub depth: usize,
    /// No box is narrower than the whole over this.
    pub resolution: u64,
}

impl Flame {
    /// In a difference, each path is as wide as the larger of its two self times and what it calls,
    /// so that what has vanished shows too.
    pub fn new(base: Option<&Profile>, profile: &Profile, room: &Room) -> Result<Self> {
        let paths = match base {
            Some(base) => Paths::between(base, profile, None, &Default::default())?,
            None => Paths::of(profile, None)?,
        };
        let widths = paths.tree.sums(|id| {
            let [before, after] = paths.figures(id);
            before.self_time.max(after.self_time)
        });
        let mut visits = paths.tree.depth_first(&paths.names, |_| 0);
        visits.retain(|visit| widths[visit.id.index()] > 0);
        let with_time = visits.len();
        let narrowest = widths[0] / room.resolution;
        visits.retain(|visit| widths[visit.id.index()] >= narrowest && visit.depth < room.depth);

        let mut frames = Vec::new();
        // By depth: where the next box begins.
        let mut edges = vec![0u64];
        for Visit { id, depth } in heaviest(visits, room.frames, &widths) {
            let (left, width) = (edges[depth], widths[id.index()]);
            edges.truncate(depth);
            edges.extend([left.saturating_add(width), left]);
            let ([before, figures], name) = (paths.figures(id), paths.tree[id].row);
            frames.push(Frame { name, depth, left, width, figures, before: base.map(|_| before) });
        }
        let left_out = with_time - frames.len();
        Ok(Self { names: paths.names.into_owned(), frames, width: widths[0], left_out })
    }
}
