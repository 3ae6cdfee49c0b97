//! The fast path of the walk, for whole calls that nest. A call's self time is its duration less
//! those of its callees, so there is no stack to push and pop, and little to guess for the processor.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::Outline;
use super::call_finder::{Beginning, Candidate};
use super::outline::NestedCall;
use super::walker::Walker;
use crate::base::error::Result;
use crate::base::ids::RowId;
use crate::profile::{FilteredRow, HashedNode, NodeId};

/// A call as the filters leave it.
#[derive(Clone, Copy, Default)]
struct Timed {
    row: RowId,
    /// An index into the same list, whose first item stands for the top of the walk's stack.
    caller: u32,
    duration: u64,
    self_time: u64,
    is_counted: bool,
}

/// A call while the filters are being applied.
#[derive(Clone, Copy)]
struct Filtering {
    row: FilteredRow,
    is_in_focus: bool,
    /// The index among the timed calls of this one or, if it is hidden, of its nearest caller.
    shown_as: u32,
    /// The time in focus of its callees, hidden ones included.
    callees: u64,
}

/// Scratch buffers, which are kept so that no stretch has to allocate.
#[derive(Default)]
pub(super) struct Scratch {
    timed: Vec<Timed>,
    filtering: Vec<Filtering>,
    nodes: Vec<HashedNode>,
}

/// Some calls of an outline, which follow each other on one stack.
#[derive(Clone, Copy)]
struct Calls<'a> {
    list: &'a [NestedCall],
    /// The index in the outline of the call before them.
    before: u32,
}

impl Calls<'_> {
    /// From 1 for the first of the list; 0 for none.
    #[inline(always)]
    fn caller_of(self, call: &NestedCall) -> u32 {
        call.caller.saturating_sub(self.before)
    }
}

impl Walker {
    /// Takes the `range` of the outline's calls, which is not empty, under the open calls.
    pub fn take_nested(&mut self, outline: &Outline, range: Range<usize>) -> Result<()> {
        let calls = Calls { before: range.start as u32 - 1, list: &outline.calls()[range.clone()] };
        self.advance(calls.list[0].start)?;
        let mut scratch = std::mem::take(&mut self.scratch);
        let length = calls.list.len() + 1;
        scratch.timed.resize(scratch.timed.len().max(length), Timed::default());
        scratch.timed[0] = Timed { self_time: u64::MAX, ..Timed::default() };
        let (length, in_focus) = match self.is_filtered {
            true => self.time_filtered(calls, &mut scratch)?,
            false => (self.time_all(calls, &mut scratch.timed[..length]).map(|()| length)?, 0),
        };
        let timed = &mut scratch.timed[..length];
        let (in_calls, before) = (u64::MAX - timed[0].self_time, self.clock.now());
        self.clock.run(in_calls)?;
        self.walk.previous = self.clock.now();
        self.make_room(self.rows.count())?;
        self.tally(&timed[1..], before);
        self.gather_extras(timed, &mut scratch.nodes)?;
        self.find_outliers(timed)?;
        self.find_calls(calls, outline, &scratch)?;
        self.scratch = scratch;

        // What lies between the calls belongs to the call beneath them.
        let elapsed = self.clock.move_to(outline.calls()[outline.last_outermost(range)].end);
        self.credit_top(if self.clock.is_in_focus() { elapsed } else { in_focus } - in_calls)
    }

    #[inline(never)]
    fn time_all(&mut self, calls: Calls<'_>, timed: &mut [Timed]) -> Result<()> {
        for (index, call) in (1..).zip(calls.list) {
            let (row, caller) = (self.rows.of(call.symbol)?.plain_row(), calls.caller_of(call));
            let duration = call.end.wrapping_sub(call.start) as u64;
            timed[index] = Timed { row, caller, duration, self_time: duration, is_counted: true };
            timed[caller as usize].self_time -= duration;
        }
        Ok(())
    }

    /// Gives the number of timed calls, and the time that is in focus among `calls`.
    #[inline(never)]
    fn time_filtered(&mut self, calls: Calls<'_>, scratch: &mut Scratch) -> Result<(usize, u64)> {
        let Scratch { timed, filtering, .. } = scratch;
        let (row, is_in_focus) = (FilteredRow::UNKNOWN, self.clock.is_in_focus());
        filtering.clear();
        filtering.push(Filtering { row, is_in_focus, shown_as: 0, callees: 0 });
        let mut shown = 1;
        for call in calls.list {
            let (row, caller) =
                (self.rows.of(call.symbol)?, filtering[calls.caller_of(call) as usize]);
            let is_in_focus = caller.is_in_focus | row.is_focused();
            // The next call overwrites that of a hidden one.
            timed[shown as usize] = Timed {
                row: row.row(),
                caller: caller.shown_as,
                duration: 0,
                self_time: 0,
                is_counted: is_in_focus & self.clock.is_in_window(call.start),
            };
            let shown_as = select_unpredictable(row.is_hidden(), caller.shown_as, shown);
            filtering.push(Filtering { row, is_in_focus, shown_as, callees: 0 });
            shown += u32::from(!row.is_hidden());
        }
        // Outside the focus a call lasts as long as its callees, which therefore come first.
        for (index, call) in calls.list.iter().enumerate().rev() {
            let Filtering { row, is_in_focus, shown_as, callees } = filtering[index + 1];
            let length = self.clock.clip(call.end).wrapping_sub(self.clock.clip(call.start)) as u64;
            let duration = select_unpredictable(is_in_focus, length, callees);
            filtering[calls.caller_of(call) as usize].callees += duration;
            timed[shown_as as usize].duration += select_unpredictable(row.is_hidden(), 0, duration);
        }
        for index in 1..shown as usize {
            let Timed { caller, duration, .. } = timed[index];
            timed[index].self_time = duration;
            timed[caller as usize].self_time -= duration;
        }
        Ok((shown as usize, filtering[0].callees))
    }

    /// Lays the calls out from `now` on as a flame graph does, which leaves their totals as they are.
    #[inline(never)]
    fn tally(&mut self, timed: &[Timed], mut now: u64) {
        let self_times = &mut self.walk.self_times[..];
        let tallies = &mut self.tallies[..self_times.len()];
        for call in timed {
            self_times[call.row] += call.self_time;
            tallies[call.row].calls += u64::from(call.is_counted);
            tallies[call.row].total.cover(now..now + call.duration);
            now += call.self_time;
        }
    }

    #[inline(never)]
    fn find_calls(&mut self, calls: Calls<'_>, outline: &Outline, scratch: &Scratch) -> Result<()> {
        let Some(finder) = &mut self.call_finder else { return Ok(()) };
        finder.meet(&self.rows)?;
        for (index, call) in (1..).zip(calls.list) {
            let (shown_as, is_hidden) = match self.is_filtered {
                true => {
                    (scratch.filtering[index].shown_as, scratch.filtering[index].row.is_hidden())
                }
                false => (index as u32, false),
            };
            let Timed { row, duration, self_time, is_counted, .. } =
                scratch.timed[shown_as as usize];
            if !is_hidden && finder.admits(row, call.start, duration, self_time) && is_counted {
                let position = outline.position(calls.before as usize + index);
                let (beginning, end) =
                    (Beginning { time: call.start, position }, self.clock.clip(call.end));
                let candidate = Candidate { row, beginning, end, duration, self_time };
                finder.offer(&candidate, &self.track.origin)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn find_outliers(&mut self, timed: &[Timed]) -> Result<()> {
        let Some(outliers) = &mut self.outliers else { return Ok(()) };
        self.rows.introduce_to(outliers)?;
        // The index of the open call, where it is one of these. Its callees follow it directly.
        let mut open = None::<usize>;
        for (index, call) in timed.iter().enumerate().skip(1) {
            if let Some(ended) = open.take_if(|open| (call.caller as usize) < *open) {
                outliers.close(timed[ended].duration)?;
            }
            if call.is_counted && outliers.offer(call.row) {
                (open, self.outlier_call) = (Some(index), None);
            }
            outliers.add(call.row, call.self_time, call.is_counted.into());
        }
        open.map_or(Ok(()), |ended| outliers.close(timed[ended].duration))
    }

    #[inline(never)]
    fn gather_extras(&mut self, timed: &mut [Timed], nodes: &mut Vec<HashedNode>) -> Result<()> {
        let top = self.frames.last();
        if let Some(pauses) = &mut self.pauses {
            timed[0].row = top.map_or(RowId(0), |top| top.row);
            for call in &timed[1..] {
                let has_caller = (call.caller > 0) | top.is_some();
                pauses[timed[call.caller as usize].row] += u64::from(call.is_counted & has_caller);
            }
        }
        if let Some(tree) = &mut self.tree {
            nodes.clear();
            nodes.push(tree.hashed(top.map_or(NodeId::ROOT, |top| top.node)));
            for call in &timed[1..] {
                let path = tree.hashed_child(nodes[call.caller as usize], call.row)?;
                nodes.push(path);
                let node = &mut tree[path.node];
                node.calls += u64::from(call.is_counted);
                node.self_time += call.self_time;
            }
        }
        if let Some(spreads) = &mut self.spreads {
            for call in timed[1..].iter().filter(|call| call.is_counted) {
                spreads.add(call.row, call.self_time, call.duration)?;
            }
        }
        if let Some(sums) = &mut self.track_sums {
            for call in &timed[1..] {
                sums.credit(call.row, call.self_time, call.is_counted)?;
            }
        }
        if let Some(steps) = &mut self.steps {
            steps.count += 2 * (timed.len() as u64 - 1);
        }
        Ok(())
    }
}
