//! The command: arguments in, a report and an exit code out.

mod arguments;
mod diff;
mod messages;
mod output;
mod progress;
mod values;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::arguments::{Cli, Command, Display, Reading, Top};
use self::output::print;
use crate::analyze::{Inputs, analyze_inputs};
use crate::base::error::{Error, Result, quoted};
use crate::base::options::{Extras, Options};
use crate::profile::Profile;
use crate::report::columns::Column;
use crate::report::export::{Kind, Subject};
use crate::report::{Format, Style, callers, explain, list, top, tree};

const GATE_FAILED: u8 = 1;
const ERROR: u8 = 2;

/// Runs the command with the arguments of the process.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    match run(cli.command.unwrap_or(Command::Top(cli.top))) {
        Ok(code) => code,
        Err(error) => {
            messages::error(&error);
            ExitCode::from(ERROR)
        }
    }
}

fn run(command: Command) -> Result<ExitCode> {
    const TABLES: &[Format] = &[Format::Table, Format::Json, Format::Csv, Format::Markdown];
    let with_tree = Extras { tree: true, ..Extras::default() };
    match command {
        Command::Top(Top { inputs, columns, sort, length, display, reading }) => {
            let style = display.style();
            if length.is_some() && style.format != Format::List {
                messages::note("-n is the length of --format list; --limit shortens a table");
            }
            let extras = Column::extras(columns.iter().chain([&sort]));
            let profile = load(&inputs, reading, extras)?;
            print(|out| match style.format {
                Format::List => list::write(out, &profile, length),
                _ => top::write(out, &profile, style, &columns, sort),
            })?;
        }
        Command::Tree { inputs, inverted, depth, min_percent, display, reading } => {
            let (style, profile) =
                (display.style_among(TABLES)?, load(&inputs, reading, with_tree)?);
            let shape =
                tree::Shape { is_inverted: inverted, depth: depth.map(Into::into), min_percent };
            print(|out| tree::write(out, &profile, style, shape))?;
        }
        Command::Callers { name, inputs, display, reading } => {
            if Path::new(&name).is_file()
                && inputs.iter().any(|it| !it.exists() && it != Path::new("-"))
            {
                return Err(Error::usage(format!("{} is a file, not a function", quoted(&name)))
                    .with_fix("put the function first: selftime callers NAME INPUT"));
            }
            let (style, profile) =
                (display.style_among(TABLES)?, load(&inputs, reading, with_tree)?);
            print(|out| callers::write(out, &profile, style, &name))?;
        }
        Command::Explain { input, length, display, mut reading } => {
            let style = display.style_among(&[Format::Table, Format::Json])?;
            let steps = style
                .limit
                .map_or(explain::USUAL_EVENTS, |limit| if limit == 0 { usize::MAX } else { limit });
            // On one thread, tracks are numbered, and so explained, in the order of the file.
            reading.jobs = Some(std::num::NonZero::<usize>::MIN);
            let profile = load(
                input.as_slice(),
                reading,
                Extras { steps: steps.min(explain::MOST_EVENTS), ..Extras::default() },
            )?;
            print(|out| explain::write(out, &profile, style, length))?;
        }
        Command::Diff(arguments) => {
            let style = arguments.display.style_among(TABLES)?;
            return Ok(if diff::run(arguments, style)? {
                ExitCode::SUCCESS
            } else {
                GATE_FAILED.into()
            });
        }
        Command::Export { inputs, output, columns, reading } => {
            let kind = Kind::of(&output, false)?;
            let options = reading.into_options(Extras {
                tree: true,
                steps: kind.steps,
                ..Column::extras(&columns)
            })?;
            let inputs = find(&inputs)?;
            output::check_target(&output, &inputs, &options)?;
            let profile = analyze(&inputs, &options)?;
            messages::unmatched_filters(&profile);
            output::export(
                &output,
                kind,
                Subject { title: &inputs.names.join(", "), profile: &profile, base: None },
            )?;
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "selftime", &mut script);
            print(|out| Ok(out.write_all(&script)?))?;
        }
        Command::Man => print(|out| Ok(arguments::write_manual(out)?))?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Without a path, piped standard input.
fn find(paths: &[PathBuf]) -> Result<Inputs> {
    match paths {
        [] if io::stdin().is_terminal() => Err(Error::usage("no input").with_fix(
            "name a trace or a directory, or pipe one in; `selftime --help` has examples",
        )),
        [] => Inputs::find(&["-"]),
        _ => Inputs::find(paths).map_err(|error| match error.file().and_then(view_like) {
            Some(view) => error.with_fix(format!("for the view, start with `selftime {view}`")),
            None => error,
        }),
    }
}

/// The subcommand that a misplaced or misspelt `word` may have meant.
fn view_like(word: &str) -> Option<String> {
    let command = Cli::command();
    let mut names = command.get_subcommands().map(clap::Command::get_name);
    names.find(|name| strsim::damerau_levenshtein(name, word) <= 1).map(str::to_owned)
}

fn analyze(inputs: &Inputs, options: &Options) -> Result<Profile> {
    let profile = progress::shown(&options.resources.progress, || analyze_inputs(inputs, options))?;
    progress::report_stages(&options.resources.progress);
    messages::remarks(&profile);
    Ok(profile)
}

fn load(paths: &[PathBuf], reading: Reading, extras: Extras) -> Result<Profile> {
    let options = reading.into_options(extras)?;
    let profile = analyze(&find(paths)?, &options)?;
    messages::unmatched_filters(&profile);
    Ok(profile)
}

impl Display {
    fn style(&self) -> Style {
        Style { format: self.format, limit: self.limit, width: output::width() }
    }

    fn style_among(&self, formats: &[Format]) -> Result<Style> {
        if formats.contains(&self.format) {
            return Ok(self.style());
        }
        let names: Vec<_> =
            formats.iter().map(|format| format!("{format:?}").to_lowercase()).collect();
        Err(Error::usage("this view has no such format")
            .with_fix(format!("give --format one of {}", names.join(", "))))
    }
}
