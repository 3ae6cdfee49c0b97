//! The profilers that can record a command. A new one is a row of [`RECORDERS`].

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

pub(crate) struct Recorder {
    /// What `--with` calls it.
    pub name: &'static str,
    /// The programs for which it is the default, without a version such as `3.12`.
    pub interpreters: &'static [&'static str],
    /// The program that it needs besides the command, and how to install that.
    pub tool: Option<(&'static str, &'static str)>,
    /// What to do where it has recorded nothing.
    pub advice: &'static str,
    /// The command that runs the job and leaves its recording in [`Job::recording`].
    pub command: fn(&Job<'_>) -> io::Result<Command>,
    /// The program's exit status, where the recorder does not pass that on.
    pub status: Option<fn(&Job<'_>) -> Option<i32>>,
    /// A pattern for the frames that it puts into every recording, and that are no functions.
    pub own_frames: Option<&'static str>,
}

/// One run of a program.
pub(crate) struct Job<'a> {
    /// The program and its arguments.
    pub words: &'a [OsString],
    /// The file that the first word stands for, if that is a script with a `#!` line.
    pub script: Option<&'a Path>,
    /// Removed after the run.
    pub scratch: &'a Path,
    /// One of the many short runs of `bench`. It is read at once, and thrown away if interrupted.
    pub is_repeated: bool,
}

/// The first is the default for any program that no other claims.
pub(crate) const RECORDERS: &[Recorder] = &[
    Recorder {
        name: "perf",
        interpreters: &[],
        tool: Some(("perf", "install linux-perf (Debian) or linux-tools-generic (Ubuntu)")),
        advice: "if the kernel forbids perf, run `sysctl kernel.perf_event_paranoid=2` as root, \
            or give a container `--cap-add PERFMON`; `--with callgrind` needs no permission",
        command: perf,
        status: None,
        own_frames: None,
    },
    Recorder {
        name: "cprofile",
        interpreters: &["python", "pypy"],
        tool: None,
        advice: "the command must run Python without -E, -I and -S, and not end by `os._exit`; \
            `--with py-spy` has no such need",
        command: cprofile,
        status: None,
        own_frames: None,
    },
    Recorder {
        name: "node",
        interpreters: &["node", "nodejs"],
        tool: None,
        advice: "the command must be `node` or a script for it, and must not be killed",
        command: node,
        status: None,
        own_frames: None,
    },
    Recorder {
        name: "jfr",
        interpreters: &["java"],
        tool: None,
        advice: "the command must run Java 17 or later, and must not be killed",
        command: flight_recorder,
        status: None,
        own_frames: None,
    },
    Recorder {
        name: "py-spy",
        interpreters: &[],
        tool: Some(("py-spy", "run `pip install py-spy`")),
        advice: "the command must run Python for more than a moment; py-spy needs root on macOS, \
            and `--cap-add SYS_PTRACE` in a container",
        command: py_spy,
        status: Some(|job| fs::read_to_string(job.scratch.join("status")).ok()?.parse().ok()),
        own_frames: Some(r#"^process \d+:""#),
    },
    Recorder {
        name: "uftrace",
        interpreters: &[],
        tool: Some(("uftrace", "install the package uftrace")),
        advice: "compile the program with -pg or -finstrument-functions",
        command: uftrace,
        status: Some(uftrace_status),
        own_frames: None,
    },
    Recorder {
        name: "callgrind",
        interpreters: &[],
        tool: Some(("valgrind", "install the package valgrind")),
        advice: "the command must be a program that Valgrind can run, and must not be killed",
        command: callgrind,
        status: None,
        own_frames: None,
    },
];

/// The recorder that claims this interpreter.
pub(super) fn default_for(program: &OsStr) -> Option<&'static Recorder> {
    let name = Path::new(program).file_name()?.to_str()?;
    // `python3.13t` and `python.exe` are both `python`.
    let name = name.split(|c: char| c.is_ascii_digit()).next()?.trim_end_matches(".exe");
    RECORDERS.iter().find(|recorder| recorder.interpreters.contains(&name))
}

impl Job<'_> {
    /// A directory. Each entry is the recording of a process, or of them all.
    pub fn recording(&self) -> PathBuf {
        self.scratch.join("recording")
    }

    pub fn unrecorded(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]);
        command
    }
}

fn joined(flag: &str, path: &Path) -> OsString {
    [OsStr::new(flag), path.as_os_str()].into_iter().collect()
}

fn perf(job: &Job<'_>) -> io::Result<Command> {
    let mut perf = Command::new("perf");
    // Unlike cycles, the clock gives times, and virtual machines have it. The period is 8 kHz.
    perf.args(["record", "--quiet", "-g", "--event=cpu-clock", "--count=125000"]);
    // The cache would stay behind in the home directory. The others take up to a second.
    perf.args(["--no-buildid-cache", "--no-bpf-event"]);
    perf.args(job.is_repeated.then_some("--no-buildid"));
    perf.arg("--output").arg(job.recording().join("perf.data")).arg("--").args(job.words);
    Ok(perf)
}

fn cprofile(job: &Job<'_>) -> io::Result<Command> {
    fs::write(job.scratch.join("sitecustomize.py"), include_str!("sitecustomize.py"))?;
    let old = env::var_os("PYTHONPATH").filter(|it| !it.is_empty());
    let paths = [job.scratch.to_owned()].into_iter().chain(old.iter().flat_map(env::split_paths));
    let mut python = job.unrecorded();
    python.env("PYTHONPATH", env::join_paths(paths).map_err(io::Error::other)?);
    Ok(python)
}

fn node(job: &Job<'_>) -> io::Result<Command> {
    let mut node =
        Command::new(if job.script.is_some() { "node".as_ref() } else { &*job.words[0] });
    node.arg("--cpu-prof").arg(joined("--cpu-prof-dir=", &job.recording()));
    if !job.is_repeated {
        let hook = job.scratch.join("interrupt.cjs");
        fs::write(&hook, include_str!("interrupt.cjs"))?;
        node.arg("--require").arg(hook);
    }
    node.args(job.script).args(&job.words[1..]);
    Ok(node)
}

fn flight_recorder(job: &Job<'_>) -> io::Result<Command> {
    let (recording, scratch) = (job.recording(), job.scratch.display());
    let samples = "+jdk.ExecutionSample#enabled=true,+jdk.ExecutionSample#period=1ms";
    // Unlike arguments, this variable also reaches the Java that a script such as `mvn` starts.
    // Without the diagnostic option, inlined code is charged to the nearest safepoint.
    let mut options = env::var_os("JAVA_TOOL_OPTIONS").unwrap_or_default();
    options.push(format!(
        " \"-XX:StartFlightRecording=settings=none,{samples},filename={}\" \
        \"-XX:FlightRecorderOptions=stackdepth=2048,repository={scratch}\" \
        -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints -Xlog:jfr+startup=off",
        recording.display()
    ));
    let mut java = job.unrecorded();
    java.env("JAVA_TOOL_OPTIONS", options);
    Ok(java)
}

fn py_spy(job: &Job<'_>) -> io::Result<Command> {
    // py-spy gives up on a process that is not Python at once, as a version manager's script is not.
    let is_python = default_for(&job.words[0]).is_some_and(|it| it.name == "cprofile");
    let mut ask = Command::new(if is_python { &*job.words[0] } else { "python3".as_ref() });
    let python = ask.args(["-c", "import sys; print(sys.executable, end='')"]).output()?.stdout;
    let python = OsString::from(&*String::from_utf8_lossy(&python));
    let waiter = job.scratch.join("write_status.py");
    fs::write(&waiter, include_str!("write_status.py"))?;
    let mut spy = Command::new("py-spy");
    // If py-spy paused each process, the one that only waits would wake, and seem to work.
    spy.args(["record", "--subprocesses", "--nonblocking", "--format=speedscope", "--output"]);
    spy.arg(job.recording().join("py-spy.json")).arg("--").arg(&python);
    spy.args(["-I", "-S"]).arg(waiter);
    spy.arg(job.scratch.join("status"));
    spy.arg(if is_python { &python } else { &job.words[0] }).args(&job.words[1..]);
    Ok(spy)
}

fn uftrace(job: &Job<'_>) -> io::Result<Command> {
    let mut uftrace = Command::new("uftrace");
    uftrace.args(["record", "--data"]).arg(job.recording().join("uftrace.data"));
    uftrace.arg("--").args(job.words);
    Ok(uftrace)
}

/// uftrace exits 1 for any failure, and notes in the recording what `wait` has told it.
fn uftrace_status(job: &Job<'_>) -> Option<i32> {
    let info = fs::read(job.recording().join("uftrace.data/info")).ok()?;
    let info = String::from_utf8_lossy(&info);
    let status: i32 = info.split_once("exit_status:")?.1.lines().next()?.parse().ok()?;
    let signal = status & 0x7f;
    Some(if signal == 0 { status >> 8 } else { -signal })
}

fn callgrind(job: &Job<'_>) -> io::Result<Command> {
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--tool=callgrind", "--quiet", "--vgdb=no", "--trace-children=yes"]);
    // A forked process would otherwise repeat all that its parent has counted so far.
    valgrind.arg("--dump-before=fork");
    valgrind.arg(joined("--callgrind-out-file=", &job.recording().join("callgrind.out.%p")));
    valgrind.arg("--").args(job.words);
    Ok(valgrind)
}
