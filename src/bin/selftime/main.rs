//! The command: arguments in, a report and an exit code out.

mod arguments;
mod calls;
mod diff;
mod error;
mod inputs;
mod memory;
mod messages;
mod output;
mod progress;
mod reading;
mod report;
mod target;
mod values;
mod wrap;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use selftime::{Analyzer, ExportKind};

use self::arguments::{Cli, Command, Display, Top};
use self::error::Result;
use self::inputs::load;
use self::output::print;
use self::report::columns::Column;
use self::report::{Format, Style, callers, explain, list, threads, top, tree};

const GATE_FAILED: u8 = 1;
const ERROR: u8 = 2;

fn main() -> ExitCode {
    #[cfg(unix)]
    memory::exit_instead_of_aborting();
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
    match command {
        Command::Top(Top { inputs, columns, sort, length, display, reading }) => {
            let style = display.style();
            if length.is_some() && style.format != Format::List {
                messages::note("-n is the length of --format list; --limit shortens a table");
            }
            if style.format == Format::List {
                reading.refuse_only("a list by id")?;
            }
            let analyzer = Column::gather(columns.iter().chain([&sort]), reading.into_analyzer());
            let profile = load(&analyzer, &inputs)?;
            print(|out| match style.format {
                Format::List => list::write(out, &profile, length),
                _ => top::write(out, &profile, style, &columns, sort),
            })?;
        }
        Command::Tree { inputs, inverted, depth, min_percent, display, reading } => {
            let chooses_rows = reading.chooses_rows();
            let (style, profile) =
                (display.style(), load(&reading.into_analyzer().call_tree(true), &inputs)?);
            let shape = tree::Shape {
                is_inverted: inverted,
                depth: depth.map(Into::into),
                min_percent,
                chooses_rows,
            };
            print(|out| tree::write(out, &profile, style, shape))?;
        }
        Command::Callers { name, inputs, columns, display, reading } => {
            inputs::check_function_first("callers", &name, &inputs)?;
            let analyzer = Column::gather(&columns, reading.into_analyzer().call_tree(true));
            let profile = load(&analyzer, &inputs)?;
            print(|out| callers::write(out, &profile, display.style(), &name, &columns))?;
        }
        Command::Calls(arguments) => {
            let style = arguments.display.style();
            calls::run(arguments, style)?;
        }
        Command::Threads { inputs, display, reading } => {
            let analyzer = reading.into_analyzer().tracks(true);
            // Each row is either a CPU's or a GPU's.
            let profile = inputs::load_without_notes(&analyzer, &inputs, &["cpu-and-gpu"])?;
            print(|out| threads::write(out, &profile, display.style()))?;
        }
        Command::Explain { input, method, length, display, reading } => {
            let style = display.style();
            reading.refuse_only("an explanation")?;
            let steps = style
                .limit
                .map_or(explain::USUAL_EVENTS, |limit| if limit == 0 { usize::MAX } else { limit });
            // On one thread, tracks are numbered, and so explained, in the order of the file.
            let analyzer = reading.into_analyzer().jobs(1).steps(steps.min(explain::MOST_EVENTS));
            let profile = load(&analyzer, input.as_slice())?;
            print(|out| explain::write(out, &profile, style, method, length))?;
        }
        Command::Diff(arguments) => {
            let style = arguments.display.style();
            return Ok(if diff::run(arguments, style)? {
                ExitCode::SUCCESS
            } else {
                GATE_FAILED.into()
            });
        }
        Command::Export { inputs, output, columns, reading } => {
            reading.refuse_only("an export")?;
            export(Column::gather(&columns, reading.into_analyzer()), &inputs, &output)?;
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

fn export(analyzer: Analyzer, paths: &[PathBuf], target: &Path) -> Result<()> {
    /// A page replays a log of up to this many events.
    const PAGE_STEPS: usize = 200;
    let kind = output::kind_of(target, output::KINDS)?;
    let is_page = kind == Some(ExportKind::Html);
    let analyzer = if is_page { analyzer.steps(PAGE_STEPS).tracks(true) } else { analyzer };
    output::check_target(target, inputs::or_piped(paths)?)?;
    let profile = load(&analyzer.call_tree(true), paths)?;
    // Only now is it known which files of a directory are inputs: an earlier export is none.
    output::check_target(target, profile.files())?;
    output::write_file(target, |file| match kind {
        Some(kind) => profile.export(&output::export(kind), file),
        None => profile.save(file),
    })
}

impl Display {
    fn style(&self) -> Style {
        Style { format: self.format, limit: self.limit, width: output::width_of(std::io::stdout()) }
    }
}
