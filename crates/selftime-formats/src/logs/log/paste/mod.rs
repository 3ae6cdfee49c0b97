//! The classic problem as students paste it: amid prose or code, and several examples at once.

mod lists;
mod statements;

use self::lists::List;
use super::tokens::{self, Token, Tokens, line_breaks};
use selftime_core::base::error::Result;
use selftime_core::base::options::Options;
use selftime_core::input::Source;

/// A longer input is no paste.
const LONGEST: usize = 1 << 20;

/// One example of a paste.
pub(super) struct Pasted {
    /// Its entries as a plain list, on the lines on which they stood.
    pub log: String,
    pub first_line: u64,
    /// The problem's `n`.
    pub functions: Option<u64>,
    /// What the paste says the answer is.
    pub answers: Vec<Vec<u64>>,
}

/// The examples of a paste. There are none where the input is no more than one log.
pub(super) fn examples(source: &mut Source<'_>, options: &Options) -> Result<Vec<Pasted>> {
    if source.file().is_some_and(|file| file.length() > LONGEST as u64) {
        return Ok(Vec::new());
    }
    source.peek(LONGEST + 1)?;
    let bytes = source.buffered();
    if bytes.len() > LONGEST || source.was_cut() || is_bare_log(bytes) {
        return Ok(Vec::new());
    }
    let text = String::from_utf8_lossy(bytes);
    let lists = lists::find(&text);
    if lists.is_empty() {
        return Ok(Vec::new());
    }
    let starts = lists.iter().map(|list| list.range.start).chain([text.len()]);
    let ends = [0].into_iter().chain(lists.iter().map(|list| list.range.end));
    let around: Vec<_> = ends.zip(starts).map(|(from, to)| &text[from..to]).collect();
    let answers = statements::answers(&around);
    let reading = read_plainly(&text, &lists, options);
    let is_paste = match reading {
        Plainly::Whole => answers.iter().any(|stated| !stated.is_empty()),
        Plainly::FaultyEntry => false,
        Plainly::Lost => true,
    };
    if !is_paste || around.iter().any(|text| has_line_of_log(text)) {
        return Ok(Vec::new());
    }
    let (mut first_line, mut counted) = (1, 0);
    let facts = statements::functions(&around).into_iter().zip(answers);
    let examples = lists.iter().zip(facts).map(|(list, (functions, answers))| {
        first_line += line_breaks(&text.as_bytes()[counted..list.range.start]);
        counted = list.range.start;
        Pasted { log: list.plain(&text), first_line, functions, answers }
    });
    Ok(examples.collect())
}

/// A quick look that spares the usual logs the search: lines of entries, or one list and no more.
fn is_bare_log(text: &[u8]) -> bool {
    let text = text.trim_ascii();
    let first_line = &text[..memchr::memchr(b'\n', text).unwrap_or(text.len())];
    match memchr::memrchr3(b'[', b'{', b'(', text) {
        None => true,
        Some(0) if text.ends_with(b"]") => true,
        Some(_) => is_entry(first_line.trim_ascii()),
    }
}

/// What the plain reader makes of a text.
enum Plainly {
    /// One log.
    Whole,
    /// It stops at an item of a list, and its message is the right one.
    FaultyEntry,
    /// It trips over what surrounds the entries, or over a second example.
    Lost,
}

fn read_plainly(text: &str, lists: &[List], options: &Options) -> Plainly {
    let items: Vec<_> = lists.iter().flat_map(|list| &list.items).collect();
    let item_from = |at: usize| items.get(items.partition_point(|item| item.whole.end <= at));
    let opens_list = |at| lists.binary_search_by_key(&at, |it| it.items[0].entry.start).is_ok();
    let (mut tokens, mut counts, mut previous) = (Tokens::new(text.as_bytes()), 0, None);
    while let Some(token) = tokens.next() {
        match token {
            Ok(Token::Count(_)) => counts += 1,
            Ok(Token::Entry(entry)) => {
                let start = entry.range.start;
                let has_prose = item_from(start).is_some_and(|item| {
                    start < item.whole.start && item.whole.start < entry.range.end
                });
                let starts_again = previous.replace(entry.stamp).is_some_and(|previous| {
                    !entry.stamp.may_follow(previous, !options.exclusive_ends)
                });
                if has_prose || (starts_again && opens_list(start) && !options.clock.is_set()) {
                    return Plainly::Lost;
                }
            }
            Err(_) if item_from(tokens.at).is_some_and(|it| it.whole.start == tokens.at) => {
                return Plainly::FaultyEntry;
            }
            Err(_) => return Plainly::Lost,
        }
        if counts > 1 && lists.len() > 1 {
            return Plainly::Lost;
        }
    }
    Plainly::Whole
}

/// Such a line is no prose, and reading only the lists would drop it.
fn has_line_of_log(text: &str) -> bool {
    text.lines().any(|line| is_entry(line.trim().as_bytes()))
}

fn is_entry(line: &[u8]) -> bool {
    tokens::entries(line).next().is_some_and(|entry| entry.range == (0..line.len()))
}
