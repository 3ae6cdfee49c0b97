//! One track on all cores.
//!
//! Every figure is a sum over time, so a stretch of a track can be walked alone once the calls that
//! are open at its beginning are known. Only finding those takes turns, and it looks at the few
//! loose events of each stretch alone:
//!
//! ```text
//! thread 1:  outline 0 | open calls 0 | walk 0 ........ | outline 2 ...
//! thread 2:  outline 1 |              | open calls 1 | walk 1 ........
//! ```
//!
//! Each thread adds its stretches up, and the sums are merged at the end.

use std::ops::Range;
use std::sync::Arc;

use super::Outline;
use super::device_time::DeviceTime;
use super::lookout::Lookout;
use super::run_clock::Clocked;
use super::track_sums::SharedTrack;
use super::walker::{Call, Walker};
use crate::base::error::Result;
use crate::base::ids::{SymbolId, TrackId};
use crate::base::limits::DEPTH;
use crate::base::message::Setting;
use crate::base::names::Symbols;
use crate::base::options::Options;
use crate::base::time::{Unit, unsigned};
use crate::profile::{Origin, Profile, Steps};

/// A deeper stack costs more to hand over than a stretch does to walk.
const DEEPEST_SHARED: usize = 1024;

/// Each thread has figures of its own for every name, which must be few to be worth merging.
const MOST_SHARED_NAMES: usize = 1 << 17;

enum Move {
    /// With its position in the file.
    Enter(i64, Call, u64),
    Leave(i64, Call),
    Nested(Range<usize>),
    /// So much of the time up to the next move counts.
    Ran(u64),
}

/// What a thread needs to walk one stretch.
struct Task {
    number: u64,
    track: Arc<SharedTrack>,
    window: Range<i64>,
    start: i64,
    open: Vec<Call>,
    moves: Vec<Move>,
}

/// A thread's present stretch, and the sum of those that it has walked.
#[derive(Default)]
pub struct Stretch {
    pub outline: Outline,
    task: Option<Task>,
    walker: Option<Box<Walker>>,
}

impl Stretch {
    /// Walks what [`Dispatcher::end_stretch`] has left to this thread, if anything.
    pub fn walk(&mut self) -> Result<()> {
        let Some((task, walker)) = self.task.take().zip(self.walker.as_mut()) else {
            return Ok(());
        };
        if !Arc::ptr_eq(&walker.track, &task.track) {
            walker.begin_track(task.track)?;
        }
        walker.resume(task.number, task.start, &task.open, task.window)?;
        for next in task.moves {
            match next {
                Move::Enter(time, call, position) => walker.enter(time, call, position)?,
                Move::Leave(time, call) => walker.leave(time, call)?,
                Move::Nested(calls) => walker.take_nested(&self.outline, calls)?,
                Move::Ran(time) => walker.clock.stated = Some(time),
            }
        }
        walker.suspend()
    }
}

/// Where the walk of a track stands while other tracks are walked.
pub struct Bookmark {
    track: Arc<SharedTrack>,
    start: Option<i64>,
    time: i64,
    stretches: u64,
    lookout: Lookout,
}

/// Takes the calls of each track in order. It notes those of a stretch down for the
/// thread that has outlined it, or walks them itself where sharing is not worth it.
pub struct Dispatcher {
    options: Options,
    pub unit: Unit,
    symbols: Symbols,
    walker: Walker,
    lookout: Lookout,
    /// The open calls lie on the stack of `walker`.
    is_walking: bool,
    task: Option<Task>,
    stretches: u64,
    /// The times of the file's first start, and of the present track's.
    first_start: i64,
    track_start: Option<i64>,
    /// The time of the latest start or end.
    time: i64,
    next_serial: u64,
    device_time: Option<Box<DeviceTime>>,
    pub(super) clocked: Option<Clocked>,
}

impl Dispatcher {
    pub fn new(options: &Options, unit: Unit, symbols: Symbols) -> Self {
        Self::on_track(options, unit, symbols, Origin::default())
    }

    /// With a track begun.
    pub fn on_track(options: &Options, unit: Unit, symbols: Symbols, origin: Origin) -> Self {
        let track = Arc::new(SharedTrack::new(origin));
        Self {
            options: options.clone(),
            unit,
            walker: Walker::new(options, symbols.clone(), track),
            lookout: Lookout::default(),
            symbols,
            is_walking: true,
            task: None,
            stretches: 0,
            first_start: 0,
            track_start: None,
            time: 0,
            next_serial: 0,
            device_time: None,
            clocked: None,
        }
    }

    /// Places the window of time, which counts from the file's earliest call.
    pub fn set_first_start(&mut self, first_start: i64) -> Result<()> {
        self.first_start = first_start;
        let (filters, window) = (&self.options.filters, &mut self.walker.clock.window);
        let ends = [
            (filters.since, Setting::Since, &mut window.start),
            (filters.until, Setting::Until, &mut window.end),
        ];
        for (given, setting, end) in ends {
            if let Some(given) = given {
                *end = first_start.saturating_add_unsigned(given.in_unit(self.unit, setting)?);
            }
        }
        Ok(())
    }

    /// No call may be open.
    pub fn begin_track(&mut self, origin: Origin) -> Result<()> {
        self.end_track();
        self.walker.begin_track(Arc::new(SharedTrack::new(origin)))
    }

    /// Turns from a track that is not over. Its open calls come back with its next stretch.
    pub fn set_track_aside(&mut self) -> Result<Bookmark> {
        self.walker.suspend()?;
        self.is_walking = false;
        let (track, start) = (Arc::clone(&self.walker.track), self.track_start.take());
        let lookout = std::mem::take(&mut self.lookout);
        Ok(Bookmark { track, start, time: self.time, stretches: self.stretches, lookout })
    }

    /// No call may be open.
    pub fn return_to_track(
        &mut self,
        Bookmark { track, start, time, stretches, lookout }: Bookmark,
    ) -> Result<()> {
        self.end_track();
        (self.track_start, self.time, self.stretches) = (start, time, stretches);
        (self.lookout, self.is_walking) = (lookout, false);
        self.walker.begin_track(track)
    }

    /// From now on only a device's time counts. The window, which must be in place, then chooses
    /// among the launches and clips nothing.
    pub fn count_device_time(&mut self, mut device_time: DeviceTime) {
        device_time.window = std::mem::replace(&mut self.walker.clock.window, i64::MIN..i64::MAX);
        self.device_time = Some(Box::new(device_time));
    }

    pub fn begin_launches(&mut self, track: TrackId) {
        self.device_time.iter_mut().for_each(|it| it.launches.begin_track(track));
    }

    pub fn take_unlaunched(&mut self, symbol: SymbolId, start: i64, work: u64) -> Result<()> {
        let Some(device_time) = &self.device_time else { return Ok(()) };
        device_time.take_unlaunched(&mut self.walker, symbol, start, work)
    }

    fn end_track(&mut self) {
        if let Some(start) = self.track_start.take() {
            let Walker { clock, track, .. } = &self.walker;
            track.set_span(clock.clip(self.time).abs_diff(clock.clip(start)));
        }
    }

    /// Whether nested calls may be taken whole under so many open ones. Near the limit, only the
    /// plain path says where it is passed.
    pub fn has_room_for_nested(depth: usize) -> bool {
        depth + Outline::DEPTH < DEPTH.most
    }

    /// `depth` calls are open, and `open` lists them in any order. Without `may_share`, the
    /// stretch is walked here and now.
    pub fn begin_stretch(
        &mut self,
        may_share: bool,
        depth: usize,
        open: impl FnOnce() -> Vec<Call>,
    ) -> Result<()> {
        let shares = may_share
            && self.device_time.is_none()
            && depth <= DEEPEST_SHARED
            && self.options.extras.steps == 0
            && self.symbols.lock().len() <= MOST_SHARED_NAMES;
        if self.is_walking && !shares {
            return Ok(());
        }
        self.walker.suspend()?;
        self.stretches += 1;
        let (number, start, mut open) = (self.stretches, self.time, open());
        open.sort_unstable();
        if let Some(Clocked { left_out, .. }) = &self.clocked {
            open.retain(|call| !left_out.contains(&call.serial));
        }
        let window = self.window();
        self.is_walking = !shares;
        if self.is_walking {
            return self.walker.resume(number, start, &open, window);
        }
        let track = Arc::clone(&self.walker.track);
        self.task = Some(Task { number, track, window, start, open, moves: Vec::new() });
        Ok(())
    }

    pub fn end_stretch(&mut self, stretch: &mut Stretch) {
        stretch.task = self.task.take();
        if stretch.task.is_some() && stretch.walker.is_none() {
            stretch.walker =
                Some(Box::new(self.walker.helper(&self.options, self.symbols.clone())));
        }
    }

    pub(super) fn window(&self) -> Range<i64> {
        self.walker.clock.window.clone()
    }

    /// Says how much of the time up to the next start or end counts.
    pub(super) fn state_next_interval(&mut self, time: u64) {
        match &mut self.task {
            Some(task) => task.moves.push(Move::Ran(time)),
            None => self.walker.clock.stated = Some(time),
        }
    }

    #[inline]
    pub fn enter(&mut self, time: i64, symbol: SymbolId, position: u64) -> Result<Call> {
        let mut call = Call { serial: self.next_serial, symbol, is_ranked: false };
        (self.time, self.next_serial) = (time, self.next_serial + 1);
        self.track_start.get_or_insert(time);
        if let Some(device_time) = &mut self.device_time {
            return device_time.enter(&mut self.walker, time, call, position).map(|()| call);
        }
        if self.clocked.is_some() && !self.run_to_start(time, call)? {
            return Ok(call);
        }
        call.is_ranked = self.lookout.enter(&mut self.walker, time, call)?;
        match &mut self.task {
            Some(task) => task.moves.push(Move::Enter(time, call, position)),
            None => self.walker.enter(time, call, position)?,
        }
        Ok(call)
    }

    #[inline]
    pub fn leave(&mut self, time: i64, call: Call) -> Result<()> {
        self.time = time;
        if let Some(device_time) = &mut self.device_time {
            return device_time.leave(&mut self.walker, time, call);
        }
        if self.clocked.is_some() && !self.run_to_end(time, call)? {
            return Ok(());
        }
        self.lookout.leave(&mut self.walker, call)?;
        match &mut self.task {
            Some(task) => task.moves.push(Move::Leave(time, call)),
            None => self.walker.leave(time, call)?,
        }
        Ok(())
    }

    /// Marks among the steps the coming end of `call`, which the input lacks.
    #[cold]
    pub fn mark_unclosed(&mut self, call: Call) {
        if let Some(steps) = self.walker.steps.as_mut().filter(|steps| steps.has_room()) {
            steps.unclosed.insert(call.serial);
        }
    }

    /// Marks among the steps an end that closes nothing.
    #[cold]
    pub fn mark_ignored(&mut self, time: i64, name: Option<SymbolId>) {
        if let Some(steps) = &mut self.walker.steps {
            let name = || name.map(|it| self.symbols.function_name(it)).unwrap_or_default();
            steps.ignore_end(time, name);
        }
    }

    /// Takes whole calls of the stretch's outline.
    pub fn take_nested(&mut self, outline: &Outline, calls: Range<usize>) -> Result<()> {
        if self.device_time.is_some() || self.walker.steps.as_ref().is_some_and(Steps::has_room) {
            return self.take_one_by_one(outline, calls);
        }
        if calls.is_empty()
            || (self.clocked.is_some() && !self.run_to_nested(outline, calls.clone())?)
        {
            return Ok(());
        }
        self.track_start.get_or_insert(outline.calls()[calls.start].start);
        self.time = outline.calls()[outline.last_outermost(calls.clone())].end;
        match &mut self.task {
            Some(task) => task.moves.push(Move::Nested(calls)),
            None => self.walker.take_nested(outline, calls)?,
        }
        Ok(())
    }

    /// The plain way, which shows each start and end.
    pub(super) fn take_one_by_one(&mut self, outline: &Outline, calls: Range<usize>) -> Result<()> {
        let (all, mut open) = (outline.calls(), Vec::<(usize, Call)>::new());
        for next in calls.map(Some).chain([None]) {
            let caller = next.map(|next| all[next].caller as usize);
            while let Some((index, call)) = open.pop_if(|(index, _)| Some(*index) != caller) {
                self.leave(all[index].end, call)?;
            }
            if let Some(next) = next {
                let call = self.enter(all[next].start, all[next].symbol, outline.position(next))?;
                open.push((next, call));
            }
        }
        Ok(())
    }

    /// The sum of what has been walked here and on the threads that had these `stretches`.
    pub fn finish(mut self, stretches: impl IntoIterator<Item = Stretch>) -> Result<Profile> {
        self.end_track();
        let walkers = stretches.into_iter().filter_map(|stretch| stretch.walker);
        let shared = walkers.map(|walker| walker.finish(self.unit, false));
        let shared = shared.collect::<Result<Vec<_>>>()?;
        // This one has every name, and so the others add to it. They have shared one trace.
        let own = self.walker.finish(self.unit, true)?;
        let provenance = own.provenance.clone();
        let mut sum = shared.into_iter().try_fold(own, Profile::merge)?;
        sum.provenance = provenance;
        for call in sum.details.calls_mut() {
            let since_first = |time: u64| time.saturating_sub(unsigned(self.first_start));
            (call.start, call.end) = (since_first(call.start), since_first(call.end));
        }
        if let Some(Clocked { clock, .. }) = self.clocked {
            sum.diagnostics.add_notes(clock.notes());
            sum.details.steps_mut().into_iter().for_each(|steps| steps.has_run_clock = true);
        }
        Ok(sum)
    }
}
