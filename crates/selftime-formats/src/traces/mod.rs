//! What tracers write: the starts and ends of calls on many tracks.

pub(crate) mod atrace;
pub(crate) mod chrome;
pub(crate) mod ftrace;
pub(crate) mod kernel_text;
pub mod perfetto;
pub(crate) mod speedscope;
pub(crate) mod uftrace;
pub(crate) mod xray;
