//! What a filter could have matched, for the message where it matches nothing.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::message::Setting;

/// For one setting, only so many are kept: the first by name, in whatever order they come.
const MOST: usize = 1000;

#[derive(Clone, Debug, Default)]
pub struct Choices(BTreeMap<Setting, BTreeSet<String>>);

impl Choices {
    pub fn offer(&mut self, setting: Setting, choice: &str) {
        let known = self.0.entry(setting).or_default();
        if !choice.is_empty() && !known.contains(choice) {
            known.insert(choice.to_owned());
            if known.len() > MOST {
                known.pop_last();
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for (&setting, choices) in &other.0 {
            choices.iter().for_each(|choice| self.offer(setting, choice));
        }
    }

    pub fn all(&self) -> impl Iterator<Item = (Setting, &str)> {
        self.0.keys().flat_map(|&setting| self.of(setting).map(move |choice| (setting, choice)))
    }

    pub fn of(&self, setting: Setting) -> impl Iterator<Item = &str> {
        self.0.get(&setting).into_iter().flatten().map(String::as_str)
    }
}
