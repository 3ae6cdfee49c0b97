//! A call tree in a screenful: recursion is folded, and the rows go where the weight is.

use std::collections::HashMap;

use super::plan::{Candidates, Plan};
use super::{PathFigures, Paths};
use selftime_core::base::error::Result;
use selftime_core::profile::{NodeId, Visit};

/// Unless a least weight is asked for, it is the whole over this: 0.5%.
const USUAL_PARTS: u64 = 200;

/// What the user has asked to leave out.
pub struct Pruning<'a> {
    pub depth: Option<usize>,
    /// The least weight of a path with all beneath it.
    pub least: Option<u64>,
    /// Only the paths that lead to such a function are kept.
    pub is_chosen: &'a dyn Fn(&str) -> bool,
    pub rows: usize,
}

impl Pruning<'_> {
    /// The least weight in percent, unless one is asked for.
    pub const USUAL_PERCENT: f64 = 100.0 / USUAL_PARTS as f64;

    pub(super) fn least_of(&self, whole: u64) -> u64 {
        self.least.unwrap_or(whole.div_ceil(USUAL_PARTS))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    /// One path, with so many calls between it and the line above it. `recursion` is the most of its
    /// calls that were open at once.
    Path { skipped: usize, recursion: u32 },
    /// One function on so many paths, anywhere beneath the line above it. It has no total.
    Gathered { paths: usize },
    /// So many further functions, likewise.
    Rest { functions: usize },
}

#[derive(Clone, Debug)]
pub struct Line {
    pub kind: LineKind,
    /// Of its function; empty for a rest.
    pub name: String,
    pub depth: usize,
    /// Before and after.
    pub figures: [PathFigures; 2],
}

impl Line {
    /// The name, with what the line stands for unless that is one plain path.
    pub fn label(&self) -> String {
        let (name, mut remarks) = (&self.name, Vec::new());
        match self.kind {
            LineKind::Rest { functions: 1 } => return "… 1 more function".to_owned(),
            LineKind::Rest { functions } => return format!("… {functions} more functions"),
            LineKind::Gathered { paths } => {
                remarks.extend((paths > 1).then(|| format!("{paths} paths")));
            }
            LineKind::Path { skipped, recursion } => {
                remarks.extend((skipped > 0).then(|| format!("{} calls down", skipped + 1)));
                remarks.extend((recursion > 1).then(|| format!("{recursion} deep")));
            }
        }
        let gap = if matches!(self.kind, LineKind::Path { skipped: 0, .. }) { "" } else { "… " };
        match remarks.is_empty() {
            true => format!("{gap}{name}"),
            false => format!("{gap}{name} [{}]", remarks.join(", ")),
        }
    }
}

#[derive(Debug, Default)]
pub struct Outline {
    pub lines: Vec<Line>,
    /// The paths that are in no line. In a comparison, only those whose self time has changed.
    pub pruned_paths: usize,
    /// Their self time, before and after.
    pub pruned_self_time: [u64; 2],
    /// The levels to which it is held: as asked, or where a huge inverted tree has stopped growing.
    pub depth: Option<usize>,
    /// Whether it would have more lines if it had more rows.
    pub is_limited: bool,
}

impl Outline {
    /// From the outermost calls down. A path weighs its time, or in a comparison the changes of
    /// self time in and under it, whichever way they go.
    pub fn upright(paths: &Paths<'_>, pruning: &Pruning<'_>) -> Result<Self> {
        let (paths, recursion) = paths.folded()?;
        let (mut visits, masses) = paths.kept(pruning);
        if paths.is_of_two_sides() && pruning.least.is_none() {
            visits.retain(|it| masses[it.id.index()] > 0);
        }
        let least = pruning.least_of(masses[0]);
        let heavy = visits.iter().filter(|it| masses[it.id.index()] >= least).count();
        let candidates = Candidates::new(&paths, (visits, masses), least, pruning.rows);
        let plan = candidates.best_plan();
        let is_limited = heavy + plan.groups.len() >= pruning.rows;
        let (mut gathered, is_shown) = gather(&paths, &candidates.visits, &plan);

        let mut outline = Self { depth: pruning.depth, is_limited, ..Self::default() };
        for id in paths.tree.ids().filter(|id| !is_shown[id.index()]) {
            if !paths.is_of_two_sides() || paths.weight(id) > 0 {
                outline.pruned_paths += 1;
                for (sum, side) in outline.pruned_self_time.iter_mut().zip(paths.figures(id)) {
                    *sum += side.self_time;
                }
            }
        }
        // The branches that are open, each with its number of calls. Gathered lines come last.
        let mut open = vec![(NodeId::ROOT, 0)];
        let mut close_last = |open: &mut Vec<(NodeId, usize)>, lines: &mut Vec<Line>| {
            let own = open.pop().and_then(|(branch, _)| gathered.remove(&branch));
            lines.extend(own.into_iter().flatten().map(|line| Line { depth: open.len(), ..line }));
        };
        for &Visit { id, depth } in &candidates.visits {
            if plan.branch_of[id.index()] != id {
                continue;
            }
            let above = plan.branch_of[paths.tree[id].parent.index()];
            while open.last().is_some_and(|it| it.0 != above) {
                close_last(&mut open, &mut outline.lines);
            }
            let skipped = depth - open.last().map_or(0, |it| it.1);
            outline.lines.push(Line {
                kind: LineKind::Path { skipped, recursion: recursion[id.index()] },
                name: paths.name(id).to_owned(),
                depth: open.len() - 1,
                figures: paths.figures(id),
            });
            open.push((id, depth + 1));
        }
        while !open.is_empty() {
            close_last(&mut open, &mut outline.lines);
        }
        Ok(outline)
    }
}

/// By branch, the lines of its groups and its rest. By node, whether it is in any line.
fn gather(
    paths: &Paths<'_>,
    visits: &[Visit],
    plan: &Plan,
) -> (HashMap<NodeId, Vec<Line>>, Vec<bool>) {
    let (mut lines, mut is_shown) = (HashMap::<_, Vec<_>>::new(), vec![false; paths.tree.len()]);
    let empty = |kind, name: &str| Line {
        kind,
        name: name.to_owned(),
        depth: 0,
        figures: Default::default(),
    };
    // By branch and function: which of the branch's lines it is in.
    let mut line_of = HashMap::new();
    for group in &plan.groups {
        let own = lines.entry(group.branch).or_default();
        line_of.insert((group.branch, group.row), own.len());
        own.push(empty(LineKind::Gathered { paths: 0 }, paths.names.text(group.row)));
    }
    for &Visit { id, .. } in visits {
        let (branch, row) = (plan.branch_of[id.index()], paths.tree[id].row);
        let joins_rest = plan.has_rests && branch != id && paths.weight(id) > 0;
        if joins_rest && !line_of.contains_key(&(branch, row)) {
            let own = lines.entry(branch).or_default();
            match own.last_mut().map(|it| &mut it.kind) {
                Some(LineKind::Rest { functions }) => *functions += 1,
                _ => own.push(empty(LineKind::Rest { functions: 1 }, "")),
            }
            line_of.insert((branch, row), own.len() - 1);
        }
        let index = line_of.get(&(branch, row)).filter(|_| branch != id);
        is_shown[id.index()] = branch == id || index.is_some();
        if let Some(line) = index.and_then(|&index| lines.get_mut(&branch)?.get_mut(index)) {
            for (sum, side) in line.figures.iter_mut().zip(paths.figures(id)) {
                sum.add(PathFigures { total: side.self_time, ..side });
            }
            if let LineKind::Gathered { paths } = &mut line.kind {
                *paths += 1;
            }
        }
    }
    (lines, is_shown)
}
