//! From a tracer's own recording to the answer, against that tracer's own report.

use crate::Result;
use crate::measure::{Contender, megabytes, print, race, size_of};
use crate::record::{BUILD_SORTS, recorded, shell};
use crate::reports::{differences, uftrace_report, xray_account};
use crate::synthetic::answer_in;

const XRAY_PROGRAM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/xray.cc");

pub fn suite() -> Result<()> {
    uftrace("uftrace", "")?;
    uftrace("uftrace-arguments", "-A is_less@arg1,arg2 -R is_less@retval")?;
    xray("xray-basic")?;
    xray("xray-fdr")
}

/// As uftrace records by default: with scheduling events and calls into libraries.
fn uftrace(name: &str, options: &str) -> Result<()> {
    let rounds = (megabytes() * 17).div_ceil(10);
    let script = format!("{BUILD_SORTS}; uftrace record {options} ./sorts {rounds}");
    let folder = recorded(&format!("native-{name}"), &script)?;
    let data = format!("{folder}/uftrace.data");
    let results = race(&[
        Contender::selftime("selftime", &[&data]),
        Contender::selftime("selftime --jobs 1", &[&data, "--jobs", "1"]),
        Contender::selftime("selftime --memory 16MB", &[&data, "--memory", "16MB"]),
        Contender::new(
            "uftrace report",
            "uftrace",
            &["report", "-d", &data, "-f", "total,self,call"],
        ),
    ])?;
    let bytes: u64 = shell(folder.as_ref(), "cat uftrace.data/*.dat | wc -c")?.trim().parse()?;
    print(&format!("{name}: {} MB", bytes / 1_000_000), &results);
    let (ours, theirs) = results.split_at(results.len() - 1);
    let theirs = uftrace_report(str::from_utf8(&theirs[0].output)?);
    for result in ours {
        let differing = differences(&answer_in(&result.output), &theirs);
        if !differing.is_empty() {
            return Err(format!("uftrace report differs in {differing:?}").into());
        }
    }
    println!("\nuftrace agrees in calls, self time and total time, to the digits that it prints.");
    Ok(())
}

/// One thread, since `llvm-xray account` refuses a log whose first record is not the earliest.
fn xray(mode: &str) -> Result<()> {
    // Each level makes 1.6 times as many calls; 300 MB give about as many as uftrace has.
    let depth = 28 + (megabytes() as f64 / 300.0).log(1.618).round() as i64;
    // llvm-xray 14 mixes up a flight recording of more than 16 buffers, so these are large.
    let script = format!(
        "clang++ -O2 -fxray-instrument -pthread '{XRAY_PROGRAM}' -o xray
        XRAY_OPTIONS=xray_logfile_base=new- ./xray {mode} {depth} 1 \
            func_duration_threshold_us=0:buffer_max=32:buffer_size={}
        mv new-* log",
        megabytes() << 14
    );
    let folder = recorded(&format!("native-{mode}"), &script)?;
    let [log, program] = ["log", "xray"].map(|file| format!("{folder}/{file}"));
    let ours = |label, more: &[&str]| {
        Contender::selftime(label, &[&[&log, "--symbols", &program], more].concat())
    };
    let account = ["account", &log, "--instr_map", &program, "--format=csv"];
    let results = race(&[
        ours("selftime", &[]),
        ours("selftime --jobs 1", &["--jobs", "1"]),
        ours("selftime --memory 16MB", &["--memory", "16MB"]),
        Contender::new("llvm-xray account", "llvm-xray", &account),
    ])?;
    print(&format!("{mode}: {}", size_of(&log)?), &results);
    let (ours, theirs) = results.split_at(results.len() - 1);
    let theirs = xray_account(str::from_utf8(&theirs[0].output)?);
    for answer in ours.iter().map(|result| answer_in(&result.output)) {
        // llvm-xray sums durations, so it counts the time of a recursion at each level.
        let agrees = |(name, [calls, _, total]): (&String, &[u64; 3])| {
            let is_recursive = name == "shop::split(int)";
            theirs[name].0 == *calls && (is_recursive || theirs[name].1.matches(*total))
        };
        if !answer.keys().eq(theirs.keys()) || !answer.iter().all(agrees) {
            return Err(format!("llvm-xray has {theirs:?}, and selftime {answer:?}").into());
        }
    }
    println!("\nllvm-xray agrees in calls, and in the total time of what does not recurse.");
    Ok(())
}
