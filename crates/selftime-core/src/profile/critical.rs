//! The time on the critical path, which only spans have, and profiles that are weighted by it.

use super::{Measure, Profile, Requests};
use crate::base::error::{Error, Result};

use crate::base::message::{Setting, message};

impl Measure {
    /// Whether the figures come from distributed spans.
    pub fn is_of_spans(self) -> bool {
        matches!(self, Self::Spans | Self::CriticalPath)
    }
}

pub fn no_critical_path() -> Error {
    Error::usage("only distributed spans have a critical path, and this input holds none")
        .with_fix("on one stack, self time says the same")
}

impl Profile {
    /// Puts each path's critical time in the place of its self time.
    #[doc(hidden)]
    pub fn weigh_by_critical_path(&mut self) -> Result<()> {
        if self.measure() == Measure::CriticalPath {
            return Ok(());
        }
        if self.details.spreads().is_some() {
            let cause = " beside a mean, min, max or percentile needs the spans themselves";
            return Err(Error::usage(message![Setting::Weight, cause])
                .with_fix("apply it when saving the profile from its spans"));
        }
        let mut tree = self.details.take_tree().unwrap_or_default();
        tree.weigh_by_critical_path();
        self.details.requests_mut().into_iter().for_each(Requests::weigh_by_critical_path);
        self.figures.set_measure(Measure::CriticalPath);
        self.adopt(tree)
    }
}
