//! Whole processes side by side, with every answer checked: `cargo bench -- [SUITE...]`.
//!
//! Traces are kept under `target/tmp/compare/`. `docs/performance.md` explains the suites.

mod callgrind;
mod chart;
mod classic;
mod compression;
mod generate;
mod jfr;
mod measure;
mod native;
mod noise;
mod otlp;
mod page;
mod peers;
mod questions;
mod readers;
mod reading;
mod real;
mod record;
mod rounds;
mod sampled;
#[cfg(feature = "tracing")]
mod spans;
mod suites;
mod text_logs;

use selftime_synthetic::{self as synthetic, peers as reports};
use std::error::Error;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Suite = fn() -> Result<()>;

/// The name, whether it runs when none is named, and the suite.
const SUITES: &[(&str, bool, Suite)] = &[
    ("classic", true, classic::call),
    ("reading", true, reading::suite),
    ("formats", true, suites::formats),
    ("readers", true, readers::against_json),
    ("logs", true, text_logs::suite),
    ("compression", true, compression::suite),
    ("options", true, suites::options),
    ("calls", true, questions::calls),
    ("gpu", false, questions::gpu),
    ("memory", true, suites::memory),
    ("peers", true, real::peers),
    ("native", true, native::suite),
    ("files", true, real::many_files),
    ("page", false, page::suite),
    ("otlp", true, otlp::against_serde),
    ("otlp-shuffled", false, otlp::shuffled),
    ("pprof", true, sampled::pprof),
    ("perf-script", true, sampled::perf_script),
    ("callgrind", false, callgrind::suite),
    ("jfr", false, jfr::suite),
    ("scale", false, suites::scale),
    ("stages", true, suites::stages),
    ("rounds", false, rounds::suite),
    ("gate", false, noise::gate),
    #[cfg(feature = "tracing")]
    ("tracing", true, spans::suite),
];

fn main() -> Result<()> {
    let arguments: Vec<_> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    // Peers and generators are this program again, so that each is a process of its own.
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["generate", shape, megabytes] => generate::write(shape, megabytes.parse()?),
        ["textbook", path] => peers::textbook(path),
        ["serde-reader", path] => peers::serde_from_reader(path),
        ["serde-otlp", path, mode] => otlp::parse_with_serde(path, mode),
        ["serde-slice", path] => peers::serde_from_slice(path),
        #[cfg(feature = "tracing")]
        ["spans", layer, threads] => spans::run(layer, threads.parse()?),
        ["measure", ref command @ ..] => measure::report_usage(command),
        ref names => {
            if let Some(unknown) = names
                .iter()
                .find(|&&name| name != "all" && SUITES.iter().all(|suite| suite.0 != name))
            {
                return Err(format!(
                    "no suite `{unknown}`; there are {:?} and `all`",
                    SUITES.iter().map(|suite| suite.0).collect::<Vec<_>>()
                )
                .into());
            }
            let is_chosen = |name, is_usual| {
                names.contains(&name) || names.contains(&"all") || (names.is_empty() && is_usual)
            };
            SUITES
                .iter()
                .filter(|(name, is_usual, _)| is_chosen(name, *is_usual))
                .try_for_each(|suite| suite.2())
        }
    }
}
