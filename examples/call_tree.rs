//! Prints where a trace's time went: the call tree, then who calls the costliest function.
//!
//!     cargo run --example call_tree [TRACE]

use selftime::{Analyzer, TreeOptions};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/queens.json.gz");

fn main() -> Result<(), selftime::Error> {
    let trace = std::env::args_os().nth(1).unwrap_or(SAMPLE.into());
    let profile = Analyzer::new().call_tree(true).analyze_path(trace)?;
    profile.problems().iter().for_each(|problem| eprintln!("warning: {problem}"));
    let unit = profile.unit();

    let tree = profile.tree(TreeOptions::new().min_percent(5.0).depth(12))?;
    for path in tree.paths() {
        let indent = "  ".repeat(path.depth());
        println!("{:>12} {unit}  {indent}{}", path.total_time(), path.name());
    }
    println!("{} smaller or deeper paths are left out.", tree.pruned_paths());

    let Some(costliest) = profile.functions().next() else { return Ok(()) };
    println!("\nCalls of {}:", costliest.name());
    let edges = profile.callers_and_callees(costliest.name())?;
    for edge in edges.iter().filter(|edge| edge.callee() == costliest.name()) {
        println!("{:>12} from {}", edge.calls(), edge.caller().unwrap_or("outside"));
    }
    Ok(())
}
