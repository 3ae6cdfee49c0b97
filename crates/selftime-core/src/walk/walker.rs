//! The walk with all that a trace needs around it: totals, filters, calls that overlap and, on
//! request, the call tree, pauses, percentiles and the walk's own steps.

use std::ops::Range;
use std::sync::Arc;

use super::Walk;
use super::call_finder::{Beginning, CallFinder, Candidate};
use super::device_sums::OtherSums;
use super::filter_clock::FilterClock;
use super::nested::Scratch;
use super::rows::Rows;
use super::split_calls::{Piece, SplitCalls};
use super::spreads::Spreads;
use super::track_sums::{SharedTrack, TrackSums};
use crate::base::error::Result;
use crate::base::ids::{Id, RowId, SymbolId};
use crate::base::limits::{self, TREE_STEPS};
use crate::base::names::{Shared, Symbols};
use crate::base::options::Options;
use crate::base::time::Unit;
use crate::profile::{
    Details, Figures, Measure, NodeId, OutlierFinder, Profile, RecordedStep, Steps, Sums, Total,
    Tree,
};

/// An open call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    /// Rises from the bottom of the stack to the top.
    pub(super) serial: u64,
    pub symbol: SymbolId,
    /// See [`Lookout`](super::lookout::Lookout).
    pub(super) is_ranked: bool,
}

/// Stands beside a call on the walk's stack, at the same depth.
pub(super) struct Frame {
    serial: u64,
    pub row: RowId,
    /// The path that gets its time.
    pub node: NodeId,
    entered: u64,
    self_time: u64,
    is_counted: bool,
    /// It started in an earlier stretch.
    is_resumed: bool,
    /// It ended beneath the top, and waits to be swept away.
    has_ended: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub total: Total,
    pub calls: u64,
}

pub(super) struct Walker {
    grouping: String,
    pub walk: Walk,
    pub frames: Vec<Frame>,
    ended_frames: usize,
    pub clock: FilterClock,
    pub rows: Rows,
    /// `tallies` and `pauses` go by row.
    pub tallies: Vec<Tally>,
    pub pauses: Option<Vec<u64>>,
    pub other_sums: OtherSums,
    pub tree: Option<Tree>,
    tree_steps: usize,
    pub spreads: Option<Spreads>,
    pub steps: Option<Steps>,
    pub track: Arc<SharedTrack>,
    pub track_sums: Option<TrackSums>,
    pub call_finder: Option<CallFinder>,
    pub outliers: Option<OutlierFinder>,
    /// The serial number of the call that is open there, if it is on the stack.
    pub outlier_call: Option<u64>,
    split_calls: Shared<SplitCalls>,
    stretch: u64,
    pub is_filtered: bool,
    pub scratch: Scratch,
}

impl Walker {
    pub fn new(options: &Options, symbols: Symbols, track: Arc<SharedTrack>) -> Self {
        let (filters, extras) = (&options.filters, options.extras);
        let mut walker = Self {
            grouping: filters.grouping(),
            walk: Walk::new(Vec::new()),
            frames: Vec::new(),
            ended_frames: 0,
            clock: FilterClock::new(!filters.focus.is_empty()),
            rows: Rows::new(symbols, filters),
            tallies: Vec::new(),
            other_sums: OtherSums::default(),
            pauses: extras.pauses.then(Vec::new),
            tree: extras.tree.then(|| Tree::new(extras.tree_is_optional)),
            tree_steps: 0,
            spreads: extras.spread.then(Spreads::default),
            steps: (extras.steps > 0).then(|| Steps::new(extras.steps)),
            track,
            track_sums: extras.tracks.then(TrackSums::default),
            call_finder: options.slowest_calls.as_ref().map(CallFinder::new),
            outliers: options.outliers.as_deref().map(OutlierFinder::new),
            outlier_call: None,
            split_calls: Shared::default(),
            stretch: 0,
            is_filtered: filters.has_window()
                || !filters.focus.is_empty()
                || !filters.hide.is_empty()
                || !filters.categories.is_empty(),
            scratch: Scratch::default(),
        };
        walker.label_track();
        walker
    }

    /// For another thread, which shares its calls.
    pub fn helper(&self, options: &Options, symbols: Symbols) -> Self {
        Self {
            outliers: self.outliers.as_ref().map(OutlierFinder::helper),
            split_calls: self.split_calls.clone(),
            ..Self::new(options, symbols, Arc::clone(&self.track))
        }
    }

    /// No call may be open.
    pub fn begin_track(&mut self, track: Arc<SharedTrack>) -> Result<()> {
        self.leave_track_for(track)?;
        self.label_track();
        Ok(())
    }

    fn leave_track_for(&mut self, next: Arc<SharedTrack>) -> Result<()> {
        self.tree_steps = 0;
        let left = std::mem::replace(&mut self.track, next);
        let Some(sums) = &mut self.track_sums else { return Ok(()) };
        self.tree.as_mut().map_or(Ok(()), |part| sums.tree.take_track(part, &left.origin))?;
        sums.leave(left, &self.rows)
    }

    fn label_track(&mut self) {
        self.count_on_device(self.track.origin.is_device);
        self.rows.begin_track(&self.track.origin);
        if let Some(steps) = &mut self.steps {
            steps.begin_track(&self.track.origin.thread);
        }
    }

    #[inline]
    pub fn make_room(&mut self, rows: usize) -> Result<()> {
        if rows > self.tallies.len() {
            limits::lengthen(&mut self.walk.self_times, rows, 0)?;
            limits::lengthen(&mut self.tallies, rows, Tally::default())?;
            self.pauses.as_mut().map_or(Ok(()), |pauses| limits::lengthen(pauses, rows, 0))?;
        }
        Ok(())
    }

    /// Lets the time up to `time` pass.
    #[inline]
    pub fn advance(&mut self, time: i64) -> Result<()> {
        let elapsed = self.clock.move_to(time);
        if self.clock.is_in_focus() { self.credit_top(elapsed) } else { Ok(()) }
    }

    #[inline]
    pub fn credit_top(&mut self, elapsed: u64) -> Result<()> {
        if let Some(top) = self.frames.last_mut() {
            self.clock.run(elapsed)?;
            self.walk.credit_top(self.clock.now());
            top.self_time += elapsed;
            if let Some(outliers) = &mut self.outliers {
                outliers.add(top.row, elapsed, 0);
            }
            if let Some(tree) = &mut self.tree {
                tree[top.node].self_time += elapsed;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn enter(&mut self, time: i64, call: Call, position: u64) -> Result<()> {
        self.push(time, call, Some(Beginning { time, position }))
    }

    /// Puts a call back on the stack that has been counted, and has left it.
    pub fn enter_uncounted(&mut self, time: i64, call: Call) -> Result<()> {
        self.push(time, call, None)?;
        // No earlier piece of it waits to be joined.
        if let Some(top) = self.frames.last_mut().filter(|top| top.serial == call.serial) {
            top.is_resumed = false;
        }
        Ok(())
    }

    /// A call without a `beginning` started in an earlier stretch.
    #[inline(always)]
    fn push(&mut self, time: i64, call: Call, beginning: Option<Beginning>) -> Result<()> {
        let is_resumed = beginning.is_none();
        let filtered = self.rows.of(call.symbol)?;
        self.advance(time)?;
        self.clock.focused_calls += u32::from(filtered.is_focused());
        if filtered.is_hidden() {
            return Ok(());
        }
        let (row, now) = (filtered.row(), self.clock.now());
        let is_counted = !is_resumed && self.clock.is_in_focus() && self.clock.is_in_window(time);
        self.make_room(row.index() + 1)?;
        self.walk.start(row, now);
        self.tallies[row].total.start(now);
        self.tallies[row].calls += u64::from(is_counted);
        let caller = self.frames.last();
        if let Some((pauses, caller)) = self.pauses.as_mut().zip(caller) {
            pauses[caller.row] += u64::from(is_counted);
        }
        let mut node = caller.map_or(NodeId::ROOT, |caller| caller.node);
        if let Some(tree) = &mut self.tree {
            node = tree.child(node, row)?;
            tree[node].calls += u64::from(is_counted);
        }
        if let Some(steps) = &mut self.steps {
            let (ends_at_depth, is_repair) = (None, false);
            steps.record(now, |credited| RecordedStep {
                time,
                row,
                credited,
                ends_at_depth,
                is_repair,
            });
        }
        if let Some(finder) = &mut self.call_finder {
            finder.meet(&self.rows)?;
            if let Some(beginning) = beginning.filter(|_| finder.wants(row)) {
                finder.open(call.serial, beginning)?;
            }
        }
        if let Some(outliers) = &mut self.outliers {
            self.rows.introduce_to(outliers)?;
            if (is_counted || call.is_ranked) && outliers.offer(row) {
                self.outlier_call = Some(call.serial);
            }
            outliers.add(row, 0, is_counted.into());
        }
        limits::reserve(&mut self.frames, 1)?;
        let Call { serial, .. } = call;
        let (entered, self_time, has_ended) = (now, 0, false);
        self.frames.push(Frame {
            serial,
            row,
            node,
            entered,
            self_time,
            is_counted,
            is_resumed,
            has_ended,
        });
        Ok(())
    }

    #[inline]
    pub fn leave(&mut self, time: i64, call: Call) -> Result<()> {
        let filtered = self.rows.of(call.symbol)?;
        self.advance(time)?;
        self.clock.focused_calls -= u32::from(filtered.is_focused());
        if filtered.is_hidden() {
            return Ok(());
        }
        let depth = match self.frames.last() {
            Some(top) if top.serial == call.serial => self.frames.len() - 1,
            _ => self.frames.partition_point(|below| below.serial < call.serial),
        };
        if let Some(steps) = &mut self.steps {
            let is_repair = steps.unclosed.remove(&call.serial);
            steps.record(self.clock.now(), |credited| {
                let ended_above = self.frames[depth..].iter().filter(|it| it.has_ended).count();
                let ends_at_depth = Some(depth - (self.ended_frames - ended_above));
                RecordedStep { time, row: filtered.row(), credited, ends_at_depth, is_repair }
            });
        }
        self.close(depth, Some(self.clock.clip(time)))
    }

    /// Takes a call off the stack. Without an `end`, it goes on in the next stretch.
    #[inline(always)]
    fn close(&mut self, depth: usize, end: Option<i64>) -> Result<()> {
        let (frame, now) = (&mut self.frames[depth], self.clock.now());
        self.tallies[frame.row].total.end(now);
        if let Some(sums) = &mut self.track_sums {
            sums.credit(frame.row, frame.self_time, frame.is_counted)?;
        }
        let is_whole = end.is_some() && !frame.is_resumed;
        let is_ranked = self.outlier_call.take_if(|serial| *serial == frame.serial).is_some();
        let mut outliers = self.outliers.as_mut().filter(|_| is_ranked);
        if let Some(outliers) = outliers.take_if(|_| is_whole) {
            outliers.close(now - frame.entered)?;
        }
        outliers.iter_mut().try_for_each(|it| it.close_piece(frame.serial))?;
        let mut finder = self.call_finder.as_mut().filter(|finder| finder.wants(frame.row));
        if self.spreads.is_some() || finder.is_some() || outliers.is_some() {
            let piece = Piece {
                self_time: frame.self_time,
                duration: now - frame.entered,
                is_counted: frame.is_counted,
                first: (!frame.is_resumed).then_some(self.stretch),
                last: end.map(|_| self.stretch),
                beginning: finder.as_mut().and_then(|finder| finder.close(frame.serial)),
                end,
            };
            let whole = match is_whole {
                true => Some(piece),
                false => self.split_calls.lock().add(frame.serial, piece),
            };
            if let Some(whole) = whole.filter(|whole| whole.is_counted) {
                let (row, Piece { self_time, duration, .. }) = (frame.row, whole);
                outliers.iter_mut().try_for_each(|it| it.join_pieces(frame.serial, duration))?;
                if let Some(spreads) = &mut self.spreads {
                    spreads.add(row, self_time, duration)?;
                }
                if let Some((finder, (beginning, end))) = finder.zip(whole.beginning.zip(whole.end))
                {
                    let candidate = Candidate { row, beginning, end, duration, self_time };
                    finder.offer(&candidate, &self.track.origin)?;
                }
            }
        }
        frame.has_ended = true;
        self.ended_frames += 1;
        while self.frames.pop_if(|top| top.has_ended).is_some() {
            self.walk.end(now);
            self.ended_frames -= 1;
        }
        if depth < self.frames.len() { self.close_beneath_top(depth) } else { Ok(()) }
    }

    /// Where calls cross, one ends while later ones lie on top of it. Taking it out at once would
    /// make a staircase of such calls quadratic, so ended calls are swept away when they are many.
    #[cold]
    fn close_beneath_top(&mut self, depth: usize) -> Result<()> {
        if let Some(tree) = &mut self.tree {
            // From now on, the paths of the calls above no longer hold it.
            self.tree_steps += self.frames.len() - depth - 1;
            TREE_STEPS.check(self.tree_steps)?;
            let mut parent = tree[self.frames[depth].node].parent;
            for frame in self.frames[depth..].iter_mut().filter(|frame| !frame.has_ended) {
                frame.node = tree.child(parent, frame.row)?;
                parent = frame.node;
            }
        }
        if self.ended_frames > self.frames.len() / 2 {
            self.frames.retain(|frame| !frame.has_ended);
            self.ended_frames = 0;
            self.walk.stack = self.frames.iter().map(|frame| frame.row).collect();
        }
        Ok(())
    }

    /// Begins the stretch of this `number` at `time`, under the calls that are `open` then.
    pub fn resume(
        &mut self,
        number: u64,
        time: i64,
        open: &[Call],
        window: Range<i64>,
    ) -> Result<()> {
        (self.stretch, self.clock.window) = (number, window);
        open.iter().try_for_each(|&call| self.push(time, call, None))
    }

    /// Ends a stretch at its last event. The calls that are open go on in the next.
    pub fn suspend(&mut self) -> Result<()> {
        self.clock.focused_calls = 0;
        while let Some(top) = self.frames.len().checked_sub(1) {
            self.close(top, None)?;
        }
        Ok(())
    }

    pub fn finish(mut self, unit: Unit, is_last: bool) -> Result<Profile> {
        self.leave_track_for(Arc::default())?;

        if let Some((tree, sums)) = self.tree.as_mut().zip(self.track_sums.as_mut()) {
            std::mem::swap(tree, &mut sums.tree);
        }

        let tracks = self.track_sums.take().map(|sums| sums.concluded);
        let calls = self.call_finder.take().map(|finder| finder.slowest);
        let mut names = self.rows.take_names(is_last)?;
        let outliers = self.outliers.take().map(|it| it.finish(&mut names)).transpose()?;
        let on_device = self.take_device_sums()?;
        self.make_room(names.len())?;

        let pauses = self.pauses.into_iter().flatten().chain(std::iter::repeat(0));
        let rows = self.tallies.into_iter().zip(self.walk.self_times).zip(pauses);
        let sums = rows.map(|((Tally { total, calls }, self_time), pauses)| Sums {
            self_time,
            total: total.time(),
            calls,
            pauses,
        });
        let mut sums: Vec<_> = sums.collect();
        for (sums, &more) in sums.iter_mut().zip(&on_device) {
            *sums = sums.combine(more, u64::saturating_add);
        }
        let details = Details::default()
            .with_tree(self.tree)
            .with_device(on_device)
            .with_spreads(self.spreads.map(|it| it.finish(names.len())).transpose()?)
            .with_steps(self.steps)
            .with_tracks(tracks.into())
            .with_outliers(outliers.into())
            .with_calls(calls.into());
        let figures = Figures::new(unit, Measure::WallTime, self.grouping.clone());
        let figures = figures.with_rows(names, sums)?;
        debug_assert_eq!(figures.covered(), self.clock.now(), "the self times miss some time");
        let mut profile = Profile::new(figures, details);
        profile.diagnostics.add_matches(self.rows.matches());
        Ok(profile)
    }
}
