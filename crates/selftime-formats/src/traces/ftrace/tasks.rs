//! Which task a line belongs to. Without the task column, that follows from its CPU.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::line::TaskColumn;
use selftime_core::base::error::Result;
use selftime_core::base::ids::{Id, TrackId};
use selftime_core::base::limits::TRACKS;
use selftime_core::base::names::Shared;
use selftime_core::collect::{Track, Tracks};

type Cpu = Option<u32>;

pub(super) struct Task {
    command: Box<str>,
    pid: u64,
}

impl From<TaskColumn<'_>> for Task {
    fn from(column: TaskColumn<'_>) -> Self {
        Self { command: column.command.into(), pid: column.pid }
    }
}

impl Task {
    /// Each CPU has an idle task of its own, and all have the pid 0.
    fn key(&self, cpu: Cpu) -> (u64, Cpu) {
        (self.pid, cpu.filter(|_| self.pid == 0))
    }

    fn track(&self, cpu: Cpu) -> Track {
        let name = match self.key(cpu) {
            (_, Some(cpu)) => format!("{}/{cpu}", self.command).into(),
            (_, None) => self.command.clone(),
        };
        Track { name, ..Track::thread("", &self.pid.to_string()) }
    }
}

/// What a line says of where it comes from.
pub(super) struct Origin {
    pub cpu: Cpu,
    task: Option<Task>,
    /// Its track, and [`Tasks::changes`] when that was looked up.
    latest: Option<(TrackId, u64)>,
}

impl Origin {
    pub fn new(cpu: Cpu, task: Option<Task>) -> Self {
        Self { cpu, task, latest: None }
    }
}

#[derive(Clone, Copy)]
struct Running {
    track: TrackId,
    /// A switch has said which task it is.
    is_known: bool,
}

pub(super) struct Tasks {
    tracks: Shared<Tracks>,
    count: usize,
    by_task: HashMap<(u64, Cpu), TrackId, RandomState>,
    by_cpu: HashMap<Cpu, Running, RandomState>,
    /// How often a CPU has changed its task.
    changes: u64,
}

impl Tasks {
    pub fn new(tracks: Shared<Tracks>) -> Self {
        let (by_task, by_cpu) = Default::default();
        Self { tracks, count: 0, by_task, by_cpu, changes: 0 }
    }

    /// How many tracks there are.
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn track_of(&mut self, origin: &mut Origin) -> Result<TrackId> {
        match origin.latest {
            Some((track, changes)) if changes == self.changes => Ok(track),
            _ => self.look_up(origin),
        }
    }

    fn look_up(&mut self, origin: &mut Origin) -> Result<TrackId> {
        let track = match (&origin.task, self.by_cpu.get(&origin.cpu)) {
            (Some(task), _) => self.task_track(task, origin.cpu)?,
            (None, Some(running)) => running.track,
            (None, None) => {
                let name = origin.cpu.map_or_else(String::new, |cpu| format!("CPU {cpu}"));
                let track = self.new_track(Track::named(&name))?;
                self.by_cpu.insert(origin.cpu, Running { track, is_known: false });
                track
            }
        };
        origin.latest = Some((track, self.changes));
        Ok(track)
    }

    fn new_track(&mut self, track: Track) -> Result<TrackId> {
        let track = self.tracks.lock().find_or_add(&[&self.count.to_le_bytes()], || track)?;
        self.count = track.index() + 1;
        Ok(track)
    }

    fn task_track(&mut self, task: &Task, cpu: Cpu) -> Result<TrackId> {
        if let Some(&track) = self.by_task.get(&task.key(cpu)) {
            return Ok(track);
        }
        let track = self.new_track(task.track(cpu))?;
        self.by_task.insert(task.key(cpu), track);
        Ok(track)
    }

    pub fn switch(
        &mut self,
        cpu: Cpu,
        (from, to): &(Task, Task),
        has_open_call: impl Fn(TrackId) -> bool,
    ) -> Result<()> {
        self.changes += 1;
        // Only its first switch tells which task a CPU has been running.
        if let Some(&Running { track, .. }) = self.by_cpu.get(&cpu) {
            let known = self.by_task.entry(from.key(cpu)).or_insert(track);
            if !has_open_call(*known) && has_open_call(track) {
                *known = track;
            }
            *self.tracks.lock().get_mut(track) = from.track(cpu);
        }
        let track = self.task_track(to, cpu)?;
        self.by_cpu.insert(cpu, Running { track, is_known: true });
        TRACKS.check(self.by_cpu.len())
    }

    /// Whether neither the line nor a switch has said which task this is.
    pub fn is_unknown(&self, origin: &Origin) -> bool {
        origin.task.is_none() && self.by_cpu.get(&origin.cpu).is_some_and(|it| !it.is_known)
    }

    /// Lets `cpu` run `track`. A CPU that ran it gets the one that `cpu` leaves.
    pub fn migrate(&mut self, track: TrackId, cpu: Cpu) {
        self.changes += 1;
        let Some(left) = self.by_cpu.insert(cpu, Running { track, is_known: false }) else {
            return;
        };
        let former = self.by_cpu.iter_mut().filter(|(at, it)| **at != cpu && it.track == track);
        if let Some((_, running)) = former.min_by_key(|(at, _)| **at) {
            *running = left;
        }
    }
}
