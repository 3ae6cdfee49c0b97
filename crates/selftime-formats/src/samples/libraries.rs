//! Names for addresses in executables and libraries: from `--symbols`, or else from the very files
//! that ran, if they are on this machine.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use object::ReadCache;
pub(crate) use selftime_core::base::symbols::Address;
use selftime_core::base::symbols::{SymbolFile, Symbolizer};
use selftime_core::base::threads::lock;
use selftime_core::collect::is_library;

use crate::symbols::parse_executable;
use selftime_core::base::matches::Matches;
use selftime_core::base::names::Shared;
use selftime_core::collect::SymbolTable;

/// Where Linux distributions install the symbols that they strip from their packages.
const DEBUG_FILES: &str = "/usr/lib/debug/.build-id";

pub(crate) struct Libraries<'a> {
    given: &'a Symbolizer,
    matches: Shared<Matches>,
    /// The object that the given symbols are for, if they are named after none.
    program: Option<Vec<u8>>,
    /// By build id. `None` for one that is not here.
    found: Mutex<BTreeMap<String, Option<SymbolFile>>>,
}

fn file_name(path: &[u8]) -> &[u8] {
    path.rsplit(|byte| matches!(byte, b'/' | b'\\')).next().unwrap_or(path)
}

impl<'a> Libraries<'a> {
    /// `objects` are the paths of a profile's objects, the program before any other executable.
    pub fn new(
        given: &'a Symbolizer,
        symbols: &SymbolTable,
        objects: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Self {
        let mut program = None;
        if let Some(file) = given.file.as_ref().filter(|file| !is_library(&file.name)) {
            for path in objects {
                let path = path.as_ref();
                if file_name(path) == file.name.as_bytes() {
                    program = None;
                    break;
                }
                if !path.is_empty() && !is_library(&String::from_utf8_lossy(path)) {
                    program.get_or_insert_with(|| file_name(path).to_vec());
                }
            }
        }
        Self { given, matches: symbols.matches.clone(), program, found: Mutex::default() }
    }

    /// Whether an address without a build id can get a name.
    pub fn may_name(&self) -> bool {
        self.given.file.is_some()
    }

    /// The name, still mangled, of the function at `address` in the object at `path`. `build_id` is
    /// in hexadecimal digits. Either may be empty.
    pub fn name_at(&self, path: &[u8], build_id: &[u8], address: Address) -> Option<Vec<u8>> {
        let build_id = String::from_utf8_lossy(build_id).to_ascii_lowercase();
        if let Some(file) = &self.given.file {
            let name = file_name(path);
            let is_for_it = match build_id.is_empty() || file.build_id.is_empty() {
                true => {
                    [b"", file.name.as_bytes()].contains(&name)
                        || self.program.as_deref() == Some(name)
                }
                false => build_id == file.build_id,
            };
            let resolved = &mut self.matches.lock().resolved;
            if is_for_it {
                return self.given.name_at(address, resolved).map(<[u8]>::to_vec);
            }
            resolved.pass_over(&String::from_utf8_lossy(name));
        }
        if build_id.len() < 8 || !build_id.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return None;
        }
        let mut found = lock(&self.found);
        let file = found
            .entry(build_id)
            .or_insert_with_key(|id| find(Path::new(&*String::from_utf8_lossy(path)), id));
        file.as_ref()?.name_at(address, None).map(<[u8]>::to_vec)
    }
}

/// The object with this build id. A separate debug file has all its names, but only the object
/// itself tells where in it each address lies.
fn find(path: &Path, build_id: &str) -> Option<SymbolFile> {
    let open = |path: &Path| {
        // A profile may name any path, and opening a pipe would wait for ever.
        let file = path.is_file().then(|| File::open(path).ok())??;
        parse_executable(&ReadCache::new(file)).ok().filter(|it| it.build_id == build_id)
    };
    let (directory, rest) = build_id.split_at(2);
    let debug_file = PathBuf::from(format!("{DEBUG_FILES}/{directory}/{rest}.debug"));
    match (open(path), open(&debug_file)) {
        (Some(object), Some(debug)) => Some(SymbolFile { functions: debug.functions, ..object }),
        (object, debug) => object.or(debug),
    }
}
