//! Breaks messages between words, where a terminal would break them anywhere.

use std::io::{self, IsTerminal};

use unicode_width::UnicodeWidthStr;

/// The lines for a `text` that starts `indent` columns in. A pipe or a file gets one line, for
/// programs to search.
pub(super) fn lines(text: &str, indent: usize) -> Vec<&str> {
    let width = io::stderr().is_terminal().then(|| crate::output::width_of(io::stderr())).flatten();
    width.map_or_else(|| vec![text], |width| fill(text, width.saturating_sub(indent)))
}

/// A word that is wider than `width`, such as a long path, stays whole on a line of its own.
fn fill(mut text: &str, width: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    while text.width() > width {
        let mut spaces = text.match_indices(' ').map(|(at, _)| at);
        let Some(first) = spaces.next() else { break };
        let end = spaces.take_while(|&at| text[..at].width() <= width).last().unwrap_or(first);
        lines.push(&text[..end]);
        text = &text[end + 1..];
    }
    lines.push(text);
    lines
}
