//! Users' text kept as text in CSV and Markdown.

use selftime_core::base::text::{escaping, is_active, printable};

/// Quoted where CSV needs that. An apostrophe keeps a spreadsheet from running a formula.
pub(crate) fn csv_field(text: &str) -> String {
    let text = escaping(text, |c| is_active(c) && !matches!(c, '\n' | '\t'));
    let is_formula = |cell: &str| cell.trim_start().starts_with(['=', '+', '-', '@']);
    let mut safe = String::new();
    // In many countries a spreadsheet splits a line at semicolons, and not at commas.
    for cell in text.split_inclusive(';') {
        if is_formula(cell) || (safe.is_empty() && cell.starts_with(['\t', '\n'])) {
            safe.push('\'');
        }
        safe.push_str(cell);
    }
    if safe.contains([',', '"', '\n']) {
        format!("\"{}\"", safe.replace('"', "\"\""))
    } else {
        safe
    }
}

/// As a [`code_span`] that stays in its cell of a table.
pub(crate) fn markdown(text: &str) -> String {
    // A table splits at `\\|` in some renderers and not in others, so that pair is kept apart.
    code_span(&printable(text).replace("\\|", "\\ |").replace('|', "\\|"))
}

/// In a code span of Markdown, nothing is markup, a link or a mention.
pub(crate) fn code_span(text: &str) -> String {
    let text = printable(text);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.ends_with('\\') { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(csv_field(" =1+1"), "' =1+1");
        assert_eq!(csv_field("f<a, \"b\">"), "\"f<a, \"\"b\"\">\"");
        assert_eq!(markdown("a|`b`"), "`` a\\|`b` ``");
    }
}
