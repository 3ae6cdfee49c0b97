//! What every other folder builds on: errors, limits, time, names and options.

pub(crate) mod call_query;
pub(crate) mod choices;
mod decimal;
pub(crate) mod error;
pub(crate) mod filters;
pub(crate) mod ids;
pub(crate) mod limits;
pub(crate) mod message;
pub(crate) mod names;
pub(crate) mod note;
pub(crate) mod options;
pub(crate) mod problem;
pub(crate) mod progress;
pub(crate) mod row_names;
pub(crate) mod symbols;
pub(crate) mod text;
pub(crate) mod threads;
pub(crate) mod time;
pub(crate) mod vectors;
