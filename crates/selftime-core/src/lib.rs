//! The model and the stack walk behind `selftime`.
//!
//! This crate is internal: any release may change it. Programs use the crate `selftime`.
//!
//! A reader takes bytes from [`input`] and fills one of the [collectors](collect). Events that come
//! out of order go through [`order`]. The [`walk`] then makes a [`profile`] of them.

#![allow(
    clippy::len_without_is_empty,
    reason = "an internal type has only the methods that are used"
)]

pub mod base;
pub mod collect;
pub mod input;
pub mod order;
pub mod profile;
pub mod walk;
