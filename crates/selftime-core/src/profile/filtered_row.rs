//! The row that a call adds to, and what the filters say of it.

use crate::base::ids::RowId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FilteredRow(u32);

impl FilteredRow {
    const HIDDEN: u32 = 1 << 31;
    const FOCUSED: u32 = 1 << 30;
    pub const UNKNOWN: Self = Self(u32::MAX);

    pub fn shown(row: RowId) -> Self {
        Self(row.0)
    }

    pub fn new(row: RowId, is_hidden: bool, is_focused: bool) -> Self {
        Self(
            row.0 | (u32::from(is_hidden) * Self::HIDDEN) | (u32::from(is_focused) * Self::FOCUSED),
        )
    }

    pub fn row(self) -> RowId {
        RowId(self.0 & !(Self::HIDDEN | Self::FOCUSED))
    }

    /// The row, without masking, of one that is known to be neither hidden nor in focus.
    pub fn plain_row(self) -> RowId {
        RowId(self.0)
    }

    pub fn is_hidden(self) -> bool {
        self.0 & Self::HIDDEN != 0
    }

    pub fn is_focused(self) -> bool {
        self.0 & Self::FOCUSED != 0
    }
}
