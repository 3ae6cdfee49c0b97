//! Tells the name of a view from an input of the same name.

use std::ffi::OsString;
use std::path::Path;

use clap::Parser;

use crate::arguments::{Cli, Command};
use crate::{inputs, messages};

/// Where a path of such a name exists, it is an input: `selftime calls` reads a file `calls`.
const LATER_VIEWS: [&str; 2] = ["calls", "threads"];

/// The command line, which names `top` where its first word is an input that looks like a view.
pub(super) fn command_line() -> Vec<OsString> {
    let given: Vec<_> = std::env::args_os().collect();
    let is_view = |word: &&str| LATER_VIEWS.contains(word) && Path::new(word).exists();
    let Some(view) = given.get(1).and_then(|word| word.to_str()).filter(is_view) else {
        return given;
    };
    let as_input = [&given[..1], &["top".into()], &given[1..]].concat();
    let exists = |path: &Path| path.exists() || inputs::is_standard_input(path);
    match Cli::try_parse_from(&as_input).map(|cli| cli.command) {
        Ok(Some(Command::Top(top)))
            if top.inputs.iter().all(|it| exists(it)) && given.iter().all(|it| it != "--") =>
        {
            if top.inputs.len() > 1 {
                messages::note(&format!(
                    "`{view}` exists here, so it is read as an input; for the view, put `--` \
                     before the inputs"
                ));
            }
            as_input
        }
        _ => given,
    }
}
