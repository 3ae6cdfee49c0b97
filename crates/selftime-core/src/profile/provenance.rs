//! Where a profile's figures come from, as far as a comparison must know.

use std::collections::BTreeMap;

use crate::base::message::Message;

#[derive(Clone, Debug)]
pub struct Provenance {
    pub traces: u64,
    /// The filters and other ways of reading that have shaped the figures, each as a user would say
    /// it, and whether it holds for all the traces. A gate wants the same on both sides.
    pub reading: BTreeMap<Message, bool>,
    /// What the rows call the only trace, where they are grouped by file.
    pub file_label: Option<String>,
}

impl Provenance {
    pub fn of_one_trace() -> Self {
        Self { traces: 1, reading: BTreeMap::new(), file_label: None }
    }

    /// Records ways of reading that hold for all the traces so far.
    pub fn read_with(&mut self, ways: impl IntoIterator<Item = Message>) {
        self.reading.extend(ways.into_iter().map(|way| (way, true)));
    }

    pub fn merge(mut self, other: Self) -> Self {
        for (way, is_of_all) in &mut self.reading {
            *is_of_all &= other.reading.get(way) == Some(&true);
        }
        for way in other.reading.into_keys() {
            self.reading.entry(way).or_insert(false);
        }
        Self { traces: self.traces.saturating_add(other.traces), file_label: None, ..self }
    }
}
