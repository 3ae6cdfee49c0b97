//! The product as its users meet it: the command, and the library's public calls.

mod answers;
mod case_lists;
mod classic;
mod damage;
mod exports;
mod files;
mod filters;
mod firmware;
mod gate;
mod gate_damage;
mod gate_verdict;
mod kernel;
mod limits;
mod manual;
mod perfetto;
mod perfetto_system;
mod refusals;
mod saved;
mod speedscope;
mod support;
#[path = "../synthetic/mod.rs"]
mod synthetic;
mod terminal;
mod top;
mod views;
mod writers;
mod zstd;
