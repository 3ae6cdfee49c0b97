//! Formats that are known by sight and not read, each with a way out.

use crate::Head;
use crate::samples::folded;
use crate::scan::protobuf;

pub(crate) struct Signature {
    pub sign: Sign,
    /// Completes "this is".
    pub what: &'static str,
    pub instead: &'static str,
}

pub(crate) enum Sign {
    /// Binary data that starts with one of these.
    Magic(&'static [&'static [u8]]),
    /// Anything that starts with this. It must be too long to start a trace by chance.
    Start(&'static str),
    /// A JSON object with one of these keys, and this text somewhere.
    Json(&'static [&'static str], &'static str),
    Test(fn(&Head<'_>) -> bool),
}

const fn row(sign: Sign, what: &'static str, instead: &'static str) -> Signature {
    Signature { sign, what, instead }
}

const UFTRACE: &str = "give the directory uftrace.data itself";
const PPROF: &str = "run `go tool pprof -proto PROGRAM FILE | selftime --symbols PROGRAM`";
pub(crate) const INSTRUMENTS: &str = "run `xctrace export --input RECORDING.trace --xpath '//table[@schema=\"time-profile\"]' \
    | inferno-collapse-xctrace | selftime`";
const STACKPROF: &str =
    "record with `raw: true`, and run `stackprof --stackcollapse FILE | selftime`";

/// The words 0 and 3, of 64 or 32 bits and in either order of bytes.
const GPERFTOOLS: &[&[u8]] = &[
    b"\0\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0",
    b"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x03",
    b"\0\0\0\0\x03\0\0\0\0\0\0\0",
    b"\0\0\0\0\0\0\0\x03\0\0\0\0",
];

#[rustfmt::skip]
pub(crate) const SIGNATURES: &[Signature] = {
    use Sign::{Json, Magic, Start, Test};
    &[
        // Recordings of calls, which their own tools convert.
        row(Test(is_xplane), "an XPlane profile of JAX or TensorFlow",
            "give the .trace.json.gz that JAX writes beside it, or export one with XProf's trace_viewer tool"),
        row(Test(|head| has_header(head, &["#", "DURATION", "TID"])), "the text of `uftrace replay`", UFTRACE),
        row(Test(|head| has_header(head, &["Total", "time", "Self", "time", "Calls"])), "the text of `uftrace report`", UFTRACE),
        row(Test(is_node_console), "what the ConsoleSpanExporter of OpenTelemetry for Node prints",
            "send the spans to a collector's file exporter, or write them with JsonTraceSerializer of @opentelemetry/otlp-transformer"),
        row(Magic(&[b"\x17\x08\x44tracing"]), "a trace-cmd recording",
            "run `trace-cmd report -i FILE | selftime`"),
        row(Start("NVIDIA Tegra Profiler Report"), "an Nsight Systems report",
            "write a table with `nsys stats --report cuda_gpu_trace --format csv --output . FILE`, and give that"),
        row(Magic(&[b"tr\xFDP", b"tlZ\x04", b"tZst"]), "a Tracy capture",
            "run `tracy-csvexport --unwrap FILE | selftime`"),
        row(Magic(&[b"Nettrace"]), "a .NET .nettrace recording",
            "run `dotnet-trace convert --format Speedscope FILE`, and give what it writes"),
        row(Magic(&[b"MMPD"]), "a self-profile of rustc",
            "run measureme's `crox FILE`, and give the chrome_profiler.json that it writes"),
        row(Magic(&[b"\x10\x00\x04\x46\x78\x54\x16\x00"]), "a Fuchsia trace",
            "convert it to JSON with Fuchsia's trace2json"),
        row(Start("# ninja log v"), "Ninja's log", "run `ninjatracing FILE | selftime`"),
        row(Json(&["frame_records", "root_frame"], "\"sample_count\""), "pyinstrument's own JSON",
            "write the profile with `pyinstrument -r speedscope`"),
        row(Magic(&[b"SQLite format 3\0"]), "an SQLite database",
            "export each call's name, start and end with `sqlite3 -header -csv`, and give that"),

        // Samples and sums.
        row(Json(&["head"], "\"selfSize\""), "a heap profile of V8",
            "open it in DevTools; for time, record with `node --cpu-prof`"),
        row(Magic(&[b"gmon\x01\0\0\0"]), "a gmon.out",
            "it holds sums, not calls; use `gprof`, or record the same program with uftrace"),
        row(Magic(GPERFTOOLS), "a CPU profile of gperftools", PPROF),
        row(Test(is_old_pprof), "a profile in one of pprof's old text formats", PPROF),
        row(Start("heap_v2/"), "a heap profile of jemalloc", "run `jeprof --collapsed PROGRAM FILE | selftime`"),
        row(Test(is_gecko), "a profile in Firefox's unprocessed (Gecko) format",
            "open it at profiler.firefox.com, save it from there with Upload Local Profile and Download, and give that"),
        row(Magic(&[b"\xDC\xDFJSLB"]), "a Firefox profile in its binary form (JSLB)",
            "save it as JSON, as with `samply record -o profile.json.gz`"),
        row(Test(folded::is_differential), "a file of differential stacks, with two counts a line",
            "give the two profiles that it was made of to `selftime diff`"),
        row(Test(is_bpftrace), "a map of stacks from bpftrace",
            "run FlameGraph's `stackcollapse-bpftrace.pl FILE | selftime`"),
        row(Test(is_dtrace), "an aggregation of stacks from DTrace",
            "run `inferno-collapse-dtrace FILE | selftime`, or use FlameGraph's stackcollapse.pl"),
        row(Test(is_instruments), "an export of Instruments", INSTRUMENTS),
        row(Test(is_stackprof), "a profile of stackprof", STACKPROF),
        row(Json(&["gc_samples", "missed_samples"], "\"frames\""), "a profile of stackprof", STACKPROF),
        row(Magic(&[b"go 1."]), "a Go execution trace",
            "it holds scheduling events, not calls; use `go tool trace`"),

        // Wrappings.
        row(Magic(&[b"PK\x03\x04"]), "a zip archive", "unpack it with `unzip`, and give the file or directory"),
        row(Test(is_tar), "a tar archive", "unpack it with `tar -xf`, and give the file or directory"),
        row(Magic(&[b"\xFD7zXZ\0"]), "xz data", "run `xz -dc FILE | selftime`"),
        row(Test(is_bzip2), "bzip2 data", "run `bzip2 -dc FILE | selftime`"),
        row(Magic(&[b"\x04\x22\x4D\x18"]), "LZ4 data", "run `lz4 -dc FILE | selftime`"),
        row(Start("version https://git-lfs."), "a Git LFS pointer", "fetch the file itself with `git lfs pull`"),
    ]
};

impl Sign {
    pub fn is_in(&self, head: &Head<'_>) -> bool {
        match *self {
            Self::Magic(magics) => {
                // A function in a log may be called anything.
                let is_binary = || head.bytes.iter().any(|&byte| byte < b'\t');
                magics.iter().any(|magic| head.bytes.starts_with(magic)) && is_binary()
            }
            Self::Start(text) => head.bytes.starts_with(text.as_bytes()),
            Self::Json(keys, text) => {
                keys.iter().any(|key| head.has_key(key)) && head.contains(text)
            }
            Self::Test(test) => test(head),
        }
    }
}

/// Whether the first line starts with these words.
fn has_header(head: &Head<'_>, words: &[&str]) -> bool {
    let found = head.bytes.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    found.take(words.len()).eq(words.iter().map(|word| word.as_bytes()))
}

/// The value, or the length, of the field that `bytes` start with, if it has this tag.
fn take_field(bytes: &mut &[u8], tag: u64) -> Option<u64> {
    let mut rest = *bytes;
    protobuf::varint(&mut rest).filter(|&found| found == tag)?;
    *bytes = rest;
    protobuf::varint(bytes)
}

/// It starts as a Perfetto trace does, but with a plane, whose name is a device's or a host's.
fn is_xplane(head: &Head<'_>) -> bool {
    const PLANE: u64 = protobuf::bytes_tag(1);
    const PLANE_NAME: u64 = protobuf::bytes_tag(2);
    let mut rest = head.bytes;
    let has_plane = take_field(&mut rest, PLANE).is_some();
    // Fields come in any order.
    let is_before_name =
        |rest: &[u8]| rest.first().is_some_and(|&tag| u64::from(tag) != PLANE_NAME);
    while has_plane && is_before_name(rest) && protobuf::field(&mut rest).is_some() {}
    has_plane
        && take_field(&mut rest, PLANE_NAME).is_some()
        && ["/host:", "/device:", "#Chip", "Task Environment"]
            .iter()
            .any(|name| rest.starts_with(name.as_bytes()))
}

/// It is JavaScript's notation and not JSON, and it cuts long values short.
fn is_node_console(head: &Head<'_>) -> bool {
    ["\n  traceId: ", "\n  id: ", "\n  timestamp: ", "\n  duration: "]
        .iter()
        .all(|key| head.contains(key))
}

/// Go still writes these for `?debug=1`.
fn is_old_pprof(head: &Head<'_>) -> bool {
    let first = String::from_utf8_lossy(head.lines().next().unwrap_or_default());
    let starts = ["heap profile: ", "--- contention", "--- mutex:", "--- threadz ", "--- heapz "];
    starts.iter().any(|start| first.starts_with(start))
        || first.split_once(' ').is_some_and(|(_, rest)| rest.starts_with("profile: total "))
}

fn is_gecko(head: &Head<'_>) -> bool {
    head.has_key("meta")
        && ["\"interval\"", "\"processType\""].iter().all(|key| head.contains(key))
        && !head.contains("\"preprocessedProfileVersion\"")
}

/// A key of the map opens on one line, and closes on another before its count.
fn is_bpftrace(head: &Head<'_>) -> bool {
    let opens = |line: &[u8]| line.starts_with(b"@") && line.contains(&b'[');
    head.lines().take(20).any(opens)
        && head.lines().any(|line| line.starts_with(b"]: ") || line.starts_with(b", "))
}

/// Frames are ``module`function+0x1f``, and a count on a line of its own ends each stack.
fn is_dtrace(head: &Head<'_>) -> bool {
    let is_frame = |line: &[u8]| line.contains(&b'`') && line.split(|&it| it == b'`').count() == 2;
    let is_count = |line: &[u8]| line.iter().all(u8::is_ascii_digit);
    let pairs = head.lines().zip(head.lines().skip(1));
    head.mostly(|line| is_frame(line) || is_count(line) || line.starts_with(b"0x"))
        && pairs.take(500).any(|(frame, count)| is_frame(frame) && is_count(count))
}

/// What `xctrace export` writes, or a call tree that was copied as text.
fn is_instruments(head: &Head<'_>) -> bool {
    let is_xml = head.bytes.trim_ascii_start().starts_with(b"<");
    let first = head.lines().next().unwrap_or_default();
    is_xml && (head.contains("<trace-query-result") || head.contains("<trace-toc"))
        || first.ends_with(b"\tSymbol Name")
        || first.ends_with(b"\tSymbol Names")
}

/// A hash in Ruby's Marshal format.
fn is_stackprof(head: &Head<'_>) -> bool {
    head.bytes.starts_with(b"\x04\x08{") && head.contains("gc_samples")
}

fn is_tar(head: &Head<'_>) -> bool {
    const MAGIC_OFFSET: usize = 257;
    head.bytes.get(MAGIC_OFFSET - 1..).is_some_and(|rest| rest.starts_with(b"\0ustar"))
}

fn is_bzip2(head: &Head<'_>) -> bool {
    matches!(head.bytes, [b'B', b'Z', b'h', _level, block @ ..] if block.starts_with(b"1AY&SY"))
}
