//! The whole command line: its help, its completions and its manual page.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Arg, Command, value_parser};
use clap_complete::Shell;

use crate::commands::{DEFAULT, SUBCOMMANDS};
use crate::error::{Error, Result};
use crate::old_verdict;
use crate::output::print;

const ABOUT: &str = "How long did each function run itself, without what it called?";

const EXAMPLES: &str = "\
Examples:
  selftime trace.json.gz                     which functions took the time
  selftime run -- python app.py              record a program first
  selftime calls.log --format list           the classic answer, such as [3, 4]
  selftime build/ --by name,arg:detail       the costliest header or template
  selftime export trace.json -o report.html  a page with a flame graph
  selftime bench ./old ./new --fail-over 5%  a gate for CI";

const EXIT_CODES: &str = "Exit codes: 0 answered, 1 a gate failed, 2 error.";

fn command() -> Command {
    let subcommands = SUBCOMMANDS.iter().map(|subcommand| {
        Command::new(subcommand.name).about(subcommand.about).args((subcommand.arguments)())
    });
    let shell = Arg::new("shell").value_name("SHELL").value_parser(value_parser!(Shell));
    let completions = Command::new("completions").about("Print a completion script for a shell");
    Command::new("selftime")
        .version(env!("CARGO_PKG_VERSION"))
        .about(ABOUT)
        .before_help(EXAMPLES)
        .after_help("--help lists every option.")
        .after_long_help(EXIT_CODES)
        .args_conflicts_with_subcommands(true)
        .max_term_width(100)
        .args((DEFAULT.arguments)())
        .subcommands(subcommands.map(|it| it.after_help("--help lists every option.")))
        .mut_subcommands(|it| it.after_long_help(EXIT_CODES))
        .subcommand(completions.arg(shell.required(true).help("The shell")))
        .subcommand(Command::new("man").about("Print the manual page"))
}

pub(crate) fn run() -> Result<ExitCode> {
    let matches = command().try_get_matches().unwrap_or_else(|error| {
        if error.use_stderr() {
            old_verdict::withdraw(&Error::new(
                error.to_string().lines().next().unwrap_or_default(),
            ));
        }
        error.exit()
    });
    let (name, given) = matches.subcommand().unwrap_or((DEFAULT.name, &matches));
    if let Some(subcommand) = SUBCOMMANDS.iter().find(|it| it.name == name) {
        return (subcommand.run)(given).map_err(suggest_subcommand);
    }
    let mut text = Vec::new();
    match given.try_get_one::<Shell>("shell") {
        Ok(Some(&shell)) => clap_complete::generate(shell, &mut command(), "selftime", &mut text),
        _ => write_manual(&mut text).map_err(|error| Error::new(error.to_string()))?,
    }
    print(|out| Ok(out.write_all(&text)?))?;
    Ok(ExitCode::SUCCESS)
}

/// An input that does not exist may be a misplaced or misspelt subcommand.
fn suggest_subcommand(error: Error) -> Error {
    let Some(word) = &error.missing_file else { return error };
    let mut names = SUBCOMMANDS.iter().map(|it| it.name);
    match names.find(|name| strsim::damerau_levenshtein(name, word) <= 1) {
        Some(name) => error.with_fix(format!("for the subcommand, start with `selftime {name}`")),
        None => error,
    }
}

/// One page for the command and its subcommands, each with the flags that are its own.
fn write_manual(out: &mut dyn Write) -> io::Result<()> {
    // A flag that `-h` leaves out would have no text here.
    let show_all = |command: Command| command.mut_args(|argument| argument.hide_short_help(false));
    let mut command = show_all(command()).mut_subcommands(show_all).disable_help_subcommand(true);
    command.build();
    let extra = format!("{EXAMPLES}\n\n{EXIT_CODES}");
    let page = clap_mangen::Man::new(command.clone().after_long_help(extra));
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for subcommand in command.get_subcommands() {
        let own = subcommand.clone().mut_args(|argument| {
            let is_shared = argument.get_help_heading().is_some() || argument.get_id() == "help";
            argument.hide(is_shared)
        });
        let mut section = Vec::new();
        clap_mangen::Man::new(own).render_options_section(&mut section)?;
        let about = subcommand.get_about().map(ToString::to_string).unwrap_or_default();
        writeln!(out, ".SH \"selftime {}\"\n{about}", subcommand.get_name())?;
        String::from_utf8_lossy(&section)
            .lines()
            .filter(|line| !line.starts_with(".SH"))
            .try_for_each(|line| writeln!(out, "{line}"))?;
    }
    page.render_extra_section(out)?;
    page.render_version_section(out)
}
