//! Users' text kept as text in HTML and SVG.

use std::fmt::Write;

use selftime_core::base::text::printable;

/// For the text and the attributes of HTML and SVG.
pub(super) fn markup(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text).chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '"' | '\'' => _ = write!(escaped, "&#{};", u32::from(c)),
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_stay_text() {
        assert_eq!(super::markup("<a b='&'>"), "&lt;a b=&#39;&amp;&#39;&gt;");
    }
}
