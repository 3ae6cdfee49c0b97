//! A switch row that names a task says whose the next rows are, if they do not say so themselves.

use std::collections::HashMap;

use selftime_core::base::ids::{Id, TrackId};
use selftime_core::order::Kind;

use super::reading::Reading;

#[derive(Clone, Copy, Default)]
struct Core {
    /// The task that the latest switch has named.
    task: Option<TrackId>,
    has_own_rows: bool,
}

#[derive(Default)]
pub(super) struct Tasks {
    /// By track.
    cores: Vec<Core>,
    /// A task that ran before the first switch has left its rows on its core's track, and keeps that.
    first_tasks: HashMap<TrackId, TrackId>,
    pub has_moved_rows: bool,
}

impl Tasks {
    #[inline(always)]
    pub fn assign(&mut self, reading: &mut Reading) {
        if reading.core.index() >= self.cores.len() {
            self.cores.resize(reading.core.index() + 1, Core::default());
        }
        let core = &mut self.cores[reading.core];
        match core.task {
            _ if reading.core != reading.track => self.switch(reading),
            Some(task) => (reading.track, self.has_moved_rows) = (task, true),
            None => core.has_own_rows = true,
        }
    }

    #[inline(never)]
    fn switch(&mut self, reading: &mut Reading) {
        let core = &mut self.cores[reading.core];
        if core.task.is_none() && core.has_own_rows && reading.kind == Kind::SwitchOut {
            self.first_tasks.entry(reading.track).or_insert(reading.core);
        }
        reading.track = self.first_tasks.get(&reading.track).copied().unwrap_or(reading.track);
        core.task = Some(reading.track);
    }
}
