//! The samples of one thread, as V8 records them, and what they weigh.

use std::collections::BTreeMap;
use std::ops::Range;

use super::nodes::{Kind, Nodes};
use crate::samples::hold;
use selftime_core::base::error::{Position, Result};
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::{Samples, StackTable};
use selftime_core::profile::Tally;

/// Where a sampler sleeps with its program, a gap of more usual ones than this is such a sleep.
const LONGEST_GAP: u64 = 4;

/// In the place of an id that cannot be read.
const NO_NODE: u32 = u32::MAX;

const IDLE_LEFT_OUT: NoteKind = NoteKind {
    name: "idle-left-out",
    words: |note| format!("left out {} sample(s) in which V8 was idle", note.count).into(),
};

const GAPS_LEFT_OUT: NoteKind = NoteKind {
    name: "gaps-left-out",
    words: |note| {
        let cause = "Bun takes no samples while it waits or is pre-empted";
        format!("{cause}, so {} long gap(s) belong to no function", note.count).into()
    },
};

#[derive(Default)]
pub(super) struct Recording {
    /// Each with its time, the id of its node, and its line or else 0.
    samples: Vec<(i64, u32, u32)>,
    /// Whether the sampler takes no samples while no JavaScript runs.
    pub sleeps: bool,
}

/// Where samples go. The threads of one file may share their nodes, and so this.
pub(super) struct Stacks<'n> {
    nodes: &'n Nodes,
    table: StackTable<'n>,
    /// By index: the samples of the nodes whose lines are only counted.
    to_share: BTreeMap<u32, Tally>,
}

impl<'n> Stacks<'n> {
    pub fn of(nodes: &'n Nodes) -> Self {
        Self { nodes, table: StackTable::new(nodes.entries()), to_share: BTreeMap::new() }
    }

    fn add(
        &mut self,
        to: &mut Samples<'_>,
        (node, line): (u32, u32),
        weight: Tally,
        place: Position,
    ) -> Result<()> {
        match self.nodes.find(node) {
            None => to.problems.report(ProblemKind::InvalidEvent, place),
            Some((_, Kind::Idle)) => to.notes.add(IDLE_LEFT_OUT, weight.samples),
            Some((index, _)) if line > 0 => self.table.add_at_line(to, index, line, weight)?,
            Some((index, _)) if self.nodes.ticks.contains_key(&index) => {
                self.to_share.entry(index).or_default().add(weight)?
            }
            Some((index, _)) => self.table.add(to, Some(index), weight)?,
        }
        Ok(())
    }

    /// Gives each line of a node the share of its samples that it has of its hits.
    fn share_among_lines(&mut self, to: &mut Samples<'_>) -> Result<()> {
        for (index, mut rest) in std::mem::take(&mut self.to_share) {
            let ticks = &self.nodes.ticks[&index];
            let mut hits_left: u128 = ticks.iter().map(|&(_, hits)| u128::from(hits)).sum();
            for &(line, hits) in ticks.iter().filter(|it| it.1 > 0) {
                let share = |whole: u64| (u128::from(whole) * u128::from(hits) / hits_left) as u64;
                let part = Tally::of_many(share(rest.samples), share(rest.sum));
                self.table.add_at_line(to, index, line, part)?;
                (rest.samples, rest.sum) = (rest.samples - part.samples, rest.sum - part.sum);
                hits_left -= u128::from(hits);
            }
        }
        Ok(())
    }

    /// For a profile that only counts each node's samples: they share `duration` equally.
    pub fn add_hits(&mut self, to: &mut Samples<'_>, duration: u64, place: Position) -> Result<()> {
        let nodes = self.nodes;
        let all: u128 = nodes.hits.iter().map(|&(_, hits)| u128::from(hits)).sum();
        for &(id, hits) in &nodes.hits {
            let share = (u128::from(duration) * u128::from(hits) + all / 2) / all;
            self.add(to, (id, 0), Tally::of_many(hits.into(), share as u64), place)?;
        }
        self.share_among_lines(to)
    }
}

impl Recording {
    pub fn add_sample(&mut self, time: i64, node: Option<u32>, line: u32) -> Result<()> {
        hold(&mut self.samples, (time, node.unwrap_or(NO_NODE), line))
    }

    /// From the first sample to the last.
    pub fn times(&self) -> Option<Range<i64>> {
        let times = || self.samples.iter().map(|&(time, ..)| time);
        Some(times().min()?..times().max()?)
    }

    /// A sample lasts until the next, so the last weighs nothing. `first` is the time of the file's
    /// first sample, and `place` is where its samples begin.
    pub fn finish(
        mut self,
        stacks: &mut Stacks<'_>,
        to: &mut Samples<'_>,
        first: i64,
        place: Position,
    ) -> Result<()> {
        self.samples.sort_by_key(|&(time, ..)| time);
        let usual_gap = if self.sleeps { self.median_gap() } else { None };
        for (at, &(time, node, line)) in self.samples.iter().enumerate() {
            if !to.is_in_window(time, first) {
                continue;
            }
            let mut weight = self.samples.get(at + 1).map_or(0, |&(next, ..)| next.abs_diff(time));
            if let Some(usual) = usual_gap.filter(|&usual| weight / LONGEST_GAP > usual) {
                to.notes.add(GAPS_LEFT_OUT, 1);
                weight = usual;
            }
            stacks.add(to, (node, line), Tally::of_one(weight), place)?;
        }
        stacks.share_among_lines(to)
    }

    fn median_gap(&self) -> Option<u64> {
        let gaps = self.samples.windows(2).map(|pair| pair[1].0.abs_diff(pair[0].0));
        let mut gaps: Vec<_> = gaps.filter(|&gap| gap > 0).collect();
        gaps.sort_unstable();
        gaps.get(gaps.len().checked_sub(1)? / 2).copied()
    }
}
