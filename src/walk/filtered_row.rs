//! The row that a call adds to, and what the filters say of it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FilteredRow(u32);

impl FilteredRow {
    const HIDDEN: u32 = 1 << 31;
    const FOCUSED: u32 = 1 << 30;
    pub const UNKNOWN: Self = Self(u32::MAX);

    pub fn shown(row: u32) -> Self {
        Self(row)
    }

    pub fn new(row: u32, is_hidden: bool, is_focused: bool) -> Self {
        Self(row | (u32::from(is_hidden) * Self::HIDDEN) | (u32::from(is_focused) * Self::FOCUSED))
    }

    pub fn row(self) -> u32 {
        self.0 & !(Self::HIDDEN | Self::FOCUSED)
    }

    /// The row of a row that has neither mark.
    pub fn plain_row(self) -> u32 {
        self.0
    }

    pub fn is_hidden(self) -> bool {
        self.0 & Self::HIDDEN != 0
    }

    pub fn is_focused(self) -> bool {
        self.0 & Self::FOCUSED != 0
    }
}
