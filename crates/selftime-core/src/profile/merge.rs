//! Adding profiles up. The sum is exact and does not depend on the order.

use super::Profile;
use crate::base::error::Result;

impl Profile {
    /// Adds `other` to this profile, as if their traces had been analysed together.
    ///
    /// # Errors
    ///
    /// Where the measures or the units differ or a sum overflows.
    pub fn merge(mut self, mut other: Self) -> Result<Self> {
        self.figures.check_comparable(&other.figures)?;
        let was_labelled = self.unlabel() | other.unlabel();
        self.name_alike(&mut other)?;
        let row_here = self.figures.merge(other.figures)?;
        self.details = self.details.merge(other.details, &row_here, self.figures.names().len())?;
        self.diagnostics.merge(other.diagnostics);
        self.provenance.merge(other.provenance);
        self.groups = Default::default();
        if self.figures.sampling().is_disguised {
            self.forget_calls();
        }
        if was_labelled {
            self.label()?;
        }
        Ok(self)
    }
}
