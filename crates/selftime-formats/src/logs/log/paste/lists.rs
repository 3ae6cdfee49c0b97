//! Finds lists of entries in prose, and in the code of the usual languages.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::logs::log::parse_entry;
use crate::logs::log::tokens::line_breaks;

pub(super) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// What may stand between items: blanks, commas, comments and conversions such as `.to_string()`.
static BETWEEN: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\A(?:[\s,;，、@]|(?://|#)[^\r\n]*|\.[a-z_]+\(\))*"));

/// As in `String::from("0:start:0")`, or `logs.add("0:start:0")`.
static CALL: LazyLock<Regex> = LazyLock::new(|| regex(r#"\A[A-Za-z_.:]+\(["']"#));

const QUOTES: [(&str, &str); 6] =
    [("\"", "\""), ("'", "'"), ("“", "”"), ("‘", "’"), ("`", "`"), ("\\\"", "\\\"")];

pub(super) struct List {
    /// With its brackets.
    pub range: Range<usize>,
    /// At least one.
    pub items: Vec<Item>,
    is_closed: bool,
}

pub(super) struct Item {
    /// With its quotes.
    pub whole: Range<usize>,
    pub entry: Range<usize>,
}

impl List {
    /// The entries alone, each on its own line of the text, as the plain reader takes them.
    pub fn plain(&self, text: &str) -> String {
        let (mut log, mut at) = ("[".to_owned(), self.range.start);
        for (index, Item { entry, .. }) in self.items.iter().enumerate() {
            let breaks = line_breaks(&text.as_bytes()[at..entry.start]) as usize;
            let comma = if index > 0 { ", " } else { "" };
            log += &format!("{comma}{}\"{}\"", "\n".repeat(breaks), &text[entry.clone()]);
            at = entry.end;
        }
        log + if self.is_closed { "]\n" } else { "\n" }
    }
}

/// None at all in a text whose brackets each lead far and nowhere. That is no paste, and searching
/// it would take quadratic time.
pub(super) fn find(text: &str) -> Vec<List> {
    let mut spare_bytes = 16 * text.len() + (64 << 10);
    let mut lists: Vec<List> = Vec::new();
    for (at, _) in text.match_indices(['[', '{', '(']) {
        if lists.last().is_none_or(|list| list.range.end <= at) {
            match list_at(text, at) {
                Ok(list) => lists.push(list),
                Err(reached) if reached - at > spare_bytes => return Vec::new(),
                Err(reached) => spare_bytes -= reached - at,
            }
        }
    }
    lists
}

/// The list that the bracket at `start` opens, if it holds entries. Either of its first two items
/// must be sound; the others may be faulty, so that the reader reports them. Otherwise it gives
/// the place up to which it has looked.
fn list_at(text: &str, start: usize) -> Result<List, usize> {
    let after_filler = |at: usize| at + BETWEEN.find(&text[at..]).map_or(0, |it| it.end());
    let call_at = |at: usize| CALL.find(&text[at..]).map(|call| at + call.end() - 1);
    let (mut items, mut at, mut depth, mut calls) = (Vec::<Item>::new(), start + 1, 1, 1);
    let mut has_entry = false;
    while depth > 0 {
        at = after_filler(at);
        if at == text.len() {
            break;
        } else if text[at..].starts_with([']', '}', ')']) {
            (at, depth) = (at + 1, depth - 1);
            let (is_one_by_one, next) = (depth == 0 && items.len() == calls, after_filler(at));
            let is_same_call = |&inside: &usize| text[..=start].ends_with(&text[next..inside]);
            if let Some(inside) = call_at(next).filter(|it| is_one_by_one && is_same_call(it)) {
                (at, depth, calls) = (inside, 1, calls + 1);
            }
        } else if let Some(inside) = call_at(at).filter(|_| has_entry || !is_call(text, start)) {
            (at, depth) = (inside, depth + 1);
        } else {
            let item = item_at(text, at);
            let entry = &text[item.entry.clone()];
            let is_name = entry.contains(['[', '{', '(']) && item.whole == item.entry;
            has_entry |= !is_name && parse_entry(entry.as_bytes()).is_ok();
            if !has_entry && (is_name || !items.is_empty() || !entry.contains(':')) {
                return Err(item.whole.end);
            }
            at = item.whole.end;
            items.push(item);
        }
    }
    // In prose, one entry in parentheses is an illustration.
    let is_list = has_entry && (items.len() > 1 || !is_call(text, start));
    is_list.then_some(List { range: start..at, items, is_closed: depth == 0 }).ok_or(at)
}

fn is_call(text: &str, start: usize) -> bool {
    text[start..].starts_with('(')
}

fn item_at(text: &str, at: usize) -> Item {
    /// So that looking for a closing quote never takes long.
    const LONGEST: usize = 4096;
    let rest = &text[at..];
    let quoted = QUOTES.iter().find_map(|(open, close)| {
        let inside = rest.strip_prefix(open)?;
        let line =
            inside.char_indices().take(LONGEST).take_while(|it| !matches!(it.1, '\n' | '\r'));
        let length = line.map(|it| it.0).find(|&offset| inside[offset..].starts_with(close))?;
        let entry = at + open.len()..at + open.len() + length;
        Some(Item { whole: at..entry.end + close.len(), entry })
    });
    quoted.unwrap_or_else(|| {
        let ends_word = |c: char| c.is_whitespace() || ",;，、]})".contains(c);
        let word = rest.chars().take(LONGEST).take_while(|&c| !ends_word(c));
        let whole = at..at + word.map(char::len_utf8).sum::<usize>();
        Item { entry: whole.clone(), whole }
    })
}
