//! Gives each track of a walk the best clock that the file has for it.

use std::ops::Range;

use super::Running;
use super::cursor::Cursor;
use super::readings::ReadingClock;
use super::switches::SwitchClock;
use crate::base::error::Result;
use crate::base::ids::{Id, TrackId};
use crate::base::message::{Setting, message};
use crate::base::note::{NoteKind, Notes};
use crate::base::options::Options;
use crate::walk::RunClock;

const NO_CPU_TIME: NoteKind = NoteKind {
    name: "no-cpu-time",
    words: |note| {
        let rest = "and are left out; what time they took counts for their callers";
        format!("{} call(s) have no CPU time {rest}", note.count).into()
    },
};

const NO_CPU_TIME_AT_END: NoteKind = NoteKind {
    name: "no-cpu-time-at-end",
    words: |note| {
        let rest = "and count only up to their thread's last reading before it";
        format!("{} call(s) have no CPU time at their end, {rest}", note.count).into()
    },
};

const SWITCHES_MISSING: NoteKind = NoteKind {
    name: "switches-missing",
    words: |note| {
        let count = format!("{} switch(es) in or out are missing", note.count);
        message![count, ", so the time beside them may be wrong", note.subject.clone()]
    },
};

pub(super) struct TrackClock {
    switches: SwitchClock,
    readings: ReadingClock,
    uses_readings: bool,
    /// By track: the time from which its switches are known.
    watched: Vec<Option<i64>>,
    watches_all: bool,
    /// That time of the present track.
    known_from: Option<i64>,
    second_pass: Option<TrackId>,
    /// Without it, the switches are a table's rows.
    is_cpu_time: bool,
    calls_without: u64,
    ends_without: u64,
}

impl TrackClock {
    pub fn new(
        running: Running,
        passes: [&[TrackId]; 2],
        window: Range<i64>,
        options: &Options,
    ) -> Result<Self> {
        let switches = Cursor::new(running.switches, passes)?;
        Ok(Self {
            switches: SwitchClock::new(switches, window.clone(), options.single_core),
            readings: ReadingClock::new(Cursor::new(running.readings, passes)?, window),
            uses_readings: false,
            watched: running.watched,
            watches_all: !options.cpu_time || (running.watches_all && running.has_switch_out),
            known_from: None,
            second_pass: passes[1].first().copied(),
            is_cpu_time: options.cpu_time,
            calls_without: 0,
            ends_without: 0,
        })
    }

    fn knows_switches_at(&self, time: i64) -> bool {
        self.known_from.is_some_and(|from| time >= from)
    }
}

impl RunClock for TrackClock {
    fn begin_track(&mut self, track: TrackId) -> Result<()> {
        if self.second_pass == Some(track) {
            self.switches.cursor.begin_second_pass();
            self.readings.cursor.begin_second_pass();
        }
        self.uses_readings = self.readings.begin_track(track)?;
        let is_known = self.switches.begin_track(track)? || self.watches_all;
        let watched = self.watched.get(track.index()).copied().flatten();
        self.known_from = watched.or(is_known.then_some(i64::MIN));
        Ok(())
    }

    fn enter(&mut self, time: i64) -> Result<Option<u64>> {
        let ran = match self.uses_readings {
            true => self.readings.enter(time)?,
            false if self.knows_switches_at(time) => Some(self.switches.run_to(time)?),
            false => None,
        };
        self.calls_without += u64::from(ran.is_none());
        Ok(ran)
    }

    fn leave(&mut self, time: i64) -> Result<u64> {
        if !self.uses_readings {
            return self.switches.run_to(time);
        }
        let (ran, is_known) = self.readings.leave(time)?;
        self.ends_without += u64::from(!is_known);
        Ok(ran)
    }

    fn runs_throughout(&mut self, times: [i64; 2]) -> Result<bool> {
        if self.uses_readings || !self.knows_switches_at(times[0]) {
            return Ok(false);
        }
        self.switches.runs_throughout(times)
    }

    fn notes(&self) -> Notes {
        let mut notes = Notes::default();
        notes.add(NO_CPU_TIME, self.calls_without);
        notes.add(NO_CPU_TIME_AT_END, self.ends_without);
        let way_out = match self.is_cpu_time {
            true => message![""],
            false => message!["; where all tasks share one CPU, give ", Setting::SingleCore],
        };
        notes.add_about(SWITCHES_MISSING, way_out, self.switches.missing);
        notes
    }
}
