//! The scanners that several formats share.

pub(crate) mod cache;
pub(crate) mod dates;
pub(crate) mod json;
pub(crate) mod lines;
pub(crate) mod protobuf;
pub(crate) mod simd;
