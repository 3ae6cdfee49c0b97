//! The product as its users meet it: the command, and the library's public calls.

mod answers;
#[cfg(target_os = "linux")]
mod bench;
mod callgrind;
mod calls;
mod case_lists;
mod choices;
mod classic;
mod cpu_time;
mod damage;
mod diff_tree;
mod explain;
mod exports;
mod files;
mod filters;
mod firmware;
mod functions;
mod gate;
mod gate_damage;
mod gate_samples;
mod gate_verdict;
mod gpu;
mod jfr;
mod json;
mod kernel;
mod keys;
mod limits;
mod log_inference;
mod log_order;
mod log_truth;
mod manual;
mod outliers;
mod pastes;
#[cfg(target_os = "linux")]
mod perf_data;
mod perfetto;
mod perfetto_system;
mod pprof;
mod refusals;
mod requests;
#[cfg(target_os = "linux")]
mod run;
mod sample_writers;
mod sampled;
mod saved;
mod span_writers;
mod spans;
mod speedscope;
mod support;
mod symbols;
mod terminal;
mod text_logs;
mod text_tables;
mod threads;
mod top;
mod tree;
mod uftrace;
mod views;
mod writers;
mod xray;
mod zstd;

use selftime_synthetic::{self as synthetic, peers};
