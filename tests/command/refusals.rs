//! What is not read is named, with a way out.

use std::fs;

use crate::answers::data;
use crate::support::{CLASSIC, Sandbox, chrome, top};

#[test]
fn a_refusal_names_the_format_and_a_way_out() {
    let [xplane, replay] = ["jax.xplane.pb", "uftrace-replay.txt"]
        .map(|name| fs::read(data("writers").join(name)).unwrap());
    let tar = [&b"t.json"[..], &[0; 251], b"ustar\x0000", &[0; 247], b"[]"].concat();
    let inputs: [(&[u8], [&str; 2]); 13] = [
        (&xplane, ["XPlane", ".trace.json.gz"]),
        (b"\x0A\xFF\x7F\x08\x01\x12\x0D/device:GPU:0\x1A", ["XPlane", "trace_viewer"]),
        (&replay, ["uftrace replay", "uftrace.data"]),
        (b"  Total time   Self time       Calls  Function\n", ["uftrace report", "uftrace.data"]),
        (b"NVIDIA Tegra Profiler Report 2024", ["Nsight", "nsys stats"]),
        (b"tr\xFDP\x01\x04", ["Tracy", "tracy-csvexport"]),
        (b"Nettrace\x14\0\0\0", [".nettrace", "dotnet-trace convert"]),
        (b"# ninja log v6\n1\t5\t0\ta.o\t9f\n", ["Ninja", "ninjatracing"]),
        (b"go 1.22 trace\0\0\0", ["Go execution trace", "go tool trace"]),
        (b"PK\x03\x04\x14\0", ["zip", "unzip"]),
        (&tar, ["tar archive", "tar -xf"]),
        (b"BZh91AY&SY", ["bzip2 data", "bzip2 -dc"]),
        (b"version https://git-lfs.github.com/spec/v1\n", ["Git LFS", "git lfs pull"]),
    ];
    for (input, parts) in inputs {
        top("", input).refuses(&parts);
    }
}

#[test]
fn other_samplers_are_named_with_a_way_out() {
    let gperftools = [0u64, 3, 0, 10_000, 0].map(u64::to_le_bytes).concat();
    let dtrace = b"CPU     ID   FUNCTION:NAME\n  0  64091   :tick-60s\n\n  libc.so.1`read+0x15\n  app`main+0x2a\n   12\n";
    let inputs: [(&[u8], [&str; 2]); 12] = [
        (&gperftools, ["gperftools", "pprof -proto"]),
        (b"heap profile: 1: 64 [2: 128] @ heap/1048576\n", ["old text", "pprof -proto"]),
        (b"goroutine profile: total 4\n1 @ 0x43a 0x44b\n", ["old text", "pprof -proto"]),
        (b"--- mutex:\ncycles/second=1000\n", ["old text", "pprof -proto"]),
        (b"heap_v2/524288\n  t*: 1: 64 [0: 0]\n", ["jemalloc", "jeprof"]),
        (dtrace, ["DTrace", "inferno-collapse-dtrace"]),
        (b"@cpu[\n    read+12\n    main+3\n, app]: 7\n", ["bpftrace", "stackcollapse"]),
        (b"<?xml version=\"1.0\"?>\n<trace-query-result>", ["Instruments", "xctrace"]),
        (b"Weight\tSelf Weight\t\tSymbol Name\n4.0 s\t0 s\t\tmain\n", ["Instruments", "xctrace"]),
        (b"\x04\x08{\x10:\x0cversionf\x081.2:\x0fgc_samplesi\0", ["stackprof", "--stackcollapse"]),
        (br#"{"version":1.2,"samples":5,"gc_samples":0,"frames":{}}"#, ["stackprof", "raw: true"]),
        (b"\xDC\xDFJSLB\x01\0", ["JSLB", "profile.json.gz"]),
    ];
    for (input, parts) in inputs {
        top("", input).refuses(&parts);
    }
    let recording = Sandbox::new().with("app.trace/form.template", "bplist00");
    recording.run("app.trace").refuses(&["Instruments", "xctrace"]);
}

#[test]
fn a_function_may_be_named_like_a_magic_number() {
    top("", CLASSIC.replace("0:start", "MMPD:start").replace("0:end", "MMPD:end"))
        .gives(&[("MMPD", [1, 3, 7]), ("1", [1, 4, 4])], "");
}

#[test]
fn the_named_format_has_the_last_word() {
    let log = format!("# ninja log v6, converted\n{CLASSIC}");
    let sandbox = Sandbox::new().with("logs/a", log).with("logs/b", chrome(&[("f", 0, 1)]));
    sandbox.run("logs/a").refuses(&["Ninja"]);
    for input in ["logs/a", "logs"] {
        assert_eq!(sandbox.json(&format!("{input} --from log"))["covered"], 7);
    }
}
