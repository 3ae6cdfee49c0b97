//! Work that has only gone from one function to another: by a rename, an inlining or a split.
//!
//! A function is its index among the changes of a diff.

mod calls;
mod credits;
mod flow;
mod renames;

pub(super) use calls::Calls;
pub(super) use credits::Credits;
pub(super) use renames::{Rename, find_renames};
