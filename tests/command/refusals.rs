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
