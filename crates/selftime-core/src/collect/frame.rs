//! From a frame, as a profiler describes it, to the key of its function.

use std::collections::HashMap;

use crate::base::identity::{Identity, Place, UNKNOWN, split_line, split_parenthesis};
use crate::base::symbols::{is_address, tidy_frame, without_offset};

/// One level of a stack. What is not known is empty or 0; lines and columns count from 1.
#[derive(Clone, Copy, Default)]
pub struct Frame<'a> {
    pub name: &'a [u8],
    pub file: &'a [u8],
    /// Where the function begins.
    pub first_line: u32,
    pub column: u32,
    /// The executable or library.
    pub object: &'a [u8],
    /// The line that was running.
    pub line: u32,
    /// The file of that line, if it is not `file`.
    pub line_file: &'a [u8],
    /// An address for a name stays, since it is that of a whole function.
    pub is_entry_address: bool,
    /// The name is a row of a trace that we have exported, and stays as it is.
    pub is_label: bool,
    /// The keys and values that `--by arg:KEY` can ask for.
    pub arguments: &'a [(&'a str, &'a [u8])],
}

impl Frame<'_> {
    pub(super) fn function_key(&self) -> String {
        let [name, file, object] = [self.name, self.file, self.object].map(String::from_utf8_lossy);
        let (line, column, object) = (self.first_line, self.column, lasting_object(&object));
        let place = Place { file: &file, line, column, object };
        match &*name {
            label if self.is_label => label.to_owned(),
            // With no object to stand for it, the address is all that is known.
            address if is_address(address) && !place.is_known() => address.to_owned(),
            name if is_unnamed(name) && !self.is_entry_address => unknown_in(object).key(),
            name => Identity { name: &tidy_frame(name), place }.key(),
        }
    }

    /// The value for the key `line`; empty if there is none.
    pub(super) fn line_key(&self) -> String {
        let file = if self.line_file.is_empty() { self.file } else { self.line_file };
        line_key(&String::from_utf8_lossy(file), self.line)
    }
}

pub(super) fn line_key(file: &str, line: u32) -> String {
    let place = Place { file, line, ..Place::default() };
    if line == 0 { String::new() } else { Identity { name: "", place }.key() }
}

fn is_unnamed(name: &str) -> bool {
    matches!(name, "" | UNKNOWN | "??" | "???") || is_address(name)
}

fn unknown_in(object: &str) -> Identity<'_> {
    Identity { name: UNKNOWN, place: Place { object, ..Place::default() } }
}

/// The path of an object, less what differs between two runs of one program.
fn lasting_object(path: &str) -> &str {
    let path = path.strip_suffix(" (deleted)").unwrap_or(path);
    let file = path.rsplit('/').next().unwrap_or(path);
    let is_numbered = |prefix, suffix| {
        let number = file.strip_prefix(prefix).and_then(|it: &str| it.strip_suffix(suffix));
        number.is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'))
    };
    match path {
        UNKNOWN | "???" | "inlined" => "",
        // perf names the code that a process has compiled after that process's id.
        _ if is_numbered("perf-", ".map") || is_numbered("jitted-", ".so") => "[jit]",
        _ => path,
    }
}

/// Whether `path` is that of a shared library, or of code that the kernel supplies.
pub fn is_library(path: &str) -> bool {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    file.starts_with('[')
        || file.contains(".so.")
        || [".so", ".dylib", ".dll"].iter().any(|ending| file.ends_with(ending))
}

/// The keys of the function and of the running line, for a frame of folded stacks.
pub(crate) fn folded_keys(text: &str, has_running_lines: bool) -> (String, String) {
    if let Some((name, (file, line))) = split_place(text).filter(|_| has_running_lines) {
        return (format!("{} ({file})", tidy_frame(name)), line_key(file, line));
    }
    if text.ends_with(|last: char| last.is_ascii_digit())
        && let Some((name, place)) = text.rsplit_once(" - ")
        && let Some((file, line)) = split_line(place).filter(|it| it.0.ends_with(".rb"))
    {
        // rbspy.
        return (format!("{name} - {file}"), line_key(file, line));
    }
    let stem = without_offset(text);
    let is_in_library = stem != text && is_library(stem) && !stem.contains(['`', '!']);
    let key =
        if is_in_library { unknown_in(stem).usual_label().into() } else { tidy_frame(text).into() };
    (key, String::new())
}

fn split_place(text: &str) -> Option<(&str, (&str, u32))> {
    let (name, place) = split_parenthesis(text)?;
    Some((name, split_line(place)?))
}

/// Whether in folded stacks that begin with `head`, `work (a.py:3)` tells the line that was running,
/// as py-spy's do. In those made from a trace, it is the line on which the function begins.
///
/// py-spy shortens its paths unless it is told not to, and its functions show several lines.
pub fn folded_has_running_lines(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    let stacks = head.lines().filter_map(|line| Some(line.trim_end().rsplit_once(' ')?.0));
    let frames = stacks.flat_map(|stack| stack.split(';')).filter_map(split_place);
    let mut lines = HashMap::new();
    frames.filter(|(_, (file, _))| file.ends_with(".py")).any(|(name, (file, line))| {
        let is_whole_path = file.starts_with(['/', '\\']) || file.get(1..2) == Some(":");
        // One file can hold many a `<lambda>`, but only one `<module>`.
        let is_one_function = !name.ends_with('>') || name == "<module>";
        !is_whole_path || (is_one_function && *lines.entry((name, file)).or_insert(line) != line)
    })
}
