//! The names of functions, files and objects, and the symbols that they make together.

use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::base::limits::{self, NAMES};
use selftime_core::base::names::Names;
use selftime_core::collect::{Frame, SymbolTable};

use crate::Fault;
use crate::samples::Map;

/// A name in a [`Table`]. `None`: the file has given none.
pub(super) type Name = Option<SymbolId>;

/// The names of one kind. `(7) main` gives a name its number, and `(7)` alone stands for it later.
#[derive(Default)]
pub(super) struct Table {
    names: Names<SymbolId>,
    numbered: Map<u64, SymbolId>,
}

impl Table {
    pub fn resolve(&mut self, text: &[u8]) -> Result<SymbolId, Fault> {
        let text = text.trim_ascii();
        // `(below main)` is a name.
        let numbered = text.strip_prefix(b"(").and_then(|rest| {
            let end = rest.iter().position(|&byte| byte == b')')?;
            Some((super::parser::number(&rest[..end])?, rest[end + 1..].trim_ascii_start()))
        });
        let (number, name) = match numbered {
            Some((number, b"")) => {
                return self.numbered.get(&number).copied().ok_or(Fault::Unusable(()));
            }
            Some((number, name)) => (Some(number), name),
            None => (None, text),
        };
        let name = self.names.intern(String::from_utf8_lossy(name).as_bytes())?;
        if let Some(number) = number {
            NAMES.check(self.numbered.len())?;
            self.numbered.insert(number, name);
        }
        Ok(name)
    }

    /// Empty where the writer did not know it.
    fn text(&self, name: Name) -> &[u8] {
        name.map(|name| self.names.bytes(name)).filter(|&text| text != b"???").unwrap_or_default()
    }
}

/// A function as the file gives it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Function {
    pub name: Name,
    pub file: Name,
    pub object: Name,
}

/// Where a cost arises.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub function: SymbolId,
    /// The function with its running line, if rows go by that.
    pub row: SymbolId,
    /// An outer call of the function is open.
    pub is_nested: bool,
}

pub(super) struct Sites {
    pub functions: Table,
    pub files: Table,
    pub objects: Table,
    pub symbols: SymbolTable,
    /// Whether names may end in Valgrind's marks.
    pub has_marks: bool,
    known: Map<(Function, Name, u32), Site>,
}

impl Sites {
    pub fn new(symbols: SymbolTable) -> Self {
        let (functions, files, objects, known) = Default::default();
        Self { functions, files, objects, symbols, has_marks: false, known }
    }

    /// `line` lies in `line_file`, which for inlined code is not the function's file.
    pub fn find(&mut self, function: Function, line_file: Name, line: u32) -> Result<Site> {
        let (line_file, line) =
            if self.symbols.wants_lines() { (line_file, line) } else { (None, 0) };
        if let Some(&site) = self.known.get(&(function, line_file, line)) {
            return Ok(site);
        }
        let name = self.functions.text(function.name);
        let (name, is_nested) = if self.has_marks { without_marks(name) } else { (name, false) };
        let file = self.files.text(function.file);
        let object = if file.is_empty() { self.objects.text(function.object) } else { b"" };
        let frame =
            Frame { name, file, object, is_entry_address: !name.is_empty(), ..Frame::default() };
        let symbol = self.symbols.of_frame(&frame)?;
        let row = match line {
            0 => symbol,
            _ => self.symbols.of_frame(&Frame {
                line,
                line_file: self.files.text(line_file),
                ..frame
            })?,
        };
        NAMES.check(self.known.len())?;
        self.known.try_reserve(1).map_err(|_| limits::out_of_memory())?;
        let site = Site { function: symbol, row, is_nested };
        Ok(*self.known.entry((function, line_file, line)).or_insert(site))
    }
}

/// Valgrind writes `f'2` for the calls of `f` within another, and under `--separate-callers` adds
/// `'caller`. Gives the name alone, and whether the call is nested.
fn without_marks(name: &[u8]) -> (&[u8], bool) {
    // Rust has `<'a>` and `&'a` within a name, and Haskell has primes at its end.
    let is_mark = |&at: &usize| {
        let (before, after) = (name[..at].last(), name.get(at + 1));
        after.is_some_and(u8::is_ascii_digit)
            || (before.is_some_and(|it| !b"<&,( '".contains(it))
                && after.is_some_and(|it| !b">,)'".contains(it)))
    };
    let Some(at) = memchr::memchr_iter(b'\'', name).find(is_mark) else { return (name, false) };
    let depth = name[at + 1..].split(|&byte| byte == b'\'').next().unwrap_or_default();
    (&name[..at], depth.iter().all(u8::is_ascii_digit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn valgrind_s_marks_are_no_part_of_a_name() {
        let cases = [
            ("fib'2", "fib", true),
            ("fib'work'main", "fib", false),
            ("fib'2'work", "fib", true),
            ("fib'0x00001160", "fib", false),
            ("Parser<'_>::next'2", "Parser<'_>::next", true),
            ("<&'a str as Trait<'a, 'b>>::f", "<&'a str as Trait<'a, 'b>>::f", false),
            ("foldl'", "foldl'", false),
        ];
        for (written, name, is_nested) in cases {
            assert_eq!(
                without_marks(written.as_bytes()),
                (name.as_bytes(), is_nested),
                "{written}"
            );
        }
    }
}
