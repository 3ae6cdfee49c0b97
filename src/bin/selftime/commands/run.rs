//! `run`: records a program, and prints what `top` would.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches, value_parser};

use super::{export, top};
use crate::error::Result;
use crate::record::{Program, RECORDERS};
use crate::{flags, inputs, interrupt, messages, output};

pub(super) fn arguments() -> Vec<Arg> {
    let command = Arg::new("command")
        .value_name("COMMAND")
        .help("The program and its arguments, best after --")
        .value_parser(value_parser!(OsString))
        .num_args(1..)
        .trailing_var_arg(true)
        .required(true);
    let keep = "Keep the recording, or write what `export` would for this extension";
    [vec![command, with(), flags::output(keep)], top::options()].concat()
}

pub(super) fn with() -> Arg {
    let help =
        "The profiler [default: cprofile for Python, node for Node, jfr for Java, else perf]";
    let names = PossibleValuesParser::new(RECORDERS.iter().map(|recorder| recorder.name));
    flags::option("with", "RECORDER", help).value_parser(names).ignore_case(true)
}

/// The command, with the recorder that [`with`] asks for or that suits it.
pub(super) fn program(given: &ArgMatches, words: Vec<OsString>) -> Result<Program> {
    Program::new(words, flags::one::<String>(given, "with").as_deref())
}

pub(super) fn run(given: &ArgMatches) -> Result<ExitCode> {
    let words: Vec<OsString> = flags::all(given, "command");
    let target: Option<PathBuf> = flags::one(given, "output");
    let kind = target.as_ref().and_then(|path| output::kind_of(path, export::KINDS).ok());
    let analyzer =
        kind.into_iter().fold(top::analyzer(given)?, |it, kind| export::gather(kind, it));
    if let Some(target) = &target {
        output::check_target(target, words.iter().map(Path::new))?;
        output::check_place(target)?;
    }
    let program = program(given, words)?;

    interrupt::catch()?;
    let recording = program.record()?;
    if recording.was_interrupted {
        messages::note("the program was interrupted; this is what was recorded until then");
    }
    // The recording is kept first, so that a mistake in a filter does not cost it.
    if let (Some(target), None) = (&target, kind) {
        keep(&recording.paths, target)?;
    }
    let profile = inputs::load(&program.reader(analyzer), &recording.paths)?;
    drop(recording);
    // The run cannot be repeated for free, so an export that fails does not cost the table.
    let exported = target.zip(kind).map(|(target, kind)| export::write(&profile, kind, &target));
    let printed = top::print(given, &profile);
    exported.transpose().and(printed)
}

/// One file becomes `target`. The files of several processes, or of uftrace, go into it.
fn keep(paths: &[PathBuf], target: &Path) -> Result<()> {
    let copy_all = || -> io::Result<()> {
        let files = match paths {
            [directory] => fs::read_dir(directory)?.flatten().map(|it| it.path()).collect(),
            _ => paths.to_vec(),
        };
        if target.is_file() {
            fs::remove_file(target)?;
        }
        fs::create_dir(target)?;
        for file in files {
            fs::copy(&file, target.join(file.file_name().unwrap_or_default()))?;
        }
        Ok(())
    };
    match paths {
        [file] if file.is_file() => {
            output::write_file(target, |out| io::copy(&mut File::open(file)?, out).map(drop))
        }
        _ => copy_all().map_err(|error| output::unwritable(&error).in_file(target)),
    }
}
