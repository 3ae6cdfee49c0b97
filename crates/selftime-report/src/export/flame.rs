//! The boxes of a flame graph, plain or differential, for the SVG and the page alike.

use std::cmp::Reverse;

use serde::Serialize;

use super::Subject;
use selftime_core::base::error::Result;
use selftime_core::base::ids::RowId;
use selftime_core::base::names::Names;
use selftime_core::profile::{NodeId, Tree};

#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Figures {
    pub calls: u64,
    #[serde(rename = "self")]
    pub self_time: u64,
    pub total: u64,
}

#[derive(Serialize)]
pub(super) struct Frame {
    /// In the flame graph's names.
    pub name: u32,
    pub depth: usize,
    pub left: u64,
    pub width: u64,
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Figures>,
}

pub(super) struct Flame {
    pub names: Names<RowId>,
    /// Depth first, siblings by name.
    pub frames: Vec<Frame>,
    pub width: u64,
    /// The paths with some time that are too narrow or too deep to be drawn.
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
    pub fn new(subject: Subject<'_>, room: &Room) -> Result<Self> {
        let (mut names, mut tree) = (Names::default(), Tree::default());
        let mut sides = Vec::new();
        for profile in [Some(subject.profile), subject.base].into_iter().flatten() {
            let rows = profile
                .figures
                .names()
                .ids()
                .map(|row| names.intern(profile.figures.names().bytes(row)));
            let own = profile.call_tree()?;
            let places = tree.absorb(own, &rows.collect::<Result<Vec<_>>>()?)?;
            let (mut figures, totals) = (vec![Figures::default(); tree.len()], own.totals());
            for id in own.ids() {
                let (calls, self_time) = (own[id].calls, own[id].self_time);
                figures[places[id.index()].index()] =
                    Figures { calls, self_time, total: totals[id.index()] };
            }
            sides.push(figures);
        }
        let figures =
            |side: &Vec<Figures>, id: NodeId| side.get(id.index()).copied().unwrap_or_default();
        let widths =
            tree.sums(|id| sides.iter().map(|side| figures(side, id).self_time).max().unwrap_or(0));

        let (mut frames, mut left_out) = (Vec::new(), 0);
        // By depth: where the next box begins.
        let mut edges = vec![0u64];
        for visit in tree.depth_first(&names, |_| 0) {
            let (left, width) = (edges[visit.depth], widths[visit.id.index()]);
            edges.truncate(visit.depth);
            edges.extend([left.saturating_add(width), left]);
            if width > 0 && width >= widths[0] / room.resolution && visit.depth < room.depth {
                let before = sides.get(1).map(|side| figures(side, visit.id));
                frames.push(Frame {
                    name: tree[visit.id].row.0,
                    depth: visit.depth,
                    left,
                    width,
                    figures: figures(&sides[0], visit.id),
                    before,
                });
            } else {
                left_out += usize::from(width > 0);
            }
        }
        if frames.len() > room.frames {
            left_out += frames.len() - room.frames;
            frames.sort_by_key(|frame| (Reverse(frame.width), frame.depth));
            frames.truncate(room.frames);
            frames.sort_by_key(|frame| (frame.left, frame.depth));
        }
        Ok(Self { names, frames, width: widths[0], left_out })
    }
}
