//! Tells which open calls `outliers` ranks. A thread that resumes a call cannot see that for itself:
//! it depends on the window, the focus and the other calls at the time of its start.

use super::walker::{Call, Walker};
use crate::base::error::Result;

/// Follows the loose starts and ends of one track.
#[derive(Default)]
pub(super) struct Lookout {
    focused_calls: u32,
    /// The serial number of the ranked call, by how well its name fits. Which fit is the best is
    /// known only at the end.
    ranked: [Option<u64>; 3],
}

impl Lookout {
    /// Says whether the call is ranked. The `walker` only lends its rows and filters.
    pub fn enter(&mut self, walker: &mut Walker, time: i64, call: Call) -> Result<bool> {
        let Some(outliers) = &mut walker.outliers else { return Ok(false) };
        let filtered = walker.rows.of(call.symbol)?;
        walker.rows.introduce_to(outliers)?;
        self.focused_calls += u32::from(filtered.is_focused());
        let is_counted = !filtered.is_hidden()
            && (!walker.clock.has_focus || self.focused_calls > 0)
            && walker.clock.is_in_window(time);
        let fit = outliers.fit(filtered.row()).filter(|_| is_counted);
        Ok(fit.is_some_and(|fit| {
            *self.ranked[fit as usize].get_or_insert(call.serial) == call.serial
        }))
    }

    pub fn leave(&mut self, walker: &mut Walker, call: Call) -> Result<()> {
        if walker.outliers.is_some() {
            self.focused_calls -= u32::from(walker.rows.of(call.symbol)?.is_focused());
            self.ranked = self.ranked.map(|it| it.filter(|&serial| serial != call.serial));
        }
        Ok(())
    }
}
