//! The arguments of the calls that may turn out to be the slowest. Which those are, only the walk
//! tells, and a pipe cannot be read again. So they are kept as the file has them, within the memory
//! budget, and the few that are wanted in the end are decoded then.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::base::call_query::CallQuery;
use crate::base::error::Result;
use crate::base::filters::Key;
use crate::base::ids::{Id, SymbolId};
use crate::base::limits;
use crate::base::names::{PART_SEPARATOR, Symbols};
use crate::base::options::Options;
use crate::order::Spill;
use crate::profile::{Call, Labels};

/// Keys and values.
pub type Arguments = Vec<(String, String)>;

/// Tells a parser whose arguments to keep.
pub struct WantedSymbols {
    query: CallQuery,
    /// A copy, so that no filter seems to have matched a call that the walk never meets.
    labels: Labels,
    /// With other keys, the start of a call does not settle its label.
    is_settled: bool,
    symbols: Symbols,
    by_symbol: Vec<Option<bool>>,
}

impl WantedSymbols {
    /// `None` where no single calls are asked for.
    pub fn new(options: &Options, symbols: &Symbols) -> Option<Self> {
        let (query, labels) = (options.slowest_calls.clone()?, Labels::new(&options.filters));
        let is_settled =
            options.filters.by.iter().all(|key| matches!(key, Key::Name | Key::Category));
        Some(Self { query, labels, is_settled, symbols: symbols.clone(), by_symbol: Vec::new() })
    }

    #[inline(always)]
    pub fn has(&mut self, symbol: SymbolId) -> Result<bool> {
        match self.by_symbol.get(symbol.index()) {
            Some(&Some(is_wanted)) => Ok(is_wanted),
            _ => self.work_out(symbol),
        }
    }

    #[cold]
    fn work_out(&mut self, symbol: SymbolId) -> Result<bool> {
        let labels = &mut self.labels;
        let row = labels.filtered_row(self.symbols.lock().bytes(symbol))?.row();
        let is_wanted = !self.is_settled
            || self.query.fit(&String::from_utf8_lossy(labels.name(row))).is_some();
        limits::lengthen(&mut self.by_symbol, symbol.index() + 1, None)?;
        self.by_symbol[symbol] = Some(is_wanted);
        Ok(is_wanted)
    }
}

/// Records that follow each other in a file: each a position, a length, and so many bytes.
#[derive(Default)]
pub struct ArgumentRecords {
    bytes: Vec<u8>,
    positions: Option<RangeInclusive<u64>>,
}

/// In the place of a length: the position of another record follows.
const REFERENCE: u64 = u64::MAX;

impl ArgumentRecords {
    #[inline]
    pub fn add(&mut self, position: u64, text: &[u8]) {
        self.push(position, text.len() as u64, text);
    }

    /// The call that stands at `position` has the arguments of the event at `source`.
    pub fn refer(&mut self, position: u64, source: u64) {
        self.push(position, REFERENCE, &source.to_le_bytes());
    }

    #[inline]
    fn push(&mut self, position: u64, length: u64, bytes: &[u8]) {
        let first = self.positions.as_ref().map_or(position, |it| *it.start());
        self.positions = Some(first..=position);
        self.bytes.extend_from_slice(bytemuck::bytes_of(&[position.to_le(), length.to_le()]));
        self.bytes.extend_from_slice(bytes);
    }
}

enum Record<'a> {
    Text(&'a [u8]),
    Reference(u64),
}

fn take_record<'a>(bytes: &mut &'a [u8]) -> Option<(u64, Record<'a>)> {
    let mut number = || Some(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?));
    Some(match (number()?, number()?) {
        (position, REFERENCE) => (position, Record::Reference(number()?)),
        (position, length) => (position, Record::Text(bytes.split_off(..length as usize)?)),
    })
}

fn split_arguments(text: &[u8]) -> Arguments {
    let mut texts = text.split(|&byte| byte == PART_SEPARATOR).map(String::from_utf8_lossy);
    std::iter::from_fn(|| Some((texts.next()?.into(), texts.next()?.into()))).collect()
}

enum Place {
    Memory(Vec<u8>),
    Spill { offset: u64, length: usize },
}

pub struct ArgumentStore {
    /// For a reader that takes its events in turn, and [adds](Self::add) their arguments decoded.
    pub wanted: Option<WantedSymbols>,
    added: ArgumentRecords,
    /// Makes sense of a record's text. A reader that brings records of its own sets it.
    pub decode: fn(&[u8]) -> Arguments,
    parts: Vec<(RangeInclusive<u64>, Place)>,
    room: usize,
    spill: Spill,
}

impl ArgumentStore {
    pub fn new(options: &Options, symbols: &Symbols) -> Self {
        let (wanted, room) = (WantedSymbols::new(options, symbols), options.resources.memory / 16);
        let (added, parts, spill) = Default::default();
        Self { wanted, added, decode: split_arguments, parts, room, spill }
    }

    #[inline(always)]
    pub fn wants(&mut self, symbol: SymbolId) -> Result<bool> {
        self.wanted.as_mut().map_or(Ok(false), |wanted| wanted.has(symbol))
    }

    pub fn add(&mut self, position: u64, arguments: &Arguments) -> Result<()> {
        const PART_BYTES: usize = 64 << 10;
        if !arguments.is_empty() {
            let texts =
                arguments.iter().flat_map(|(key, value)| [key.as_bytes(), value.as_bytes()]);
            self.added.add(position, &texts.collect::<Vec<_>>().join(&PART_SEPARATOR));
        }
        if self.added.bytes.len() < PART_BYTES { Ok(()) } else { self.absorb_added() }
    }

    fn absorb_added(&mut self) -> Result<()> {
        let added = std::mem::take(&mut self.added);
        self.absorb(added)
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.added.bytes.is_empty()
    }

    pub fn absorb(
        &mut self,
        ArgumentRecords { mut bytes, positions }: ArgumentRecords,
    ) -> Result<()> {
        let Some(positions) = positions else { return Ok(()) };
        let place = if let Some(room) = self.room.checked_sub(bytes.len()) {
            self.room = room;
            bytes.shrink_to_fit();
            Place::Memory(bytes)
        } else {
            let offset = self.spill.end();
            self.spill.append(&bytes)?;
            Place::Spill { offset, length: bytes.len() }
        };
        limits::reserve(&mut self.parts, 1)?;
        self.parts.push((positions, place));
        Ok(())
    }

    /// Gives the calls their arguments.
    pub fn complete(&mut self, calls: &mut [Call]) -> Result<()> {
        self.absorb_added()?;
        let positions = calls.iter_mut().map(|call| std::mem::take(&mut call.position));
        let mut wanted: BTreeMap<u64, usize> = positions.zip(0..).collect();
        let mut read = Vec::new();
        // A reference leads to an earlier event, whose record has been absorbed before it.
        for (positions, place) in self.parts.iter().rev() {
            if wanted.range(positions.clone()).next().is_none() {
                continue;
            }
            let mut bytes = match *place {
                Place::Memory(ref bytes) => &bytes[..],
                Place::Spill { offset, length } => {
                    self.spill.read(offset, length, &mut read)?;
                    &read[..]
                }
            };
            while let Some((position, record)) = take_record(&mut bytes) {
                match (wanted.get(&position).copied(), record) {
                    (Some(call), Record::Text(text)) => calls[call].arguments = (self.decode)(text),
                    (Some(call), Record::Reference(source)) => drop(wanted.insert(source, call)),
                    (None, _) => {}
                }
            }
        }
        Ok(())
    }
}
