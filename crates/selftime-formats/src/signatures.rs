//! Formats that are known by sight and not read, each with a way out.

use crate::Head;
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

#[rustfmt::skip]
pub(crate) const SIGNATURES: &[Signature] = {
    use Sign::{Json, Magic, Start, Test};
    &[
        // Recordings of calls, which their own tools convert.
        row(Test(is_xplane), "an XPlane profile of JAX or TensorFlow",
            "give the .trace.json.gz that JAX writes beside it, or export one with XProf's trace_viewer tool"),
        row(Test(|head| has_header(head, &["#", "DURATION", "TID"])), "the text of `uftrace replay`", UFTRACE),
        row(Test(|head| has_header(head, &["Total", "time", "Self", "time", "Calls"])), "the text of `uftrace report`", UFTRACE),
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
        row(Magic(&[b"PERFILE2", b"2ELIFREP"]), "perf.data",
            "run `perf script -i FILE | selftime`"),
        row(Json(&["head"], "\"selfSize\""), "a heap profile of V8",
            "open it in DevTools; for time, record with `node --cpu-prof`"),
        row(Magic(&[b"FLR\0"]), "a Java Flight Recorder file",
            "it holds samples, not calls; use `jfr view hot-methods FILE`"),
        row(Start("# callgrind format"), "a Callgrind profile",
            "it holds sums, not calls; use `callgrind_annotate`"),
        row(Magic(&[b"gmon\x01\0\0\0"]), "a gmon.out",
            "it holds sums, not calls; use `gprof`, or record the same program with uftrace"),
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
    const PLANE_ID: u64 = protobuf::varint_tag(1);
    const PLANE_NAME: u64 = protobuf::bytes_tag(2);
    let mut rest = head.bytes;
    let has_plane = take_field(&mut rest, PLANE).is_some();
    take_field(&mut rest, PLANE_ID);
    has_plane
        && take_field(&mut rest, PLANE_NAME).is_some()
        && ["/host:", "/device:", "#Chip", "Task Environment"]
            .iter()
            .any(|name| rest.starts_with(name.as_bytes()))
}

fn is_tar(head: &Head<'_>) -> bool {
    const MAGIC_OFFSET: usize = 257;
    head.bytes.get(MAGIC_OFFSET - 1..).is_some_and(|rest| rest.starts_with(b"\0ustar"))
}

fn is_bzip2(head: &Head<'_>) -> bool {
    matches!(head.bytes, [b'B', b'Z', b'h', _level, block @ ..] if block.starts_with(b"1AY&SY"))
}
