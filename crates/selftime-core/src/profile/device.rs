//! The host's and the GPU's parts of a trace. They run side by side, so neither is a share of the other.

use super::{Function, Profile, Sums};
use crate::base::ids::Id;

impl Profile {
    /// The functions with their figures on the host, and with those on the GPU, in no particular
    /// order. One that ran on both is in both. `None` unless both have some time.
    #[doc(hidden)]
    pub fn host_and_device(&self) -> Option<[Vec<Function<'_>>; 2]> {
        let on_device = Some(self.details.on_device()).filter(|it| !it.is_empty())?;
        let mut sides = [Vec::new(), Vec::new()];
        for row in self.figures.rows() {
            let whole = self.function_at(row);
            let device = on_device.get(row.index()).copied().unwrap_or_default();
            // Where saved rows were merged, the sum of their totals can be too large.
            let device = device.combine(whole.figures, u64::min);
            let host = whole.figures.combine(device, u64::saturating_sub);
            for (side, sums) in sides.iter_mut().zip([host, device]) {
                let mut part = whole;
                part.figures = Sums { total: sums.total.max(sums.self_time), ..sums };
                side.extend((sums.calls > 0 || part.total_time() > 0).then_some(part));
            }
        }
        sides.iter().all(|side| side.iter().any(|it| it.self_time() > 0)).then_some(sides)
    }
}
