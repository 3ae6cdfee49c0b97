//! perf's own recording. `perf script` prints it for the reader of that text, since perf knows the
//! symbols of the kernel, of JIT compilers and of DWARF.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;

use super::perf;
use crate::{Context, Head, Likeness};
use selftime_core::base::error::{Error, ErrorKind, Result};
use selftime_core::base::filters::Key;
use selftime_core::collect::Collector;
use selftime_core::input::{self, Source};
use selftime_core::order::Spill;

/// In the byte order of either kind of machine.
const MAGICS: [&[u8]; 2] = [b"PERFILE2", b"2ELIFREP"];

/// By default perf leaves out the nanoseconds and what the kernel has dropped.
const SCRIPT: [&str; 3] = ["script", "--ns", "--show-lost-events"];

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    // A function in a log may be called anything, but then no zero follows.
    let is_binary = head.bytes.iter().take(16).any(|&byte| byte == 0);
    Likeness::of(is_binary && MAGICS.iter().any(|magic| head.bytes.starts_with(magic)), false)
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let (path, input) = match context.path.filter(|_| source.file().is_some()) {
        Some(path) => (path, Stdio::null()),
        None => (Path::new("/dev/stdin"), seekable(source)?),
    };
    let mut script = Command::new("perf");
    // Lines are slow to look up.
    let wants_lines = context.options.filters.by.contains(&Key::Line);
    let fields = if wants_lines { "--fields=+pid,+srcline" } else { "--fields=+pid" };
    script.args(SCRIPT).arg(fields).arg("--input").arg(path);
    script.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = script.spawn().map_err(cannot_start)?;
    let (text, messages) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");

    let (samples, complaint) = thread::scope(|scope| {
        let complaint = thread::Builder::new().spawn_scoped(scope, || first_lines(messages));
        // The pipe closes with this source, which ends perf if the reader has stopped early.
        let text = input::open_stream(text, &context.options.resources.progress);
        let samples = text.and_then(|mut text| perf::read(&mut text, context));
        (samples, complaint.ok().and_then(|it| it.join().ok()).unwrap_or_default())
    });
    let status = child.wait().map_err(|error| Error::io("wait for `perf script`", error))?;
    // Where the reader has closed the pipe, a signal ends perf, and the reader's error is the cause.
    if status.success() || (samples.is_err() && status.code().is_none()) {
        return samples;
    }
    let complaint = if complaint.is_empty() { status.to_string() } else { complaint };
    Err(Error::malformed(format!("`perf script` cannot read it: {complaint}"))
        .with_fix("if it is cut off, or perf was killed while it wrote it, record it again"))
}

/// perf seeks in its input, so what is piped or compressed goes to a temporary file first.
fn seekable(source: &mut Source<'_>) -> Result<Stdio> {
    let mut copy = Spill::default();
    while let bytes @ [_, ..] = source.peek(1)? {
        let length = bytes.len();
        copy.append(bytes)?;
        source.consume(length);
    }
    Ok(copy.into_file()?.into())
}

fn cannot_start(error: io::Error) -> Error {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "perf is not installed".to_owned(),
        _ => format!("perf does not start: {error}"),
    };
    Error::new(ErrorKind::Usage, format!("`perf script` must read this recording, but {cause}"))
        .with_fix("install linux-perf, or run `perf script -F +pid` where it was recorded")
}

/// The rest is read too, since perf would wait for room in the pipe.
fn first_lines(messages: impl Read) -> String {
    const KEPT: u64 = 300;
    let mut messages = BufReader::new(messages);
    let lines = (&mut messages).take(KEPT).lines().map_while(io::Result::ok);
    let first = lines.collect::<Vec<_>>().join(" ");
    let _ = io::copy(&mut messages, &mut io::sink());
    first.trim().to_owned()
}
