//! One row of a comparison between two groups of calls or requests, of any sizes.

use crate::base::text;

/// What a function has, on average, in a member of each of two groups: in a request before and
/// after a change, or in a typical and in a slow call.
#[derive(Clone, Debug, PartialEq)]
pub struct MeanChange {
    name: String,
    self_time: [u64; 2],
    calls: [f64; 2],
}

impl MeanChange {
    #[doc(hidden)]
    pub fn new(name: &str, self_time: [u64; 2], calls: [f64; 2]) -> Self {
        Self { name: name.to_owned(), self_time, calls }
    }

    /// The function's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its mean self time in the first group and in the second, rounded.
    pub fn self_time(&self) -> [u64; 2] {
        self.self_time
    }

    /// The second of those minus the first.
    pub fn self_time_change(&self) -> i128 {
        text::change(self.self_time)
    }

    /// Its mean number of calls in the first group and in the second.
    pub fn calls(&self) -> [f64; 2] {
        self.calls
    }
}
