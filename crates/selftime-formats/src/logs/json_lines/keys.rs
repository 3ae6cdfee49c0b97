//! Picks values out of a line's object. A value in an inner object has a path such as `span.name`.

use crate::logs::csv::Separator;
use crate::logs::table::Layout;
use crate::scan::cache::Cache;
use crate::scan::json::{Flaw, Scanner};

/// Nobody maps a key that lies deeper.
pub(super) const DEEPEST: usize = 8;

/// Gets each path with its value, as a token.
type Visit<'a> = &'a mut dyn FnMut(&str, &[u8]);

/// False if `line` is no JSON object. `path` is a buffer that the caller keeps, to save allocations.
pub(super) fn pick(line: &[u8], path: &mut String, visit: Visit<'_>) -> bool {
    path.clear();
    let mut scanner = Scanner::of_whole(line);
    pick_members(line, &mut scanner, path, visit, 0).is_ok() && scanner.at == line.len()
}

fn pick_members(
    line: &[u8],
    scanner: &mut Scanner<'_>,
    path: &mut String,
    visit: Visit<'_>,
    depth: usize,
) -> Result<(), Flaw> {
    let length = path.len();
    scanner.object(|scanner, key| {
        path.truncate(length);
        path.push_str(&String::from_utf8_lossy(key));
        if scanner.peek()? != b'{' {
            return scanner.value().map(|value| visit(path, &line[value]));
        }
        path.push('.');
        if depth < DEEPEST {
            return pick_members(line, scanner, path, visit, depth + 1);
        }
        scanner.value().map(drop)
    })
}

/// The paths of all values, in the order in which they first come.
#[derive(Default)]
pub(super) struct Paths(pub Vec<String>);

impl Paths {
    /// `None` if `line` is no JSON object.
    pub fn of(line: &[u8]) -> Option<Self> {
        let mut paths = Self::default();
        pick(line, &mut String::new(), &mut |path, _| paths.insert(path)).then_some(paths)
    }

    pub fn add(&mut self, more: &Self) {
        more.0.iter().for_each(|path| self.insert(path));
    }

    fn insert(&mut self, path: &str) {
        const MOST: usize = 200;
        if self.0.len() < MOST && !self.0.iter().any(|known| known == path) {
            self.0.push(path.to_owned());
        }
    }
}

/// Columns without a name, for the keys that part stacks and that the first lines lack.
#[derive(Clone, Copy)]
pub(super) struct Spare {
    request: usize,
    thread: usize,
    process: usize,
    /// Also for the prefix of a pod.
    pub host: usize,
}

impl Spare {
    pub fn add_to(layout: &mut Layout) -> Self {
        let (host, process) = (layout.add_origin(), layout.add_origin());
        let (request, thread) = (layout.names.len(), layout.names.len() + 1);
        layout.names.extend([String::new(), String::new()]);
        layout.track.requests.push(request);
        match layout.track.thread {
            None => layout.track.thread = Some(thread),
            Some(_) => layout.track.others.push(thread),
        }
        Self { request, thread, process, host }
    }
}

/// Which paths go to which columns.
pub(super) struct Wanted<'a> {
    pub layout: &'a Layout,
    /// Columns that count though they have no role.
    pub others: Vec<usize>,
    pub spare: Option<Spare>,
    pub known: Cache<Option<usize>>,
}

impl Wanted<'_> {
    pub fn column(&mut self, path: &str) -> Option<usize> {
        let known = self.known.get(path.as_bytes());
        known.unwrap_or_else(|| {
            let column = self.work_out(path);
            self.known.insert(path.as_bytes(), column)
        })
    }

    fn work_out(&self, path: &str) -> Option<usize> {
        if let Some(column) = self.layout.names.iter().position(|it| it == path && !it.is_empty()) {
            return Some(column).filter(|it| self.layout.has_role(*it) || self.others.contains(it));
        }
        let spare = self.spare?;
        Some(match Separator::of_any_column(path)? {
            Separator::Request => spare.request,
            Separator::Thread => spare.thread,
            Separator::Process => spare.process,
            Separator::Host => spare.host,
        })
    }
}
