//! The first steps of the stack walk, as it took them.

use std::collections::BTreeSet;

use crate::base::ids::RowId;

#[derive(Clone, Copy, Debug)]
pub struct RecordedStep {
    pub time: i64,
    /// The function that starts or ends.
    pub row: RowId,
    /// What the walk gave to the top of the stack for the time since the previous step.
    pub credited: u64,
    /// For an end, how many calls lie beneath the one that ends.
    pub ends_at_depth: Option<usize>,
    /// An end that the input lacks.
    pub is_repair: bool,
}

/// An end that the input has and the walk never saw.
#[derive(Clone, Debug)]
pub struct Ignored {
    pub time: i64,
    pub name: String,
    pub steps_before: usize,
}

#[derive(Clone, Debug)]
pub struct Steps {
    most: usize,
    /// The walk's clock at the last step that is kept.
    clock: u64,
    pub kept: Vec<RecordedStep>,
    pub ignored: Vec<Ignored>,
    /// The serials of the open calls that are known to have no end of their own.
    pub unclosed: BTreeSet<u64>,
    /// All the steps, kept or not.
    pub count: u64,
    /// Each track's label, and the index of its first step.
    pub tracks: Vec<(String, usize)>,
    /// The input's ends name the last tick of a call, one before the step's time.
    pub has_inclusive_ends: bool,
    /// Only the time in which a track ran is credited.
    pub has_run_clock: bool,
}

impl Steps {
    pub fn new(most: usize) -> Self {
        Self {
            most,
            clock: 0,
            kept: Vec::new(),
            ignored: Vec::new(),
            unclosed: BTreeSet::new(),
            count: 0,
            tracks: Vec::new(),
            has_inclusive_ends: false,
            has_run_clock: false,
        }
    }

    pub fn begin_track(&mut self, label: &str) {
        self.tracks.pop_if(|(_, first)| *first == self.kept.len());
        if self.has_room() {
            self.tracks.push((label.to_owned(), self.kept.len()));
        }
    }

    /// `step` gets the time credited since the previous one, which the clock has brought to `now`.
    #[inline]
    pub fn record(&mut self, now: u64, step: impl FnOnce(u64) -> RecordedStep) {
        self.count += 1;
        if self.has_room() {
            self.kept.push(step(now - std::mem::replace(&mut self.clock, now)));
        }
    }

    pub fn ignore_end(&mut self, time: i64, name: impl FnOnce() -> String) {
        if self.are_complete() && self.ignored.len() < self.most {
            self.ignored.push(Ignored { time, name: name(), steps_before: self.kept.len() });
        }
    }

    pub fn has_room(&self) -> bool {
        self.kept.len() < self.most
    }

    pub fn are_complete(&self) -> bool {
        self.count == self.kept.len() as u64
    }
}
