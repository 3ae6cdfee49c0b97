//! How wide the terminal is, and text that fits it.

use std::io::{self, IsTerminal};
#[cfg(unix)]
use std::os::fd::AsFd as Stream;
#[cfg(windows)]
use std::os::windows::io::AsHandle as Stream;

/// `COLUMNS`, or else the width of the terminal that `stream` is.
pub(crate) fn width_of(stream: impl Stream) -> Option<usize> {
    let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    stated.or_else(|| terminal_size::terminal_size_of(stream).map(|(width, _)| width.0.into()))
}

/// Breaks a message that starts `indent` columns in between its words. A pipe or a file gets one
/// line, for programs to search.
pub(crate) fn wrapped(text: &str, indent: usize) -> String {
    let Some(width) = width_of(io::stderr()).filter(|_| io::stderr().is_terminal()) else {
        return text.to_owned();
    };
    // A path or a flag stays whole, so that it can be copied.
    let options = textwrap::Options::new(width.saturating_sub(indent))
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).join(&format!("\n{:indent$}", ""))
}
