//! Runs a program under a profiler, for `run` and `bench`.

mod process;
mod recorders;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use selftime::Analyzer;
use selftime_core::base::sorting::IndirectSort;
use selftime_core::base::text::quoted;
use tempfile::TempDir;

use self::process::Ended;
use self::recorders::{Job, default_for};
pub(crate) use self::recorders::{RECORDERS, Recorder};
use crate::error::{Error, Result};
use crate::interrupt;

/// How many of its last lines the error shows, where a program whose output is hidden fails.
const LINES_SHOWN: usize = 10;

/// A command line that can be run, with the profiler that is to record it.
pub(crate) struct Program {
    words: Vec<OsString>,
    script: Option<PathBuf>,
    pub recorder: &'static Recorder,
}

/// Its files are removed when it is dropped.
pub(crate) struct Recording {
    /// Files, or uftrace's directory. There is at least one.
    pub paths: Vec<PathBuf>,
    pub was_interrupted: bool,
    _scratch: TempDir,
}

impl Program {
    /// `with` names a recorder. Without it, the recorder follows from the program.
    pub fn new(words: Vec<OsString>, with: Option<&str>) -> Result<Self> {
        let name = words.first().ok_or_else(|| Error::new("the command is empty"))?;
        let path = process::find(name).ok_or_else(|| {
            Error::new(format!("{} is no program that can be run", quoted(name.as_encoded_bytes())))
                .with_fix("check its path, as in ./app, or give a script's interpreter too; no shell is used")
        })?;
        let interpreter = interpreter_of(&path);
        // A version manager's `python` is a script for the shell, so the program's name comes first.
        let own = default_for(name);
        let default = own.or_else(|| default_for(interpreter.as_ref()?.as_ref()));
        let chosen =
            RECORDERS.iter().find(|it| with.is_some_and(|name| name.eq_ignore_ascii_case(it.name)));
        let recorder = chosen.or(default).unwrap_or(&RECORDERS[0]);
        if let Some((tool, install)) = recorder.tool
            && process::find(tool.as_ref()).is_none()
        {
            return Err(Error::new(format!("recording needs `{tool}`, which is not installed"))
                .with_fix(format!("{install}, or choose another recorder with --with")));
        }
        let script = (own.is_none() && interpreter.is_some()).then_some(path);
        Ok(Self { words, script, recorder })
    }

    /// The analyzer for its recordings.
    pub fn reader(&self, analyzer: Analyzer) -> Analyzer {
        self.recorder.own_frames.into_iter().fold(analyzer, Analyzer::hide)
    }

    /// Records it for a user who watches: it has our standard input, and writes to standard error.
    pub fn record(&self) -> Result<Recording> {
        self.record_job(false)
    }

    /// Records one of many runs. It has no input, and its output is shown only if it fails.
    pub fn record_quietly(&self) -> Result<Recording> {
        self.record_job(true)
    }

    /// Runs it quietly and unrecorded, to fill caches. False if it is interrupted.
    pub fn warm_up(&self) -> Result<bool> {
        let scratch = scratch()?;
        let job = self.job(&scratch, true);
        let ended = self.execute(job.unrecorded(), &job)?;
        match code_of(ended.status) {
            code if code == 0 || ended.was_interrupted => Ok(!ended.was_interrupted),
            code => Err(self.failure(code, &job)),
        }
    }

    fn job<'a>(&'a self, scratch: &'a TempDir, is_repeated: bool) -> Job<'a> {
        let (words, script) = (&self.words, self.script.as_deref());
        Job { words, script, scratch: scratch.path(), is_repeated }
    }

    fn record_job(&self, is_repeated: bool) -> Result<Recording> {
        let scratch = scratch()?;
        let job = self.job(&scratch, is_repeated);
        fs::create_dir(job.recording()).map_err(no_scratch)?;
        let command = (self.recorder.command)(&job).map_err(|error| {
            Error::new(format!("cannot set {} up: {error}", self.recorder.name))
        })?;
        let Ended { status, was_interrupted } = self.execute(command, &job)?;

        let entries = fs::read_dir(job.recording()).map_err(no_scratch)?.flatten();
        let is_written =
            |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_dir() || it.len() > 0);
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(is_written).collect();
        paths.indirect_sort();
        let noted = self.recorder.status.and_then(|status| status(&job));
        let code = noted.unwrap_or(code_of(status));
        // A tool that has written nothing has failed itself, unless the program's status is known.
        let is_of_program = noted.is_some() || self.recorder.tool.is_none() || !paths.is_empty();
        if code != 0 && is_of_program && !was_interrupted {
            return Err(self.failure(code, &job));
        }
        if paths.is_empty() && !(was_interrupted && is_repeated) {
            let cause = format!("{} has recorded nothing of {}", self.recorder.name, self.shown());
            return Err(Error::new(cause).with_fix(self.recorder.advice.to_owned() + &output(&job)));
        }
        Ok(Recording { paths, was_interrupted, _scratch: scratch })
    }

    fn execute(&self, mut command: Command, job: &Job<'_>) -> Result<Ended> {
        if job.is_repeated {
            let log = File::create(job.scratch.join("output")).map_err(no_scratch)?;
            command.stdin(Stdio::null()).stdout(log.try_clone().map_err(no_scratch)?).stderr(log);
        } else {
            command.stdout(io::stderr());
        }
        let shares_terminal = !job.is_repeated && io::stdin().is_terminal();
        // For a recorder that cannot see the signal.
        let leave_mark = || drop(File::create(job.scratch.join("interrupted")));
        let ended = process::run(&mut command, shares_terminal, &leave_mark)
            .map_err(|error| cannot_run(command.get_program(), &error))?;
        if interrupt::is_terminated() { Err(Error::new("terminated")) } else { Ok(ended) }
    }

    fn failure(&self, code: i32, job: &Job<'_>) -> Error {
        let cause = match code {
            ..0 => format!("{} was killed by signal {}", self.shown(), -code),
            _ => format!("{} failed with exit status {code}", self.shown()),
        };
        Error::new(cause).with_fix(format!("make it succeed without selftime first{}", output(job)))
    }

    fn shown(&self) -> String {
        quoted(self.words.join(" ".as_ref()).as_encoded_bytes())
    }
}

fn cannot_run(program: &OsStr, error: &io::Error) -> Error {
    Error::new(format!("cannot run {}: {error}", quoted(program.as_encoded_bytes())))
}

/// The exit code, or minus the signal.
fn code_of(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return -signal;
    }
    status.code().unwrap_or(1)
}

/// The program that the `#!` line of a script names, directly or through `env`.
fn interpreter_of(script: &Path) -> Option<String> {
    let mut head = Vec::new();
    File::open(script).ok()?.take(256).read_to_end(&mut head).ok()?;
    let head = String::from_utf8_lossy(head.strip_prefix(b"#!")?);
    let mut words = head.lines().next()?.split_whitespace();
    words.find(|word| !word.ends_with("/env") && !word.starts_with('-')).map(str::to_owned)
}

fn scratch() -> Result<TempDir> {
    TempDir::with_prefix("selftime-").map_err(no_scratch)
}

fn no_scratch(error: io::Error) -> Error {
    Error::new(format!("cannot use a temporary directory: {error}"))
        .with_fix("set TMPDIR to one that is writable and has room")
}

/// The end of what a quiet run has written, as further lines of a fix.
fn output(job: &Job<'_>) -> String {
    let written = fs::read(job.scratch.join("output")).unwrap_or_default();
    let written = String::from_utf8_lossy(&written);
    let lines: Vec<_> = written.lines().collect();
    match &lines[lines.len().saturating_sub(LINES_SHOWN)..] {
        [] => String::new(),
        last => format!("\nits output ends with:\n{}", last.join("\n")),
    }
}
