//! What `selftime` makes of profiles: comparisons, the gate, and files for other programs.
//!
//! This crate is internal: any release may change it. Programs use the crate `selftime`.

pub mod compare;
pub mod export;
pub mod json;
pub mod lesson;
pub mod paths;
