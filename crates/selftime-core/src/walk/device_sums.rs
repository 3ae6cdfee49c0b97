//! Keeps the sums of a GPU's tracks apart from the host's, at no cost to a call: the walk has one
//! set of sums in use, and changes it for the other between two tracks.

use std::mem;

use super::walker::{Tally, Walker};
use crate::base::error::Result;
use crate::base::limits;
use crate::profile::Sums;

/// The set that is not in use. Both lists go by row.
#[derive(Default)]
pub(super) struct OtherSums {
    are_the_hosts: bool,
    self_times: Vec<u64>,
    tallies: Vec<Tally>,
}

impl Walker {
    /// No call may be open.
    pub(super) fn count_on_device(&mut self, is_device: bool) {
        if mem::replace(&mut self.other_sums.are_the_hosts, is_device) != is_device {
            mem::swap(&mut self.other_sums.self_times, &mut self.walk.self_times);
            mem::swap(&mut self.other_sums.tallies, &mut self.tallies);
        }
    }

    /// By row; empty without a GPU. The host's sums are then in use.
    pub(super) fn take_device_sums(&mut self) -> Result<Vec<Sums>> {
        self.count_on_device(false);
        let OtherSums { self_times, tallies, .. } = mem::take(&mut self.other_sums);
        let mut sums = Vec::new();
        limits::reserve(&mut sums, tallies.len())?;
        sums.extend(tallies.into_iter().zip(self_times).map(|(tally, self_time)| Sums {
            self_time,
            total: tally.total.time(),
            calls: tally.calls,
            pauses: 0,
        }));
        Ok(sums)
    }
}
