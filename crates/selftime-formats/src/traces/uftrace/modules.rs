//! From an address to its symbol. A map or a symbol file is read when an address first needs it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use super::Directory;
use super::symbol_files::SUFFIX;
use super::tasks::{Layout, Session, Tasks};
use crate::symbols;
use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::Problems;
use selftime_core::base::sorting::IndirectSort;
use selftime_core::base::symbols::{AddressTable, Symbolizer, demangle_briefly};
use selftime_core::base::threads::lock;
use selftime_core::collect::{Hint, SymbolTable};

const ADDRESSES_UNNAMED: NoteKind = NoteKind {
    name: "addresses-unnamed",
    words: |_| {
        let cause = "the recording has no symbol for some addresses; if the program was stripped, ";
        message![cause, "give it as it was before with ", Setting::Symbols]
    },
};

/// The module that names a Python script's functions. It is in no map: their addresses are their
/// numbers, from 1.
const PYTHON: &str = "python.fake";

/// A program or library in memory.
struct Mapping {
    addresses: Range<u64>,
    path: String,
    build_id: String,
}

pub(super) struct Modules<'a> {
    directory: &'a Directory<'a>,
    pub tasks: &'a Tasks,
    symbolizer: &'a Symbolizer,
    pub symbols: SymbolTable,
    /// The symbol files that are cut off.
    cut_files: BTreeSet<String>,
    loaded: Mutex<Loaded>,
    /// Where any session had any module: sorted, and apart.
    code: OnceLock<Vec<Range<u64>>>,
}

#[derive(Default)]
struct Loaded {
    /// By session id.
    maps: HashMap<String, Arc<[Mapping]>>,
    /// By path and build id.
    tables: HashMap<[String; 2], AddressTable>,
    /// By mangled name, so that each is demangled once.
    symbols: HashMap<Vec<u8>, SymbolId>,
}

impl<'a> Modules<'a> {
    pub fn new(
        directory: &'a Directory<'a>,
        tasks: &'a Tasks,
        symbolizer: &'a Symbolizer,
        symbols: SymbolTable,
        cut_files: BTreeSet<String>,
    ) -> Self {
        let (loaded, code) = Default::default();
        Self { directory, tasks, symbolizer, symbols, cut_files, loaded, code }
    }

    pub fn symbol(&self, layout: Layout, address: u64) -> Result<SymbolId> {
        let loaded = &mut *lock(&self.loaded);
        let Some(name) = self.mangled_name(loaded, layout, address)? else {
            return self.symbols.named(format!("{address:#x}").as_bytes());
        };
        if let Some(&symbol) = loaded.symbols.get(&name) {
            return Ok(symbol);
        }
        let symbol = self.symbols.named(demangle_briefly(&name).as_bytes())?;
        loaded.symbols.insert(name, symbol);
        Ok(symbol)
    }

    fn mangled_name(
        &self,
        loaded: &mut Loaded,
        layout: Layout,
        address: u64,
    ) -> Result<Option<Vec<u8>>> {
        let Some(session) = layout.session.map(|it| &self.tasks.sessions[it]) else {
            return Ok(None);
        };
        let map = self.map(loaded, session)?;
        if let Some(mapping) = map.iter().find(|mapping| mapping.addresses.contains(&address)) {
            let start = mapping.addresses.start;
            let table = self.table(loaded, &mapping.path, &mapping.build_id)?;
            let is_program = mapping.path == session.program;
            let given = || {
                let name = is_program.then(|| self.symbolizer.mangled_name(address, start))?;
                name.inspect(|_| self.symbols.matches.lock().resolved.is_any = true)
            };
            return Ok(table.name_at(address - start).or_else(given).map(Vec::from));
        }
        if let Some(name) = self.table(loaded, PYTHON, "")?.name_at(address) {
            return Ok(Some(name.into()));
        }
        // A library may lie where an earlier one lay before `dlclose`.
        for library in session.libraries[..layout.libraries].iter().rev() {
            if let Some(offset) = address.checked_sub(library.address)
                && let Some(name) = self.table(loaded, &library.path, "")?.name_at(offset)
            {
                return Ok(Some(name.into()));
            }
        }
        Ok(None)
    }

    fn map(&self, loaded: &mut Loaded, session: &Session) -> Result<Arc<[Mapping]>> {
        if !loaded.maps.contains_key(&session.id) {
            let text = self.directory.text(&format!("sid-{}.map", session.id))?;
            let mut map: Vec<_> = text.lines().filter_map(mapping_in).collect();
            map.dedup_by(|next, first| {
                let is_same_file = next.path == first.path;
                if is_same_file {
                    first.addresses.end = next.addresses.end;
                }
                is_same_file
            });
            loaded.maps.insert(session.id.clone(), map.into());
        }
        Ok(Arc::clone(&loaded.maps[&session.id]))
    }

    fn table<'l>(&self, loaded: &'l mut Loaded, path: &str, id: &str) -> Result<&'l AddressTable> {
        let key = [path, id].map(str::to_owned);
        if !loaded.tables.contains_key(&key) {
            loaded.tables.insert(key.clone(), self.read_table(path, id)?);
        }
        Ok(&loaded.tables[&key])
    }

    /// `libm.so.sym`, or `libm.so-3f2a.sym` where two modules have one name. Its first lines say
    /// which module it is of.
    fn read_table(&self, path: &str, build_id: &str) -> Result<AddressTable> {
        let name = path.rsplit(['/', '\\', ':']).next().unwrap_or(path).replace('\0', "");
        let read = |file: &str| {
            let table = self.directory.with_file(file, &mut Problems::default(), |source, _| {
                let head = String::from_utf8_lossy(source.peek(8 << 10)?).into_owned();
                let agrees = |key, value: &str| {
                    let stated = head.lines().find_map(|line| line.strip_prefix(key));
                    value.is_empty() || stated.is_none_or(|stated| stated == value)
                };
                let is_it = agrees("# path name: ", path) && agrees("# build-id: ", build_id);
                let parse = if self.cut_files.contains(file) {
                    symbols::from_cut_lines
                } else {
                    symbols::from_lines
                };
                is_it.then(|| parse(source)).transpose()
            });
            table.map(Option::flatten)
        };
        if let Some(table) = read(&format!("{name}{SUFFIX}"))? {
            return Ok(table);
        }
        let prefix = format!("{name}-");
        let others = self.directory.names()?.into_iter();
        let mut others = others.filter(|file| file.starts_with(&prefix) && file.ends_with(SUFFIX));
        others.find_map(|file| read(&file).transpose()).unwrap_or(Ok(AddressTable::default()))
    }

    /// Whether any process had a module at `address`.
    pub fn is_code(&self, address: u64) -> bool {
        let code = self.code.get_or_init(|| self.code_ranges());
        code.get(code.partition_point(|it| it.end <= address)).is_some_and(|it| it.start <= address)
    }

    /// A file that cannot be read is left out here; it is an error once a call needs it.
    fn code_ranges(&self) -> Vec<Range<u64>> {
        let (loaded, mut code) = (&mut *lock(&self.loaded), Vec::new());
        code.push(1..self.table(loaded, PYTHON, "").map_or(1, |table| table.end().max(1)));
        for session in &self.tasks.sessions {
            let map = self.map(loaded, session).unwrap_or_default();
            code.extend(map.iter().map(|mapping| mapping.addresses.clone()));
            for library in &session.libraries {
                let size = self.table(loaded, &library.path, "").map_or(0, AddressTable::end);
                code.push(library.address..library.address.saturating_add(size));
            }
        }
        code.indirect_sort_by_key(|range| range.start);
        code.dedup_by(|next, first| {
            let overlaps = next.start <= first.end;
            if overlaps {
                first.end = first.end.max(next.end);
            }
            overlaps
        });
        code
    }
}

/// Whether a label has a word such as `0x4011f0`, as `jpeg_idct_10x10` has not.
fn has_address(label: &str) -> bool {
    label.split(' ').any(|word| word.starts_with("0x"))
}

/// Goes by the rows, not by the lookups: a block that was cut in mid-record looks up garbage.
pub(super) fn unnamed_addresses() -> Hint {
    Hint {
        kind: ADDRESSES_UNNAMED,
        subject: String::new(),
        holds: |profile| profile.figures.rows().any(|row| has_address(profile.figures.label(row))),
    }
}

/// A line of `/proc/self/maps`, with ` build-id:…` after the path.
fn mapping_in(line: &str) -> Option<Mapping> {
    let (start, end) = line.split(' ').next()?.split_once('-')?;
    let [start, end] = [start, end].map(|digits| u64::from_str_radix(digits, 16).ok());
    let rest = &line[line.find('/')?..];
    let (path, build_id) = rest.rsplit_once(" build-id:").unwrap_or((rest, ""));
    Some(Mapping { addresses: start?..end?, path: path.into(), build_id: build_id.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_word_is_an_address() {
        let labels = ["0x4011f0", "app (tid 7): 0x4011f0", "jpeg_idct_10x10"];
        assert_eq!(labels.map(has_address), [true, true, false]);
    }
}
