//! From the ids of a sample's locations to its stack of symbols.

use std::ops::Range;

use super::pruning::Pruning;
use super::tables::{Function, Location, Mapping, Tables, lacking};
use crate::samples::libraries::{Address, Libraries};
use crate::samples::namer::Namer;
use crate::samples::{Map, hold};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::ids::{Id, SymbolId};
use selftime_core::base::limits::{self, INLINED_FRAMES, STACK_FRAMES};
use selftime_core::base::note::{NoteKind, Notes};
use selftime_core::base::options::Options;
use selftime_core::collect::{Frame, SymbolTable};
use selftime_core::profile::Measure;

/// So many frames for each location of a sample are not counted against [`INLINED_FRAMES`].
const USUAL_FRAMES: usize = 8;

/// Where a location has more frames, it pays to add up equal samples before their stacks are made.
const WIDE: usize = 256;

const FRAMES_DROPPED: NoteKind = NoteKind {
    name: "frames-dropped",
    words: |note| {
        let rest = "end at the profile's `drop_frames`, whose weight counts for their callers";
        format!("{} stack(s) {rest}", note.count).into()
    },
};

/// The functions at each location, innermost first. There are several where one is inlined.
#[derive(Default)]
pub(super) struct Locations {
    by_id: Map<u64, Range<u32>>,
    symbols: Vec<SymbolId>,
    /// By symbol. It may end early.
    is_dropped: Vec<bool>,
}

impl Locations {
    pub fn new(tables: &Tables, symbols: &SymbolTable, options: &Options) -> Result<Self> {
        let paths = tables.mappings.iter().map(|it| tables.string(it.file));
        let paths = paths.collect::<Result<Vec<_>>>()?;
        let mut frames = Frames {
            tables,
            are_labels: tables.stamp().is_some_and(|it| it.measure != Measure::Samples),
            namer: Namer::new(symbols),
            libraries: Libraries::new(&options.filters.symbols, symbols, paths),
            mappings: tables.mappings.iter().map(|it| (it.id, it)).collect(),
        };
        let functions: Map<_, _> = tables.functions.iter().map(|it| (it.id, it)).collect();
        let (mut found, mut pruning) = (Self::default(), Pruning::of(tables)?);
        for location in &tables.locations {
            let first = found.symbols.len() as u32;
            for &[function, line] in tables.lines_of(location) {
                let function =
                    functions.get(&function).ok_or_else(|| lacking("function", function))?;
                let (symbol, name) = (frames.named(location, function, line)?, function.name);
                hold(&mut found.symbols, symbol)?;
                if let Some(pruning) = &mut pruning
                    && pruning.drops(name, tables.string(name)?)
                {
                    limits::lengthen(&mut found.is_dropped, symbol.index() + 1, false)?;
                    found.is_dropped[symbol] = true;
                }
            }
            if location.lines.is_empty() {
                hold(&mut found.symbols, frames.unnamed(location)?)?;
            }
            if found.by_id.insert(location.id, first..found.symbols.len() as u32).is_some() {
                let id = location.id;
                let cause =
                    format!("location {id} occurs twice, as where pprof profiles are joined");
                return Err(
                    Error::malformed(cause).with_fix("give each profile as a file of its own")
                );
            }
        }
        Ok(found)
    }

    pub fn has_wide_ones(&self) -> bool {
        self.by_id.values().any(|frames| frames.len() > WIDE)
    }

    pub fn stacks(&self) -> Stacks<'_> {
        Stacks { locations: self, stack: Vec::new(), inlined: 0, pruned: 0 }
    }
}

struct Frames<'a> {
    tables: &'a Tables,
    are_labels: bool,
    namer: Namer,
    libraries: Libraries<'a>,
    mappings: Map<u64, &'a Mapping>,
}

impl Frames<'_> {
    fn named(&mut self, location: &Location, function: &Function, line: u64) -> Result<SymbolId> {
        let (name, file) = (self.tables.string(function.name)?, self.tables.string(function.file)?);
        if name.is_empty() {
            return self.unnamed(location);
        }
        let mapping = self.mappings.get(&location.mapping).filter(|_| file.is_empty());
        let object = mapping.map_or(0, |it| it.file);
        let line = if self.namer.minds_lines() { line } else { 0 };
        let key = [function.name, function.file, function.first_line, line, object, 0];
        if let Some(symbol) = self.namer.find(&key) {
            return Ok(symbol);
        }
        let line_text = line.to_string();
        let frame = Frame {
            name,
            file,
            first_line: function.first_line.try_into().unwrap_or(0),
            line: line.try_into().unwrap_or(0),
            object: self.tables.string(object)?,
            is_label: self.are_labels,
            arguments: &[("file", file), ("line", line_text.as_bytes())],
            ..Frame::default()
        };
        self.namer.add(key, &frame)
    }

    fn unnamed(&mut self, location: &Location) -> Result<SymbolId> {
        let key = [0, 0, 0, 0, location.mapping, location.address];
        if let Some(symbol) = self.namer.find(&key) {
            return Ok(symbol);
        }
        let (mut object, mut build_id) = (&b""[..], &b""[..]);
        let mut address = Address::InMemory(location.address);
        if let Some(mapping) = self.mappings.get(&location.mapping) {
            (object, build_id) =
                (self.tables.string(mapping.file)?, self.tables.string(mapping.build_id)?);
            let offset = location.address.checked_sub(mapping.start);
            let offset = offset.and_then(|it| it.checked_add(mapping.file_offset));
            address = offset.map_or(address, Address::InFile);
        }
        let name = self.libraries.name_at(object, build_id, address);
        let name = name.unwrap_or_else(|| format!("{:#x}", location.address).into());
        self.namer.add(key, &Frame { name: &name, object, ..Frame::default() })
    }
}

/// Makes one stack after another.
pub(super) struct Stacks<'a> {
    locations: &'a Locations,
    stack: Vec<SymbolId>,
    inlined: usize,
    pruned: u64,
}

impl Stacks<'_> {
    /// Innermost first, as the `ids` are.
    #[inline(always)]
    pub fn of(&mut self, ids: &[u64]) -> Result<&[SymbolId]> {
        let Locations { by_id, symbols, is_dropped } = self.locations;
        self.stack.clear();
        for id in ids {
            let range = by_id.get(id).ok_or_else(|| lacking("location", *id))?;
            STACK_FRAMES.check(self.stack.len() + range.len())?;
            self.stack.extend(symbols[range.start as usize..range.end as usize].iter().copied());
        }
        self.inlined += self.stack.len().saturating_sub(USUAL_FRAMES * ids.len());
        INLINED_FRAMES.check(self.inlined)?;
        if is_dropped.is_empty() {
            return Ok(&self.stack);
        }
        // Frames further out than the first that is kept stay, or nothing would be left.
        let is_dropped = |symbol: &SymbolId| is_dropped.get(symbol.index()) == Some(&true);
        let outermost_kept = self.stack.iter().rposition(|it| !is_dropped(it)).unwrap_or(0);
        let cut = self.stack[..outermost_kept].iter().rposition(is_dropped);
        self.pruned += u64::from(cut.is_some());
        Ok(&self.stack[cut.map_or(0, |at| at + 1)..])
    }

    pub fn add_note(&self, notes: &mut Notes) {
        notes.add(FRAMES_DROPPED, self.pruned);
    }
}
