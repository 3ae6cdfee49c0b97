//! What programs log: the classic event log, and rows in text, JSON lines or CSV.

pub(crate) mod counter;
pub(crate) mod csv;
pub(crate) mod json_lines;
pub(crate) mod log;
pub mod pattern;
pub(crate) mod table;
pub(crate) mod wrapping;
