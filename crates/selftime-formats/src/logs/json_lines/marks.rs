//! Tells a call's line that has lost its event or its duration from a line about something else.

use std::collections::HashSet;

use super::keys;
use crate::logs::table::{Layout, Preview, Row};

/// What the first calls have in common.
pub(super) enum CallMarks {
    /// Their column of messages, and what it says.
    Messages(usize, HashSet<Vec<u8>>),
    /// They have no message, and no key but the layout's.
    Keys,
}

impl CallMarks {
    pub fn of(calls: &Preview, message: Option<usize>) -> Self {
        message
            .map_or(Self::Keys, |it| Self::Messages(it, calls.column(it).map(Vec::from).collect()))
    }

    /// For a line that names a function.
    #[inline(never)]
    pub fn holds_for(&self, row: &Row<'_>, object: &[u8], layout: &Layout) -> bool {
        match self {
            Self::Messages(column, messages) => messages.contains(row.cell(*column)),
            Self::Keys => {
                let mut is_alike = true;
                keys::pick(object, &mut String::new(), &mut |path, _| {
                    is_alike &= layout.names.iter().any(|it| it == path);
                });
                is_alike
            }
        }
    }
}
