//! From a table of stacks to the symbols of their functions.

use super::File;
use super::tables::{Indices, Tables};
use crate::samples::libraries::{Address, Libraries};
use crate::samples::namer::Namer;
use crate::samples::{Map, hold};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::options::Options;
use selftime_core::collect::{Frame, StackEntry, SymbolTable};

pub(super) struct Library {
    pub name: String,
    pub path: String,
    pub build_id: String,
}

pub(super) struct Stacks<'a> {
    file: &'a File,
    namer: Namer,
    libraries: Libraries<'a>,
    by_name: Map<&'a str, &'a Library>,
}

/// A thread's own tables, and the shared ones for those that it lacks.
#[derive(Clone, Copy)]
struct View<'a> {
    own: &'a Tables,
    shared: &'a Tables,
    /// Tells the threads that have strings of their own apart.
    strings_of: u64,
}

impl<'a> View<'a> {
    fn look_up(&self, column: fn(&Tables) -> &Indices, index: Option<u32>) -> Option<u32> {
        let own = column(self.own);
        *if own.is_empty() { column(self.shared) } else { own }.get(index? as usize)?
    }

    fn string(&self, index: Option<u32>) -> Option<&'a str> {
        let tables = if self.own.strings.is_empty() { self.shared } else { self.own };
        tables.strings.get(index? as usize).map(String::as_str)
    }
}

impl<'a> Stacks<'a> {
    pub fn new(file: &'a File, symbols: &SymbolTable, options: &'a Options) -> Self {
        let paths = [&file.product].into_iter().chain(file.libraries.iter().map(|it| &it.path));
        Self {
            file,
            namer: Namer::new(symbols),
            libraries: Libraries::new(&options.filters.symbols, symbols, paths),
            by_name: file.libraries.iter().map(|it| (it.name.as_str(), it)).collect(),
        }
    }

    /// The stacks of `own`, which are the shared tables or those of the thread of this `number`.
    pub fn entries(&mut self, own: &Tables, number: usize) -> Result<Vec<StackEntry>> {
        if own.frames.len() != own.prefixes.len() {
            return Err(Error::malformed("its `stackTable` lacks the prefix of some stacks")
                .with_fix("record or copy it again"));
        }
        let shared = &self.file.shared;
        let has_strings = !own.strings.is_empty() && !std::ptr::eq(own, shared);
        let view =
            View { own, shared, strings_of: if has_strings { number as u64 + 1 } else { 0 } };
        let mut entries = Vec::new();
        for (&frame, &parent) in own.frames.iter().zip(&own.prefixes) {
            hold(&mut entries, StackEntry { parent, symbol: self.symbol(view, frame)? })?;
        }
        Ok(entries)
    }

    /// `None` where a table lacks what another refers to.
    fn symbol(&mut self, view: View<'_>, frame: Option<u32>) -> Result<Option<SymbolId>> {
        let function = view.look_up(|it| &it.functions, frame);
        let of_function = |column| view.look_up(column, function);
        let (name, resource) = (of_function(|it| &it.names), of_function(|it| &it.resources));
        let source = view.look_up(|it| &it.source_files, of_function(|it| &it.sources));
        let file = of_function(|it| &it.files).or(source);
        let (first_line, column) =
            (of_function(|it| &it.first_lines), of_function(|it| &it.columns));
        let line = view.look_up(|it| &it.running_lines, frame).filter(|_| self.namer.minds_lines());
        let resource_name = view.look_up(|it| &it.resource_names, resource);
        let library = view.look_up(|it| &it.libraries, resource);

        let pair = |both: [Option<u32>; 2]| {
            let [high, low] = both.map(|it| u64::from(it.unwrap_or(u32::MAX)));
            high << 32 | low
        };
        let pairs = [[name, file], [first_line, column], [resource_name, library], [line, None]];
        let [a, b, c, d] = pairs.map(pair);
        let key = [view.strings_of, a, b, c, d, 0];
        if let Some(symbol) = self.namer.find(&key) {
            return Ok(Some(symbol));
        }
        let Some(name) = view.string(name) else { return Ok(None) };
        let [file, resource] = [file, resource_name].map(|it| view.string(it).unwrap_or(""));
        let library = library.and_then(|it| self.file.libraries.get(it as usize));
        let library = library.or_else(|| self.by_name.get(resource).copied());
        let (path, build_id) = library.map_or((resource, ""), |it| (&it.path, &it.build_id));
        let address = name.strip_prefix("0x").and_then(|it| u64::from_str_radix(it, 16).ok());
        let found = address.filter(|_| !path.is_empty()).and_then(|address| {
            self.libraries.name_at(path.as_bytes(), build_id.as_bytes(), Address::Relative(address))
        });
        let frame = Frame {
            name: found.as_deref().unwrap_or(name.as_bytes()),
            file: file.as_bytes(),
            first_line: first_line.unwrap_or(0),
            column: column.unwrap_or(0),
            line: line.unwrap_or(0),
            object: if file.is_empty() { resource.as_bytes() } else { b"" },
            arguments: &[("object", resource.as_bytes())],
            ..Frame::default()
        };
        self.namer.add(key, &frame).map(Some)
    }
}
