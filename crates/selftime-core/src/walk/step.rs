//! A start or an end of the textbook walk, without a branch on which of the two it is.

use super::Walk;
use crate::base::ids::RowId;

impl Walk {
    /// [`start`](Self::start) or [`end`](Self::end). An end needs an open call.
    #[inline(always)]
    pub fn step(&mut self, function: RowId, is_end: bool, now: u64) {
        self.credit_top(now);
        push_or_pop(&mut self.stack, function, is_end);
    }
}

#[inline(always)]
pub fn push_or_pop<T: Copy>(stack: &mut Vec<T>, item: T, pops: bool) {
    stack.push(item);
    stack.truncate(stack.len() - 2 * usize::from(pops));
}
