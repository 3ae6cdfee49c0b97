//! Where a profile's figures come from, and how they were read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::base::message::{Message, Setting};

/// The filters and other ways of reading that have shaped the figures, each as a user would say it,
/// and whether it holds for all the traces. A gate wants the same on both sides.
pub type Reading = BTreeMap<Message, bool>;

#[derive(Clone, Debug)]
pub struct Provenance {
    /// How many traces were read, and how. `None` where a part was saved in version 1.
    history: Option<(u64, Reading)>,
    counts_async: bool,
    has_exclusive_ends: bool,
    has_old_names: bool,
    /// What the rows call the only trace, where they are grouped by file.
    file_label: Option<String>,
    /// As they were given, for messages.
    inputs: Vec<String>,
    files: Vec<PathBuf>,
}

/// That of one trace.
impl Default for Provenance {
    fn default() -> Self {
        Self::with_history(Some((1, Reading::new())))
    }
}

impl Provenance {
    pub(super) fn with_history(history: Option<(u64, Reading)>) -> Self {
        Self {
            history,
            counts_async: false,
            has_exclusive_ends: false,
            has_old_names: false,
            file_label: None,
            inputs: Vec::new(),
            files: Vec::new(),
        }
    }

    pub fn traces(&self) -> Option<u64> {
        self.history.as_ref().map(|&(traces, _)| traces)
    }

    pub fn reading(&self) -> Option<&Reading> {
        self.history.as_ref().map(|(_, reading)| reading)
    }

    /// Records ways of reading that hold for all the traces so far.
    pub fn read_with(&mut self, ways: Vec<Message>) {
        if let Some((_, reading)) = &mut self.history {
            reading.extend(ways.into_iter().map(|way| (way, true)));
        }
    }

    /// Whether all the traces have been read in this way.
    pub fn is_read_with(&self, way: &Message) -> bool {
        self.reading().is_some_and(|reading| reading.get(way) == Some(&true))
    }

    /// The options that every version of the saved profile records, and whether each was given.
    pub fn switches(&self) -> [(Setting, bool); 2] {
        [
            (Setting::CountAsync, self.counts_async),
            (Setting::ExclusiveEnds, self.has_exclusive_ends),
        ]
    }

    pub fn add_switches(&mut self, counts_async: bool, has_exclusive_ends: bool) {
        self.counts_async |= counts_async;
        self.has_exclusive_ends |= has_exclusive_ends;
    }

    /// Whether a part was saved in version 1 or 2, and so has no places, and names as they were written.
    pub fn has_old_names(&self) -> bool {
        self.has_old_names
    }

    pub(super) fn mark_old_names_if(&mut self, has_old_names: bool) {
        self.has_old_names |= has_old_names;
    }

    pub fn file_label(&self) -> Option<&str> {
        self.file_label.as_deref()
    }

    pub fn set_file_label(&mut self, label: String) {
        self.file_label = self.history.is_some().then_some(label);
    }

    pub fn inputs(&self) -> &[String] {
        &self.inputs
    }

    /// What a message calls the profile. Empty where its input has no name.
    pub fn name(&self) -> String {
        self.inputs.join(", ")
    }

    pub(super) fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// `files` are those among the inputs, or in their directories, that were taken for traces.
    pub fn set_inputs(&mut self, inputs: Vec<String>, files: Vec<PathBuf>) {
        (self.inputs, self.files) = (inputs, files);
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.history = self.history.take().zip(other.history).map(|(ours, theirs)| {
            (ours.0.saturating_add(theirs.0), merged_reading(ours.1, theirs.1))
        });
        self.add_switches(other.counts_async, other.has_exclusive_ends);
        self.has_old_names |= other.has_old_names;
        self.file_label = None;
        self.inputs.extend(other.inputs);
        self.files.extend(other.files);
    }
}

fn merged_reading(mut ours: Reading, theirs: Reading) -> Reading {
    for (way, is_of_all) in &mut ours {
        *is_of_all &= theirs.get(way) == Some(&true);
    }
    for way in theirs.into_keys() {
        ours.entry(way).or_insert(false);
    }
    ours
}
