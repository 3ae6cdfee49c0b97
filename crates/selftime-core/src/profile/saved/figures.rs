//! Names, call paths and sketches, as both versions store them. These structs never change.

use serde::{Deserialize, Serialize};

use super::corrupted;
use crate::base::error::Result;
use crate::base::ids::RowId;
use crate::profile::{Details, Figures, NodeId, Profile, RowNames, Sketch, Spread, Tree};

#[derive(Serialize, Deserialize)]
pub(super) struct Path {
    depth: u32,
    name: u32,
    calls: u64,
    self_time: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedSketch {
    sum: u128,
    least: u64,
    greatest: u64,
    buckets: Vec<(u16, u64)>,
}

/// Self times, then durations.
pub(super) type SavedSpread = [SavedSketch; 2];

pub(super) struct SavedFigures<'a> {
    pub names: Vec<&'a str>,
    pub paths: Vec<Path>,
    /// By path; empty without spans.
    pub critical: Vec<u64>,
    /// By name.
    pub spreads: Option<Vec<SavedSpread>>,
}

impl<'a> SavedFigures<'a> {
    pub fn of(profile: &'a Profile, tree: &Tree) -> Self {
        let visits = tree.depth_first(profile.figures.names(), |_| 0);
        let mut rows: Vec<_> = visits.iter().map(|visit| tree[visit.id].row).collect();
        profile.figures.sort_rows(&mut rows, &[]);
        rows.dedup();
        let mut name_index = vec![0; profile.figures.names().len()];
        for (index, &row) in (0..).zip(&rows) {
            name_index[row] = index;
        }
        let critical = visits.iter().take_while(|_| profile.measure().is_of_spans());
        let critical = critical.map(|visit| tree.critical(visit.id)).collect();
        let paths = visits.into_iter().map(|visit| {
            let node = tree[visit.id];
            let name = name_index[node.row];
            Path { depth: visit.depth as u32, name, calls: node.calls, self_time: node.self_time }
        });
        let spreads = profile.details.spreads().map(|spreads| {
            let spreads = rows.iter().map(|&row| &spreads[row]);
            spreads.map(save_spread).collect()
        });
        let names = rows.iter().map(|&row| profile.figures.label(row)).collect();
        Self { names, paths: paths.collect(), critical, spreads }
    }

    /// `figures` has no rows yet, and `names` are those of these rows.
    pub fn restore(self, mut figures: Figures, names: RowNames) -> Result<Profile> {
        let rows = self.names.len();
        if self.spreads.as_ref().is_some_and(|all| all.len() != rows) {
            return Err(corrupted());
        }
        figures.set_rows(names, Vec::new())?;

        let mut tree = Tree::default();
        let mut ancestors = vec![NodeId::ROOT];
        if ![0, self.paths.len()].contains(&self.critical.len()) {
            return Err(corrupted());
        }
        let mut critical = self.critical.into_iter();
        for path in self.paths {
            let parent = ancestors.get(path.depth as usize).filter(|_| (path.name as usize) < rows);
            let id = tree.child(*parent.ok_or_else(corrupted)?, RowId(path.name))?;
            tree.add_to(id, path.calls, path.self_time)?;
            tree.add_critical(id, critical.next().unwrap_or(0))?;
            ancestors.truncate(path.depth as usize + 1);
            ancestors.push(id);
        }
        let spreads = self.spreads.map(|all| all.into_iter().map(restore_spread).collect());
        let spreads = spreads.map(|all: Option<_>| all.ok_or_else(corrupted)).transpose()?;
        let mut profile = Profile::new(figures, Details::default().with_spreads(spreads));
        profile.adopt(tree).map(|()| profile)
    }
}

pub(super) fn save_spread(spread: &Spread) -> SavedSpread {
    [&spread.self_time, &spread.duration].map(save_sketch)
}

fn save_sketch(sketch: &Sketch) -> SavedSketch {
    let &Sketch { sum, least, greatest, .. } = sketch;
    SavedSketch { sum, least, greatest, buckets: sketch.buckets() }
}

pub(super) fn restore_spread(sketches: SavedSpread) -> Option<Spread> {
    let [self_time, duration] = sketches
        .map(|saved| Sketch::from_parts(saved.sum, saved.least, saved.greatest, saved.buckets));
    Some(Spread { self_time: self_time?, duration: duration? })
}
