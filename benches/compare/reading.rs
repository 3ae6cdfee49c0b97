//! The whole job against only reading the file, with all shapes in one race.

use crate::Result;
use crate::generate;
use crate::measure::{Contender, megabytes, race, size_of};
use crate::suites::check;

const SHAPES: [&str; 7] =
    ["log", "b-e", "x-by-start", "x-by-end", "x-100-threads", "perfetto", "csv-events"];

pub fn suite() -> Result<()> {
    let (mut traces, mut contenders) = (Vec::new(), Vec::new());
    for shape in SHAPES {
        let trace = generate::trace(shape, megabytes())?;
        contenders.push(Contender::selftime(shape, &[&trace.path]));
        contenders.push(Contender::new("wc -l", "wc", &["-l", &trace.path]));
        traces.push(trace);
    }
    let results = race(&contenders)?;
    println!("\n### Against reading the file\n");
    println!("| | size | wall s | CPU s | peak MB | over `wc -l` |\n|---|--:|--:|--:|--:|--:|");
    for (trace, pair) in traces.iter().zip(results.chunks(2)) {
        let (ours, size) = (&pair[0], size_of(&trace.path)?);
        check(trace, ours)?;
        let (times, ratio) =
            (format!("{:.3} | {:.3}", ours.wall, ours.cpu), ours.wall / pair[1].wall);
        println!("| {} | {size} | {times} | {:.0} | {ratio:.1} |", ours.label, ours.peak_megabytes);
    }
    Ok(())
}
