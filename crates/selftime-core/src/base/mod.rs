//! What every other folder builds on: errors, limits, time, names and options.

pub mod call_query;
mod classic_errors;
pub mod decimal;
pub mod error;
pub mod filters;
pub mod identity;
pub mod ids;
pub mod limits;
pub mod matches;
pub mod message;
pub mod names;
pub mod note;
pub mod options;
pub mod problem;
pub mod progress;
pub mod row_names;
pub mod settings;
pub mod sorting;
pub mod symbols;
pub mod text;
pub mod threads;
pub mod time;
pub mod vectors;
