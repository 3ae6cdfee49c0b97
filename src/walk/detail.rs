//! What the walk gathers only on request: the call tree, pauses, the spread of calls, its own steps.

use super::outline::Outline;
use super::spreads::Spreads;
use super::{Edge, FilteredRow};
use crate::base::error::Result;
use crate::base::ids::{Id, RowId};
use crate::base::limits::{self, TREE_STEPS};
use crate::base::options::Extras;
use crate::profile::{NodeId, Profile, Step, Steps, Tree};

/// Stands beside a call on the walk's stack, at the same depth.
struct Frame {
    row: RowId,
    /// The path that gets the call's time, and the path on which it began. They differ once a
    /// call beneath it has ended.
    node: NodeId,
    first_node: NodeId,
    is_counted: bool,
    has_ended: bool,
    entered: u64,
    self_time: u64,
}

impl Frame {
    fn new(row: RowId, node: NodeId, entered: u64, is_counted: bool) -> Self {
        Self { row, node, first_node: node, is_counted, has_ended: false, entered, self_time: 0 }
    }
}

pub(super) struct Detail {
    frames: Vec<Frame>,
    /// How many of the frames have ended.
    ended: usize,
    /// The walk's clock at the last event.
    clock: u64,
    tree: Option<Tree>,
    tree_steps: usize,
    /// By row.
    pauses: Option<Vec<u64>>,
    spreads: Option<Spreads>,
    steps: Option<Steps>,
    outline: Outline,
}

impl Detail {
    pub fn new(extras: Extras) -> Option<Self> {
        (extras.tree || extras.pauses || extras.spread || extras.steps > 0).then(|| Self {
            frames: Vec::new(),
            ended: 0,
            clock: 0,
            tree: extras.tree.then(|| Tree::new(extras.tree_is_optional)),
            tree_steps: 0,
            pauses: extras.pauses.then(Vec::new),
            spreads: extras.spread.then(Spreads::default),
            steps: (extras.steps > 0).then(|| Steps::new(extras.steps)),
            outline: Outline::default(),
        })
    }

    pub fn keeps_steps(&self) -> bool {
        self.steps.is_some()
    }

    pub fn begin_track(&mut self, label: &str) {
        // Counted by track, since which tracks share a walk depends on the number of threads.
        self.tree_steps = 0;
        if let Some(steps) = &mut self.steps {
            steps.begin_track(label);
        }
    }

    /// Gives the top frame what the walk has just credited to it, and returns that.
    #[inline(always)]
    fn credit(&mut self, clock: u64) -> u64 {
        let elapsed = clock.wrapping_sub(std::mem::replace(&mut self.clock, clock));
        if let Some(top) = self.frames.last_mut() {
            top.self_time += elapsed;
            if let Some(tree) = &mut self.tree {
                let node = &mut tree[top.node];
                node.self_time = node.self_time.wrapping_add(elapsed);
            }
        }
        elapsed
    }

    #[inline(always)]
    pub fn enter(&mut self, time: i64, clock: u64, row: RowId, is_counted: bool) -> Result<()> {
        let credited = self.credit(clock);
        if let Some((pauses, caller)) = self.pauses.as_mut().zip(self.frames.last()) {
            limits::lengthen(pauses, caller.row.index() + 1, 0)?;
            pauses[caller.row] += u64::from(is_counted);
        }
        let parent = self.frames.last().map_or(NodeId::ROOT, |top| top.node);
        let node = match &mut self.tree {
            Some(tree) => tree.child(parent, row)?,
            None => parent,
        };
        if let Some(steps) = &mut self.steps {
            steps.record(|| Step { time, row, credited, ends_at_depth: None });
        }
        self.frames.push(Frame::new(row, node, clock, is_counted));
        Ok(())
    }

    #[inline(always)]
    fn close(&mut self, depth: usize, time: i64, clock: u64) -> Result<()> {
        let credited = self.credit(clock);
        let frame = &self.frames[depth];
        if let Some(steps) = &mut self.steps {
            steps.record(|| {
                let ended_above = self.frames[depth..].iter().filter(|it| it.has_ended).count();
                let depth = depth - (self.ended - ended_above);
                Step { time, row: frame.row, credited, ends_at_depth: Some(depth) }
            });
        }
        if let Some(tree) = &mut self.tree {
            tree[frame.first_node].calls += u64::from(frame.is_counted);
        }
        if let Some(spreads) = &mut self.spreads
            && frame.is_counted
        {
            spreads.add(frame.row, frame.self_time, clock.wrapping_sub(frame.entered))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn leave_top(&mut self, time: i64, clock: u64) -> Result<()> {
        self.close(self.frames.len() - 1, time, clock)?;
        self.frames.pop();
        Ok(())
    }

    /// The fast path: `enter` and `leave_top` for edges whose ends match starts among them. It
    /// keeps no steps, and knows no filter.
    #[inline(never)]
    pub fn take_nested(
        &mut self,
        edges: impl Iterator<Item = Edge>,
        filtered_rows: &[FilteredRow],
    ) -> Result<()> {
        let calls = self.outline.of(edges, filtered_rows, &mut self.clock);
        let is_idle = self.frames.is_empty();
        if let Some(top) = self.frames.last_mut() {
            top.self_time += calls[0].self_time;
            (calls[0].row, calls[0].node) = (top.row, top.node);
        } else {
            calls[0].self_time = 0;
        }
        if let Some(tree) = &mut self.tree {
            for index in 0..calls.len() {
                let call = calls[index];
                if index > 0 {
                    calls[index].node = tree.child(calls[call.caller as usize].node, call.row)?;
                }
                let node = &mut tree[calls[index].node];
                node.self_time = node.self_time.wrapping_add(call.self_time);
                node.calls += u64::from(!call.is_open);
            }
        }
        if let Some(pauses) = &mut self.pauses {
            for call in calls[1..].iter().filter(|call| call.caller > 0 || !is_idle) {
                let row = calls[call.caller as usize].row.index();
                limits::lengthen(pauses, row + 1, 0)?;
                pauses[row] += 1;
            }
        }
        for call in &calls[1..] {
            if call.is_open {
                self.frames.push(Frame {
                    self_time: call.self_time,
                    ..Frame::new(call.row, call.node, call.entered, true)
                });
            } else if let Some(spreads) = &mut self.spreads {
                spreads.add(call.row, call.self_time, call.left.wrapping_sub(call.entered))?;
            }
        }
        Ok(())
    }

    /// Ends a call that others may lie on top of: from now on their path no longer holds it.
    pub fn leave_at(&mut self, depth: usize, time: i64, clock: u64) -> Result<()> {
        self.close(depth, time, clock)?;
        self.frames[depth].has_ended = true;
        self.ended += 1;
        if let Some(tree) = &mut self.tree {
            self.tree_steps += self.frames.len() - depth - 1;
            TREE_STEPS.check(self.tree_steps)?;
            let mut parent = tree[self.frames[depth].node].parent;
            for frame in self.frames[depth..].iter_mut().filter(|frame| !frame.has_ended) {
                frame.node = tree.child(parent, frame.row)?;
                parent = frame.node;
            }
        }
        Ok(())
    }

    /// Sweeps ended frames away as the walk has, whose stack is now `depth` deep.
    pub fn sweep_to(&mut self, depth: usize) {
        while self.frames.pop_if(|top| top.has_ended).is_some() {
            self.ended -= 1;
        }
        if self.frames.len() > depth {
            self.frames.retain(|frame| !frame.has_ended);
            self.ended = 0;
        }
    }

    pub fn finish(self, profile: &mut Profile) -> Result<()> {
        profile.spreads = self.spreads.map(|it| it.finish(profile.names.len())).transpose()?;
        for (figures, &pauses) in profile.figures.iter_mut().zip(self.pauses.iter().flatten()) {
            figures.pauses = pauses;
        }
        (profile.tree, profile.steps) = (self.tree, self.steps);
        Ok(())
    }
}
