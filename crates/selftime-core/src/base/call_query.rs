//! Which single calls to keep.

use crate::base::identity::Identity;
use crate::base::row_names::label;

/// Which calls `Analyzer::slowest_calls` keeps.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct CallQuery {
    name: String,
    #[doc(hidden)]
    pub limit: usize,
    #[doc(hidden)]
    pub by_self_time: bool,
}

/// How well a function's name fits a query. The best comes first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub enum Fit {
    Whole,
    Part,
    PartInAnyCase,
}

impl CallQuery {
    /// The 20 longest calls of the function of this name. Where there is none, `name` may be a
    /// part of other names, in its own case or else in any.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), limit: 20, by_self_time: false }
    }

    /// Keeps this many calls.
    pub fn limit(self, calls: usize) -> Self {
        Self { limit: calls, ..self }
    }

    /// Ranks the calls by self time, and not by duration.
    pub fn by_self_time(self, by_self_time: bool) -> Self {
        Self { by_self_time, ..self }
    }

    #[doc(hidden)]
    pub fn fit(&self, name: &str) -> Option<Fit> {
        let is_its_label = |it: Identity<'_>| {
            self.name.starts_with(it.name) && it.labels().any(|it| it == self.name)
        };
        let (is_its_label, name) = (Identity::placed(name).is_some_and(is_its_label), label(name));
        if name == self.name || is_its_label {
            Some(Fit::Whole)
        } else if name.contains(&self.name) {
            Some(Fit::Part)
        } else {
            name.to_lowercase().contains(&self.name.to_lowercase()).then_some(Fit::PartInAnyCase)
        }
    }
}
