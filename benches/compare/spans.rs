//! What a `tracing` layer adds to each span of a program, over a bare registry.

use std::collections::BTreeMap;
use std::hint::black_box;

use selftime::{Analyzer, Profile, ProfileLayer};
use tracing::info_span;
use tracing_subscriber::prelude::*;

use crate::Result;
use crate::measure::{Contender, directory, megabytes, print, race};

const LAYERS: [&str; 3] = ["bare registry", "selftime", "tracing-chrome"];
/// The spans of one request, by name.
const SPANS: [(&str, u64); 3] = [("field", 8), ("parse", 1), ("request", 1)];

/// So many that `tracing-chrome` writes a trace of about the usual size.
fn requests() -> u64 {
    megabytes() * 400
}

fn trace_path() -> Result<std::path::PathBuf> {
    Ok(directory()?.join("tracing-chrome.json"))
}

fn serve(threads: u64) {
    let request = || {
        let _request = info_span!("request").entered();
        let _parse = info_span!("parse").entered();
        (0..8).for_each(|field| info_span!("field").in_scope(|| _ = black_box(field)));
    };
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| (0..requests() / threads).for_each(|_| request()));
        }
    });
}

/// The calls of each function, provided that all the time lies in requests.
fn calls_in(profile: &Profile) -> Result<String> {
    if profile.function("request").map(|it| it.total_time()) != Some(profile.covered()) {
        return Err("some time lies outside the requests".into());
    }
    let calls: BTreeMap<_, _> = profile.functions().map(|f| (f.name(), f.calls())).collect();
    Ok(format!("{calls:?}"))
}

/// The traced program.
pub fn run(layer: &str, threads: u64) -> Result<()> {
    let registry = tracing_subscriber::registry();
    match layer {
        "selftime" => {
            let layer = ProfileLayer::new();
            registry.with(layer.clone()).init();
            serve(threads);
            print!("{}", calls_in(&layer.snapshot()?)?);
        }
        "tracing-chrome" => {
            let builder = tracing_chrome::ChromeLayerBuilder::new().file(trace_path()?);
            let (layer, _flush_on_drop) = builder.build();
            registry.with(layer).init();
            serve(threads);
        }
        _ => {
            // Without any layer a registry never frees a span, which would flatter the others.
            registry.with(tracing_subscriber::layer::Identity::new()).init();
            serve(threads);
        }
    }
    Ok(())
}

pub fn suite() -> Result<()> {
    let calls = BTreeMap::from(SPANS.map(|(name, calls)| (name, calls * requests())));
    let (spans, expected) = (calls.values().sum::<u64>(), format!("{calls:?}"));
    for threads in ["1", "2"] {
        let contenders = LAYERS.map(|layer| Contender::myself(layer, &["spans", layer, threads]));
        let results = race(&contenders.into_iter().collect::<Result<Vec<_>>>()?)?;
        let of_chrome = calls_in(&Analyzer::new().analyze_path(trace_path()?)?)?;
        if results[1].output != expected.as_bytes() || of_chrome != expected {
            return Err("a layer has not recorded every span".into());
        }
        print(&format!("{spans} spans on {threads} thread(s)"), &results);

        let [ours, theirs] = [&results[1], &results[2]].map(|it| {
            [it.wall - results[0].wall, it.cpu - results[0].cpu].map(|it| it * 1e9 / spans as f64)
        });
        println!("\n| added to each span | selftime | tracing-chrome | ratio |\n|---|--:|--:|--:|");
        for (index, clock) in ["wall ns", "CPU ns"].into_iter().enumerate() {
            let (ours, theirs) = (ours[index], theirs[index]);
            println!("| {clock} | {ours:.0} | {theirs:.0} | {:.2} |", ours / theirs);
        }
    }
    Ok(std::fs::remove_file(trace_path()?)?)
}
