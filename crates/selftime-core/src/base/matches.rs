//! What the filters of an analysis have met. It is a result, and travels with the profile.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use super::filters::Filters;
use super::message::Setting;
use super::symbols::Resolved;

/// For one setting, only so many choices are kept: the first by name, in whatever order they come.
const MOST_CHOICES: usize = 1000;

#[derive(Clone, Debug, Default)]
pub struct Matches {
    /// By setting and value: whether that filter has matched anything.
    filters: BTreeMap<(Setting, String), bool>,
    /// What a filter could have matched, for the message where it matches nothing.
    choices: BTreeMap<Setting, BTreeSet<String>>,
    pub resolved: Resolved,
}

impl Matches {
    pub fn record(&mut self, setting: Setting, value: &dyn Display, has_matched: bool) {
        *self.filters.entry((setting, value.to_string())).or_default() |= has_matched;
    }

    /// Whether `test` holds for any of a setting's `values`. Each for which it does has matched.
    pub fn any<T: Display>(
        &mut self,
        setting: Setting,
        values: &[T],
        test: impl Fn(&T) -> bool,
    ) -> bool {
        let matching = values.iter().filter(|value| test(value));
        matching.map(|value| self.record(setting, value, true)).count() > 0
    }

    /// Records each filter that can miss, so that those which have not matched are known.
    pub fn expect(&mut self, filters: &Filters) {
        let mut expect = |setting, value: &dyn Display| self.record(setting, value, false);
        filters.threads.iter().for_each(|it| expect(Setting::Thread, it));
        filters.processes.iter().for_each(|it| expect(Setting::Process, it));
        filters.categories.iter().for_each(|it| expect(Setting::Category, it));
        filters.trace_ids.iter().for_each(|it| expect(Setting::TraceId, it));
        filters.focus.iter().for_each(|it| expect(Setting::Focus, it));
        filters.only.iter().for_each(|it| expect(Setting::Only, it));
        filters.hide.iter().for_each(|it| expect(Setting::Hide, it));
        filters.renames.iter().for_each(|(it, _)| expect(Setting::Rename, it));
        let keys = filters.by.iter().filter(|key| key.is_event_field());
        keys.for_each(|it| expect(Setting::GroupBy, it));
    }

    pub fn has_matched(&self, setting: Setting, value: &str) -> bool {
        self.filters.get(&(setting, value.to_owned())) == Some(&true)
    }

    /// Each with its value, and whether it has matched.
    pub fn filters(&self) -> impl Iterator<Item = (Setting, &str, bool)> {
        self.filters
            .iter()
            .map(|((setting, value), has_matched)| (*setting, &**value, *has_matched))
    }

    /// Notes something that a setting could name.
    pub fn offer(&mut self, setting: Setting, choice: &str) {
        let known = self.choices.entry(setting).or_default();
        if !choice.is_empty() && !known.contains(choice) {
            known.insert(choice.to_owned());
            if known.len() > MOST_CHOICES {
                known.pop_last();
            }
        }
    }

    /// [`offer`](Self::offer), while one of the `wanted` values has matched nothing.
    pub fn offer_for(&mut self, setting: Setting, wanted: &[String], choice: impl Fn() -> String) {
        if !wanted.iter().all(|value| self.has_matched(setting, value)) {
            self.offer(setting, &choice());
        }
    }

    pub fn choices(&self) -> impl Iterator<Item = (Setting, &str)> {
        self.choices.iter().flat_map(|(&setting, all)| all.iter().map(move |it| (setting, &**it)))
    }

    pub fn merge(&mut self, other: &Self) {
        other.filters().for_each(|(setting, value, found)| self.record(setting, &value, found));
        other.choices().for_each(|(setting, choice)| self.offer(setting, choice));
        self.resolved.merge(&other.resolved);
    }
}
