//! Works out the switches of tasks that share one CPU. The task of the latest event runs, and when
//! its stack empties, the one that it has pre-empted resumes.
//!
//! ```text
//! low    [====.................====)
//! high        [=====....======)
//! isr               [===)
//! ```
//!
//! The starts and ends of all tracks are put into one order, so they are read once before the walk.

use std::collections::BTreeMap;

use std::sync::Arc;

use super::cursor::PIECE;
use super::{Running, Switch};
use crate::base::error::Result;
use crate::base::ids::{Id, SymbolId, TrackId};
use crate::base::limits;
use crate::base::progress::Progress;
use crate::order::{Batch, Calls, Ending, Event, Extent, Kind, Pairing, Reporter, Store, Stores};

/// Whole calls say nothing of the order within an instant. Their ends come first.
const AFTER_WHOLE_ENDS: u64 = 1 << 59;

/// The steps of all tasks, as the events of one track. Each has its task for a symbol.
struct Steps(Store);

impl Steps {
    fn add(&mut self, kind: Kind, task: TrackId, time: i64, position: u64) -> Result<()> {
        self.0.add_event(Event::edge(kind, TrackId(0), SymbolId(task.0), time, position))
    }
}

/// Takes the calls of one task as they are repaired, so that its stack empties when the walk's does.
struct PairsAsSteps<'a> {
    steps: &'a mut Steps,
    reporter: &'a mut Reporter,
    /// The event before the present one, and the present one.
    events: [Event; 2],
}

impl Calls for PairsAsSteps<'_> {
    type Open = ();

    fn open(&mut self, time: i64, _: SymbolId, position: u64) -> Result<()> {
        self.steps.add(Kind::Begin, self.events[1].track, time, AFTER_WHOLE_ENDS | position)
    }

    fn close(&mut self, time: i64, (): (), _: Ending) -> Result<()> {
        // A held end closes its call only when the next instant has begun.
        let cause = self.events[usize::from(self.events[1].time <= time)];
        self.steps.add(Kind::End, cause.track, time, AFTER_WHOLE_ENDS | cause.position())
    }

    fn reporter(&mut self) -> &mut Reporter {
        self.reporter
    }
}

#[derive(Clone, Copy, Default)]
struct Task {
    open_calls: i64,
    /// A switch in keeps it on the CPU, with or without a call.
    is_switched_in: bool,
    /// Its key among the tasks that are ready.
    turn: Option<u64>,
}

#[derive(Default)]
struct Core {
    tasks: Vec<Task>,
    /// By the number of their latest step. The last runs.
    ready: BTreeMap<u64, TrackId>,
    running: Option<TrackId>,
    steps: u64,
}

impl Core {
    fn take(&mut self, step: &Event, out: &mut Running) -> Result<()> {
        let track = TrackId(step.symbol.0);
        limits::lengthen(&mut self.tasks, track.index() + 1, Task::default())?;
        let task = &mut self.tasks[track];
        task.open_calls += i64::from(step.is(Kind::Begin)) - i64::from(step.is(Kind::End));
        task.is_switched_in =
            (task.is_switched_in || step.is(Kind::SwitchIn)) && !step.is(Kind::SwitchOut);
        let is_ready = !step.is(Kind::SwitchOut) && (task.open_calls > 0 || task.is_switched_in);
        if is_ready && self.running == Some(track) {
            return Ok(());
        }
        self.steps += 1;
        if let Some(turn) = std::mem::replace(&mut task.turn, is_ready.then_some(self.steps)) {
            self.ready.remove(&turn);
        }
        self.ready.extend(task.turn.map(|turn| (turn, track)));
        let next = self.ready.values().next_back().copied();
        let previous = std::mem::replace(&mut self.running, next);
        let changes = [(Switch::Out, previous), (Switch::In, next)];
        for (switch, track) in changes.into_iter().filter(|_| previous != next) {
            if let Some(track) = track {
                out.batch()?.push_switch(switch, track, step.time, self.steps);
            }
        }
        Ok(())
    }
}

/// The tracks that share the core.
pub struct SharedCore<'a> {
    /// Those whose calls count, rising. Filters have no say in who pre-empts whom.
    pub tracks: &'a [TrackId],
    /// False of a track that runs elsewhere, such as a GPU's stream.
    pub is_task: &'a dyn Fn(TrackId) -> bool,
    /// By track, of all.
    pub extents: &'a [Extent],
    /// By symbol, its bare name; empty where each symbol is its own.
    pub names: &'a Arc<[SymbolId]>,
    pub progress: &'a Progress,
}

impl SharedCore<'_> {
    /// Replaces what `running` holds with the switches of the core. What `reporter` gets, the walk
    /// will find again.
    pub fn schedule(
        &self,
        stores: &mut Stores,
        running: &mut Running,
        mut reporter: Reporter,
    ) -> Result<()> {
        let mut steps = Steps(stores.edges.sibling());
        self.add_pairs(&mut stores.edges, &mut steps, &mut reporter)?;
        self.read(&mut stores.spans, self.tracks, true, |track, spans| {
            spans.iter().try_for_each(|span| {
                let (times, position) = (self.extents[track].times_of(span), span.position());
                if times.is_empty() {
                    return Ok(());
                }
                steps.add(Kind::Begin, track, times.start, AFTER_WHOLE_ENDS | position)?;
                steps.add(Kind::End, track, times.end, position)
            })
        })?;
        let mut stated = std::mem::replace(running, Running::beside(stores)).switches;
        let all: Vec<_> = TrackId::all(self.extents.len()).collect();
        self.read(&mut stated, &all, false, |track, switches| {
            switches.iter().try_for_each(|switch| {
                let kind = if switch.is(Kind::Begin) { Kind::SwitchIn } else { Kind::SwitchOut };
                steps.add(kind, track, switch.time, AFTER_WHOLE_ENDS | switch.position())
            })
        })?;

        let mut core = Core::default();
        self.read(&mut steps.0, &[TrackId(0)], false, |_, steps| {
            let mut of_tasks = steps.iter().filter(|step| (self.is_task)(TrackId(step.symbol.0)));
            of_tasks.try_for_each(|step| core.take(step, running))
        })?;
        let mut tasks = self.tracks.iter().filter(|&&track| (self.is_task)(track));
        tasks.try_for_each(|&track| running.watch(track, i64::MIN))?;
        running.flush()
    }

    fn add_pairs(
        &self,
        edges: &mut Store,
        steps: &mut Steps,
        reporter: &mut Reporter,
    ) -> Result<()> {
        let mut calls = PairsAsSteps { steps, reporter, events: bytemuck::Zeroable::zeroed() };
        let mut pairing = Pairing::new(Arc::clone(self.names));
        self.read(edges, self.tracks, true, |track, events| {
            for event in events {
                calls.events = [calls.events[1], *event];
                pairing.take(std::slice::from_ref(event), &mut calls)?;
            }
            if events.is_empty() {
                pairing.finish(self.extents[track].latest, &mut calls)?;
                pairing = Pairing::new(Arc::clone(self.names));
            }
            Ok(())
        })
    }

    /// Gives `visit` the events of each track in pieces, and then none. Unless it `keeps` them, the
    /// store is left empty.
    fn read(
        &self,
        store: &mut Store,
        tracks: &[TrackId],
        keeps: bool,
        mut visit: impl FnMut(TrackId, &[Event]) -> Result<()>,
    ) -> Result<()> {
        let mut reader = std::mem::replace(store, store.sibling()).into_reader()?;
        let (mut events, mut batch) = (Vec::new(), Batch::default());
        for &track in tracks {
            reader.begin_track(track)?;
            while reader.peek().is_some() {
                self.progress.check()?;
                reader.take(PIECE)?.unpack(&mut events);
                visit(track, &events)?;
                events.iter().filter(|_| keeps).for_each(|event| batch.push(*event));
                store.add_batch(&mut batch)?;
            }
            visit(track, &[])?;
        }
        Ok(())
    }
}
