//! The command: arguments in, a report and an exit code out.
//!
//! [`cli`] knows every subcommand. Each of [`commands`] declares its flags, loads its [`inputs`] and
//! has [`report`] write the result. No module uses one that uses it.

mod cli;
mod commands;
mod error;
mod flags;
mod inputs;
mod interrupt;
mod likeness;
mod messages;
mod old_verdict;
mod output;
mod progress;
mod record;
mod report;
mod terminal;

use std::process::ExitCode;

const ERROR: u8 = 2;

fn main() -> ExitCode {
    #[cfg(unix)]
    exit_instead_of_aborting();
    cli::run().unwrap_or_else(|error| {
        messages::error(&error);
        old_verdict::withdraw(&error);
        ERROR.into()
    })
}

/// Where an allocation fails, Rust says so and aborts. This turns every abort into our exit code.
#[cfg(unix)]
fn exit_instead_of_aborting() {
    use signal_hook::{consts::SIGABRT, flag};

    let always = std::sync::Arc::new(true.into());
    let _ = flag::register_conditional_shutdown(SIGABRT, ERROR.into(), always);
}
