//! Finds the trace in a systrace page.

use memchr::memmem;

const DATA_TAG: &[u8] = b"class=\"trace-data\"";

/// Older pages have this line, and then the trace as a string whose lines end in `\n\`.
const STRING_OPENING: &[u8] = b"var linuxPerfData = \"\\";

/// Where a line stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// The input is no page.
    InText,
    BeforeData,
    InElement,
    InString,
    AfterData,
}

pub(super) fn is_page(head: &[u8]) -> bool {
    let start = head.trim_ascii_start();
    [&b"<!doctype html"[..], b"<html"]
        .iter()
        .any(|tag| start.get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag)))
}

pub(super) fn has_data(page: &[u8]) -> bool {
    [DATA_TAG, STRING_OPENING].iter().any(|sign| memmem::find(page, sign).is_some())
}

impl Place {
    pub fn at_start_of(head: &[u8]) -> Self {
        if is_page(head) { Self::BeforeData } else { Self::InText }
    }

    /// Moves past a line, and gives the part of it that belongs to the trace.
    pub fn pass<'a>(&mut self, mut line: &'a [u8]) -> Option<&'a [u8]> {
        match self {
            Self::InText => return Some(line),
            Self::InString => {
                let Some(text) = line.strip_suffix(b"\\") else {
                    let last = line.trim_ascii_end().strip_suffix(b"\";");
                    *self = if last.is_some() { Self::AfterData } else { Self::InString };
                    return last.map(without_escaped_break);
                };
                return Some(without_escaped_break(text));
            }
            // Every tag that matters has one of these.
            Self::InElement if memchr::memchr2(b'"', b'/', line).is_none() => return Some(line),
            _ => {}
        }
        if line.trim_ascii() == STRING_OPENING {
            *self = Self::InString;
            return None;
        }
        if let Some(tag) = memmem::find(line, DATA_TAG) {
            *self = Self::InElement;
            line = line[tag..].splitn(2, |&byte| byte == b'>').nth(1).unwrap_or_default();
        }
        if *self != Self::InElement {
            return None;
        }
        let Some(end) = memmem::find(line, b"</script>") else { return Some(line) };
        *self = Self::AfterData;
        Some(&line[..end])
    }
}

fn without_escaped_break(text: &[u8]) -> &[u8] {
    let text = text.strip_suffix(b"\\n").unwrap_or(text);
    text.strip_suffix(b"\\r").unwrap_or(text)
}
