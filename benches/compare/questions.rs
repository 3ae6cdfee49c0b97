//! `calls`, `outliers` and `threads` against `top`, and `--gpu` within its memory on a large trace.

use std::io::Write;

use serde_json::Value;

use crate::Result;
use crate::generate;
use crate::measure::{Contender, megabytes, print, race, size_of};
use crate::suites::check;
use crate::synthetic::Answer;

pub fn calls() -> Result<()> {
    for shape in ["log", "b-e", "x-by-end", "x-with-args", "perfetto"] {
        let trace = generate::trace(shape, megabytes())?;
        // The function with the most calls makes the most work.
        let most_called = trace.answer.iter().max_by_key(|(_, figures)| figures[0]);
        let (name, [count, ..]) = most_called.ok_or("the trace has no call")?;
        let path = &trace.path;
        let results = race(&[
            Contender::selftime("`top`", &[path]),
            Contender::selftime("`calls`", &["calls", name, path]),
            Contender::selftime("`calls --sort self`", &["calls", name, path, "--sort", "self"]),
            Contender::selftime("`outliers`", &["outliers", name, path]),
            Contender::selftime("`threads`", &["threads", path]),
        ])?;
        check(&trace, &results[0])?;
        let maxima = ["--columns", "duration_max,self_max", path];
        let maxima: Value =
            serde_json::from_slice(&Contender::selftime("", &maxima).run()?.output)?;
        let mut rows = maxima["functions"].as_array().into_iter().flatten();
        let row = rows.find(|row| row["name"] == **name).ok_or("the function has no row")?;
        for (result, figure) in results[1..].iter().zip(["duration", "self"]) {
            let calls: Value = serde_json::from_slice(&result.output)?;
            assert_eq!(calls["calls"][0][figure], row[format!("{figure}_max")], "on {path}");
        }
        print(&format!("{shape}: {}, {count} calls of the function", size_of(path)?), &results);
    }
    Ok(())
}

pub fn gpu() -> Result<()> {
    // 2 GB, where other traces have 300 MB.
    let size = megabytes() * 20 / 3;
    let trace = generate::trace("kineto", size)?;
    let path = &trace.path;
    let results = race(&[
        Contender::selftime("`top`", &[path]),
        Contender::selftime("`--gpu`", &[path, "--gpu"]),
        Contender::selftime("`--gpu --memory 64MB`", &[path, "--gpu", "--memory", "64MB"]),
        Contender::selftime("`calls aten::op0`", &["calls", "aten::op0", path]),
    ])?;
    print(&format!("Kineto: {}", size_of(path)?), &results);
    for (result, mebibytes) in results[1..].iter().zip([256.0, 64.0]) {
        check(&trace, result)?;
        assert!(result.peak_megabytes <= mebibytes * 1.048_576, "{} takes too much", result.label);
    }
    generate::remove("kineto", size)
}

/// What an operator, its launch and its kernel take of the file, with their flow events.
const BYTES_PER_OPERATOR: u64 = 1480;

/// Writes a trace as PyTorch does: first all operators, then each kernel with its launch. Gives the
/// answer under `--gpu`.
pub fn write_kineto(out: &mut impl Write, megabytes: u64) -> Result<Answer> {
    let operators = || {
        let mut random = fastrand::Rng::with_seed(1);
        (1..megabytes * 1_000_000 / BYTES_PER_OPERATOR).map(move |id| {
            let (function, thread) = (random.u32(..200).min(random.u32(..200)), 90 + id / 500 % 2);
            (id, 2_413_669_000_000 + 50 * id, function, thread, random.u64(1..40))
        })
    };
    let mut event = |category: &str, name: &str, [pid, tid, ts, dur]: [u64; 4], args: String| {
        let phase = if category == "ac2g" { "f" } else { "X" };
        writeln!(
            out,
            "  {{\n    \"ph\": \"{phase}\", \"cat\": \"{category}\", \"name\": \"{name}\", \
             \"pid\": {pid}, \"tid\": {tid},\n    \"ts\": {ts}.125, \"dur\": {dur}.000,\n    \
             \"args\": {{\n      {args}\n    }}\n  }},"
        )
    };
    let mut answer = Answer::new();
    for (id, ts, function, thread, work) in operators() {
        let args = format!(
            r#""External id": {id}, "Input type": ["float", "float"], "Input Dims": [[64, {}], [256]], "Ev Idx": {id}"#,
            64 + function
        );
        let [outer, inner] =
            [format!("aten::outer{}", function % 20), format!("aten::op{function}")];
        event("cpu_op", &outer, [90, thread, ts, 40], args.clone())?;
        event("cpu_op", &inner, [90, thread, ts + 5, 30], args)?;
        for (name, own) in [(outer, 0), (inner, work)] {
            let [calls, self_time, total] = answer.entry(name).or_default();
            (*calls, *self_time, *total) =
                (*calls + 1, *self_time + 1000 * own, *total + 1000 * work);
        }
    }
    for (id, ts, function, thread, work) in operators() {
        let name = format!(
            "void at::native::vectorized_elementwise_kernel<4, at::native::Functor{function}<float>, \
             at::detail::Array<char*, 3> >(int, at::native::Functor{function}<float>)"
        );
        let (stream, ids) = (7 + id % 2, format!(r#""External id": {id}, "correlation": {id}"#));
        let args = format!(
            r#"{ids}, "device": 0, "stream": {stream}, "registers per thread": 16, "grid": [64, 1, 1], "block": [128, 1, 1]"#
        );
        event("kernel", &name, [0, stream, ts + 300, work], args)?;
        event("ac2g", "ac2g", [0, stream, ts + 300, 0], String::new())?;
        event("cuda_runtime", "cudaLaunchKernel", [90, thread, ts + 10, 8], ids)?;
        event("ac2g", "ac2g", [90, thread, ts + 10, 0], String::new())?;
    }
    Ok(answer)
}
