//! The host's and the GPU's parts of a trace. They run side by side, so neither is a share of the other.

use super::{Function, Profile, Sums};
use crate::base::ids::{Id, RowId};

/// A profile of which the host and the GPU both have some time. Each pair is in that order.
#[derive(Clone, Copy)]
pub struct HostAndDevice<'a> {
    profile: &'a Profile,
    pub covered: [u64; 2],
}

impl Profile {
    #[doc(hidden)]
    pub fn host_and_device(&self) -> Option<HostAndDevice<'_>> {
        if self.details.on_device().is_empty() {
            return None;
        }
        let mut both = HostAndDevice { profile: self, covered: [0; 2] };
        let device = self.figures.rows().map(|row| both.sums(row)[1].self_time).sum();
        both.covered = [self.covered() - device, device];
        (!both.covered.contains(&0)).then_some(both)
    }
}

impl<'a> HostAndDevice<'a> {
    fn sums(&self, row: RowId) -> [Sums; 2] {
        let whole = self.profile.figures[row];
        let device = self.profile.details.on_device().get(row.index()).copied().unwrap_or_default();
        // Where saved rows were merged, the sum of their totals can be too large.
        let device = device.combine(whole, u64::min);
        [whole.combine(device, u64::saturating_sub), device]
            .map(|sums| Sums { total: sums.total.max(sums.self_time), ..sums })
    }

    fn parts_at(&self, row: RowId) -> [Option<Sums>; 2] {
        self.sums(row).map(|sums| (sums.calls > 0 || sums.total > 0).then_some(sums))
    }

    /// The figures of the row with this label on each side on which it ran.
    pub fn parts(&self, label: &str) -> [Option<Sums>; 2] {
        self.profile.figures.find(label).map_or([None; 2], |row| self.parts_at(row))
    }

    /// The time of which the row with this label is a share: that of the sides on which it ran.
    pub fn whole_of(&self, label: &str) -> u64 {
        match self.parts(label) {
            [Some(_), None] => self.covered[0],
            [None, Some(_)] => self.covered[1],
            _ => self.profile.covered(),
        }
    }

    /// The functions that ran on this side, with their figures there, in no particular order.
    pub fn functions(&self, side: usize) -> Vec<Function<'a>> {
        let function = |row| {
            Some(Function { figures: self.parts_at(row)[side]?, ..self.profile.function_at(row) })
        };
        self.profile.figures.rows().filter_map(function).collect()
    }
}
