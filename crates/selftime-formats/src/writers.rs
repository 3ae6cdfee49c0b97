//! What particular writers do oddly: one row for each oddity. The readers know only the kinds.

use selftime_core::base::message::message;
use selftime_core::base::note::NoteKind;

/// The formats in which these writers write.
pub(crate) const FORMATS: [&str; 2] = ["chrome", "speedscope"];

/// In each, `what` follows a count in a note.
#[derive(Clone, Copy)]
pub(crate) enum Oddity {
    /// Events with this argument sum up others, and are left out.
    SummaryArgument(&'static str),
    /// So are events of this category, where `pid` is theirs or is not given.
    Summary { category: &'static str, pid: Option<&'static str> },
    /// Events of this category repeat other work.
    CopiedEvents { category: &'static str, what: &'static str },
    /// Threads with these names, alone or before ` - `, repeat other work where their process has
    /// a thread whose name starts with `original`.
    CopiedThreads { names: &'static [&'static str], original: &'static str, what: &'static str },
    /// A process named `DEVICE{part}{copy}` repeats any that are named `DEVICE{part}` and more.
    CopiedProcess { part: &'static str, copy: &'static str, what: &'static str },
    /// The samples of a process with this id and name repeat those of the other processes.
    CopiedSamples { pid: &'static str, process: &'static str, what: &'static str },
    /// The Firefox profiles of this product state an interval whatever the real one was.
    PlaceholderInterval { product: &'static str },
    /// A trace that begins with this key and a value that starts so is made of samples: its calls are
    /// not real.
    MadeOfSamples { key: &'static str, value: &'static str },
    /// A file repeats one in its directory whose name ends with `original`.
    CopiedFile { name: &'static str, original: &'static str, what: &'static str },
    /// A frame that is no function. Its time is its caller's.
    PseudoFrame { name: &'static str, writer: &'static str },
    /// A speedscope frame's line is the one that was running, where the `exporter` begins so.
    RunningLines { exporter: &'static str },
    /// Events of this category are frames, with their file and running line in these arguments.
    FrameEvents { category: &'static str, arguments: [&'static str; 2] },
    /// A call that is a time on no CPU. The note tells why one may have an end and no start.
    Pause { name: &'static str, lone_end: NoteKind },
    /// A name that is a number between two texts calls for a hint.
    NumberedName { around: [&'static str; 2], hint: &'static str },
    /// `X` events whose `pid` and `tid` are both `id` have a track for each value of `argument`.
    Streams { id: &'static str, argument: &'static str },
    /// A file with this key before its events goes over each thread once for each kind of event. So
    /// a thread only seems to be in order, and walking it early would be in vain.
    SeveralPasses { key: &'static str },
    /// A metadata event of this name says that events were lost.
    OverflowEvent { name: &'static str, hint: &'static str },
    /// So does `true` under this key of a top-level object.
    OverflowFlag { object: &'static str, key: &'static str, hint: &'static str },
}

use Oddity::*;

pub(crate) const ODDITIES: &[Oddity] = &[
    // clang's `Total …` rows.
    SummaryArgument("avg ms"),
    // PyTorch: the span of the whole run, and the host's annotations again on the GPU.
    Summary { category: "Trace", pid: Some("Spans") },
    Summary { category: "gpu_user_annotation", pid: None },
    CopiedEvents {
        category: "cuda_sync",
        what: "`cuda_sync` slice(s) of Kineto, which repeat the host's waits",
    },
    SeveralPasses { key: "schemaVersion" },
    // Bazel.
    Summary { category: "critical path component", pid: None },
    NumberedName {
        around: ["merged ", " events"],
        hint: "Bazel has merged short events into `merged N events` and dropped what they called; \
               record with --noslim_profile to keep them",
    },
    // JAX and TensorFlow. A TPU has no streams, so there these lines are all that there is.
    CopiedThreads {
        names: &[
            "Steps",
            "Framework Name Scope",
            "Framework Ops",
            "TensorFlow Name Scope",
            "TensorFlow Ops",
            "XLA Modules",
            "XLA Ops",
            "Source code",
            "Launch Stats",
        ],
        original: "Stream #",
        what: "line(s) that XLA derives from a GPU's streams, such as `XLA Ops`",
    },
    CopiedProcess {
        part: "/stream:",
        copy: "all",
        what: "track(s) of TensorFlow's `stream:all`, which repeats a GPU's streams",
    },
    CopiedFile {
        name: "perfetto_trace.json.gz",
        original: ".trace.json.gz",
        what: "perfetto_trace.json.gz file(s), in which JAX repeats the trace beside it",
    },
    CopiedFile {
        name: "perf.data.old",
        original: "perf.data",
        what: "perf.data.old file(s), in which perf keeps the recording before the last",
    },
    Streams { id: "-1", argument: "stream" }, // ONNX Runtime's kernels.
    PseudoFrame { name: "CPU_TIME", writer: "dotnet-trace" },
    PseudoFrame { name: "UNMANAGED_CODE_TIME", writer: "dotnet-trace" },
    PseudoFrame { name: "[self]", writer: "pyinstrument" },
    FrameEvents { category: "py-spy", arguments: ["filename", "line"] },
    RunningLines { exporter: "py-spy" },
    RunningLines { exporter: "rbspy" },
    RunningLines { exporter: "Austin" },
    MadeOfSamples { key: "cat", value: "py-spy" },
    MadeOfSamples { key: "exporter", value: "pyinstrument" },
    MadeOfSamples { key: "exporter", value: "Microsoft.Diagnostics.Tracing.TraceEvent" },
    CopiedSamples {
        pid: "0",
        process: "CPU",
        what: "track(s) of samply's process `CPU`, which repeat the threads' samples",
    },
    PlaceholderInterval { product: "Ruby/Vernier" },
    Pause { name: "linux:schedule", lone_end: PREEMPTIONS_LOST },
    Pause { name: "linux:schedule (pre-empted)", lone_end: PREEMPTIONS_LOST },
    OverflowEvent {
        name: "trace_buffer_overflowed",
        hint: "Chromium's trace buffer overflowed; record fewer categories, or a shorter time",
    },
    OverflowFlag {
        object: "viztracer_metadata",
        key: "overflow",
        hint: "VizTracer's buffer overflowed; raise its --tracer_entries",
    },
];

pub(crate) fn tells_running_lines(name: &str) -> bool {
    ODDITIES.iter().any(|it| matches!(it, RunningLines { exporter } if name.starts_with(exporter)))
}

/// What an event of PyTorch's profiler has to do with a GPU. Any other call is an operator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeviceRole {
    /// It runs there.
    Work,
    /// It may start work there, which then has the same `ID_ARGUMENT`.
    Launch,
    /// It calls operators, or they call it. PyTorch gives it no device time of its own.
    Caller,
}

impl DeviceRole {
    pub(crate) const ID_ARGUMENT: &str = "correlation";

    /// The capitalised categories are those of older releases.
    pub fn of(category: &[u8]) -> Option<Self> {
        match category {
            b"kernel" | b"gpu_memcpy" | b"gpu_memset" | b"Kernel" | b"Memcpy" | b"Memset" => {
                Some(Self::Work)
            }
            b"cuda_runtime" | b"cuda_driver" | b"xpu_runtime" | b"xpu_driver" | b"Runtime" => {
                Some(Self::Launch)
            }
            b"privateuse1_runtime" | b"privateuse1_driver" => Some(Self::Launch),
            b"python_function" | b"overhead" => Some(Self::Caller),
            _ => None,
        }
    }
}

pub const COPIES_LEFT_OUT: NoteKind = NoteKind {
    name: "copies-left-out",
    words: |note| message![format!("left out {} ", note.count), note.subject.clone()],
};

const PREEMPTIONS_LOST: NoteKind = NoteKind {
    name: "preemptions-lost",
    words: |note| {
        let lost = format!("uftrace's JSON keeps only the end of {} pre-emption(s)", note.count);
        let way_out = "give the recording's directory instead";
        format!("{lost}, so their time counts for the functions that ran; {way_out}").into()
    },
};

pub(crate) const WRITER_HINT: NoteKind =
    NoteKind { name: "writer-hint", words: |note| note.subject.clone() };
