//! From the processor's cycles to nanoseconds, exactly.

use std::ops::RangeInclusive;

use selftime_core::base::error::{Error, Result};
use selftime_core::base::time::Unit;

const BILLION: u64 = 1_000_000_000;

#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// 0 if the log does not say: then cycles stay ticks.
    hertz: u64,
    /// The start of the second that the last reading lay in, in cycles and in nanoseconds.
    second: (u64, u64),
}

impl Clock {
    /// Up to this, the cycles of one second times a billion fit 64 bits.
    pub const FREQUENCIES: RangeInclusive<u64> = 1000..=18 * BILLION;

    pub fn new(hertz: u64) -> Result<Self> {
        if hertz != 0 && !Self::FREQUENCIES.contains(&hertz) {
            return Err(Error::malformed(format!("the header gives a clock of {hertz} Hz"))
                .with_fix("it is damaged; record or copy it again"));
        }
        Ok(Self { hertz, second: (0, 0) })
    }

    pub fn unit(self) -> Unit {
        if self.hertz == 0 { Unit::Ticks } else { Unit::Nanoseconds }
    }

    /// Rounded half up. `None` beyond 63 bits.
    #[inline(always)]
    pub fn time(&mut self, cycles: u64) -> Option<i64> {
        let hertz = self.hertz;
        if hertz == BILLION || hertz == 0 {
            return cycles.try_into().ok();
        }
        if cycles.checked_sub(self.second.0).is_none_or(|since| since >= hertz) {
            self.second = (cycles / hertz * hertz, (cycles / hertz).checked_mul(BILLION)?);
        }
        let fraction = ((cycles - self.second.0) * BILLION + hertz / 2) / hertz;
        self.second.1.checked_add(fraction)?.try_into().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_wide_arithmetic() {
        let mut random = fastrand::Rng::with_seed(1);
        for hertz in [1000, 24_000_000, BILLION, 2_899_999_999, 18 * BILLION] {
            let (mut clock, mut cycles) = (Clock::new(hertz).unwrap(), 0u64);
            for _ in 0..10_000 {
                cycles = cycles.wrapping_add(random.u64(..) >> random.u32(..64));
                let wide = u128::from(hertz);
                let exact = (2 * u128::from(cycles) * u128::from(BILLION) + wide) / (2 * wide);
                assert_eq!(clock.time(cycles), exact.try_into().ok());
            }
        }
    }
}
