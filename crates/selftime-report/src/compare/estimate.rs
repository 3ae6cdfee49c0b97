//! A change with its interval.

/// What a test makes of a change, net of the machine's speed and of the work that a refactoring has
/// moved. Times are in the unit of the profiles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub(super) before: u64,
    pub(super) change: i128,
    pub(super) margin: i128,
    pub(super) p: f64,
}

/// `p` is never NaN.
impl Eq for Estimate {}

impl Estimate {
    /// The time that the change starts from. Of a renamed function, it is that under its old name.
    pub fn before(&self) -> u64 {
        self.before
    }

    /// The likeliest change.
    pub fn change(&self) -> i128 {
        self.change
    }

    /// The least and the greatest change that fit the figures. With a chance of 95%, all the lower
    /// ends of a comparison hold at once, and so do the upper ends.
    pub fn interval(&self) -> [i128; 2] {
        [(self.change - self.margin).max(-i128::from(self.before)), self.change + self.margin]
    }

    /// The chance that noise alone makes any of the tested functions grow so clearly.
    pub fn p(&self) -> f64 {
        self.p
    }

    /// A change as a share of [`before`](Self::before), unless that is 0.
    #[doc(hidden)]
    pub fn percent(&self, change: i128) -> Option<f64> {
        (self.before > 0).then(|| change as f64 / self.before as f64 * 100.0)
    }
}
