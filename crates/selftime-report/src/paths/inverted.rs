//! The outline of an inverted tree: each function, then its callers.

use selftime_core::base::error::Result;
use selftime_core::profile::{Inversion, NodeId, Profile, heaviest};

use super::{Line, LineKind, Outline, PathFigures, Pruning};

impl Outline {
    /// The rows go first to the functions that hold most of the time. Then a caller needs the more
    /// weight, the further up it is, or one long chain would take them all.
    pub fn inverted(
        profile: &Profile,
        roots: Option<&regex::Regex>,
        pruning: &Pruning<'_>,
    ) -> Result<Self> {
        let names = profile.figures.names();
        let whole = roots.map_or(Ok(profile.covered()), |_| {
            profile.tree_under(roots).map(|tree| tree.totals()[0])
        })?;
        let least = pruning.least_of(whole);
        let most_rows = pruning.rows;
        let inversion = Inversion { roots, folds: true, depth: pruning.depth, most_rows, least };
        let found = inversion.of(profile)?;
        let (tree, weights) = (&found.tree, &found.weights);
        let mut visits = tree.depth_first(names, |id| weights[id.index()]);
        let all_paths = visits.len();

        let (mut is_chosen, depth) = (false, found.depth.or(pruning.depth));
        visits.retain(|visit| {
            if visit.depth == 0 {
                is_chosen = (pruning.is_chosen)(names.text(tree[visit.id].row));
            }
            is_chosen && visit.depth < depth.unwrap_or(usize::MAX)
        });
        let functions: Vec<_> = visits.iter().filter(|it| it.depth == 0).map(|it| it.id).collect();
        let self_time = |ids: &[NodeId]| ids.iter().map(|&id| tree[id].self_time).sum::<u64>();
        let mut claims = vec![0; tree.len()];
        visits
            .iter()
            .for_each(|it| claims[it.id.index()] = weights[it.id.index()] / (it.depth as u64 + 1));
        let (half, mut named) = (self_time(&functions) / 2, 0);
        for &id in &functions {
            if named <= half && pruning.least.is_none() {
                claims[id.index()] = u64::MAX;
            }
            named += tree[id].self_time;
        }
        visits.retain(|it| weights[it.id.index()] >= least || claims[it.id.index()] == u64::MAX);
        let is_limited = visits.len() > pruning.rows;
        let has_rest = claims.iter().filter(|&&it| it == u64::MAX).count() > pruning.rows.max(1);
        let visits =
            heaviest(visits, pruning.rows - usize::from(has_rest && pruning.rows > 1), &claims);

        let figures = |id: NodeId| PathFigures {
            total: found.totals[id.index()],
            ..PathFigures::at(tree, id)
        };
        let mut lines = Vec::new();
        for visit in &visits {
            lines.push(Line {
                kind: LineKind::Path { skipped: 0, recursion: found.recursion[visit.id.index()] },
                name: names.text(tree[visit.id].row).to_owned(),
                depth: visit.depth,
                figures: [PathFigures::default(), figures(visit.id)],
            });
        }
        let mut shown = visits.iter().filter(|it| it.depth == 0).count();
        if lines.len() < pruning.rows && has_rest {
            let mut sum = PathFigures::default();
            functions[shown..].iter().for_each(|&id| sum.add(figures(id)));
            let kind = LineKind::Rest { functions: functions.len() - shown };
            let figures = [PathFigures::default(), sum];
            lines.push(Line { kind, name: String::new(), depth: 0, figures });
            shown = functions.len();
        }
        let outermost = tree.ids().filter(|&id| tree[id].parent == NodeId::ROOT);
        let pruned = self_time(&outermost.collect::<Vec<_>>()) - self_time(&functions[..shown]);
        let (pruned_paths, pruned_self_time) = (all_paths - visits.len(), [0, pruned]);
        Ok(Self { lines, pruned_paths, pruned_self_time, depth, is_limited })
    }
}
