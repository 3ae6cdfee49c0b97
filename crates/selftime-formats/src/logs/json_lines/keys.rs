//! Picks values out of a line's object. A value in an inner object has a path such as `span.name`.

use crate::scan::json::{Flaw, Scanner};

/// Nobody maps a key that lies deeper.
pub(super) const DEEPEST: usize = 8;

pub(super) trait Picker {
    /// Whether any wanted path goes on from this one, which ends in a point.
    fn enters(&self, path: &str) -> bool;

    /// Gets each value that is not entered, as a token.
    fn take(&mut self, path: &str, value: &[u8]);
}

/// False if `line` is no JSON object. `path` is a buffer that the caller keeps, to save allocations.
pub(super) fn pick(line: &[u8], path: &mut String, picker: &mut dyn Picker) -> bool {
    path.clear();
    let mut scanner = Scanner::of_whole(line);
    pick_members(line, &mut scanner, path, picker, 0).is_ok() && scanner.at == line.len()
}

fn pick_members(
    line: &[u8],
    scanner: &mut Scanner<'_>,
    path: &mut String,
    picker: &mut dyn Picker,
    depth: usize,
) -> Result<(), Flaw> {
    let length = path.len();
    scanner.object(|scanner, key| {
        path.truncate(length);
        path.push_str(&String::from_utf8_lossy(key));
        if scanner.peek()? != b'{' {
            return scanner.value().map(|value| picker.take(path, &line[value]));
        }
        path.push('.');
        if depth < DEEPEST && picker.enters(path) {
            return pick_members(line, scanner, path, picker, depth + 1);
        }
        scanner.value().map(drop)
    })
}

/// The paths of all values, in the order in which they first come.
#[derive(Default)]
pub(super) struct Paths(pub Vec<String>);

impl Paths {
    pub fn add(&mut self, more: &Self) {
        more.0.iter().for_each(|path| self.take(path, b""));
    }
}

impl Picker for Paths {
    fn enters(&self, _: &str) -> bool {
        true
    }

    fn take(&mut self, path: &str, _: &[u8]) {
        const MOST: usize = 200;
        if self.0.len() < MOST && !self.0.iter().any(|known| known == path) {
            self.0.push(path.to_owned());
        }
    }
}
