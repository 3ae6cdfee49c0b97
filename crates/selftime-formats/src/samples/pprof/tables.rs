//! All that a profile holds but its samples.

use std::ops::Range;

use super::schema::{self, function, line, location, value_type};
use crate::Fault;
use crate::samples::{Map, hold, symbol};
use crate::scan::protobuf::{self, Field, pick, value};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::limits::{self, NAME_BYTES};
use selftime_core::collect::SymbolTable;

/// Indices of strings: what is counted, and in which unit.
pub(super) type ValueType = [u64; 2];

#[derive(Default)]
pub(super) struct Tables {
    pub sample_types: Vec<ValueType>,
    pub default_type: u64,
    pub period_type: ValueType,
    pub period: u64,
    text: Vec<u8>,
    strings: Vec<Range<u32>>,
    /// The id, and indices of strings: the name, the system's name and the file.
    functions: Vec<[u64; 4]>,
    /// The id, the address and a range of `lines`.
    locations: Vec<(u64, u64, Range<u32>)>,
    /// The function's id and the line's number.
    lines: Vec<[u64; 2]>,
}

/// The functions at each location, innermost first. There are several where one is inlined.
pub(super) struct Locations {
    by_id: Map<u64, Range<u32>>,
    symbols: Vec<SymbolId>,
}

impl Locations {
    #[inline(always)]
    pub fn get(&self, id: u64) -> Option<&[SymbolId]> {
        self.by_id.get(&id).map(|range| &self.symbols[range.start as usize..range.end as usize])
    }
}

impl Tables {
    pub fn take(&mut self, field: Field<'_>) -> Result<(), Fault> {
        let value_type = || pick(field.bytes, [value_type::TYPE, value_type::UNIT]);
        match field.number {
            schema::SAMPLE_TYPE => hold(&mut self.sample_types, value_type()?.map(value))?,
            schema::PERIOD_TYPE => self.period_type = value_type()?.map(value),
            schema::PERIOD => self.period = field.value,
            schema::DEFAULT_SAMPLE_TYPE => self.default_type = field.value,
            schema::STRING => {
                let start = self.text.len();
                NAME_BYTES.check(start + field.bytes.len())?;
                limits::reserve(&mut self.text, field.bytes.len())?;
                self.text.extend(field.bytes);
                hold(&mut self.strings, start as u32..self.text.len() as u32)?;
            }
            schema::FUNCTION => {
                use function::{FILE, ID, NAME, SYSTEM_NAME};
                hold(
                    &mut self.functions,
                    pick(field.bytes, [ID, NAME, SYSTEM_NAME, FILE])?.map(value),
                )?;
            }
            schema::LOCATION => self.take_location(field.bytes)?,
            _ => {}
        }
        Ok(())
    }

    fn take_location(&mut self, message: &[u8]) -> Result<(), Fault> {
        let (first, mut id, mut address) = (self.lines.len() as u32, 0, 0);
        protobuf::for_each_field(message, |field| {
            match field.number {
                location::ID => id = field.value,
                location::ADDRESS => address = field.value,
                location::LINE => {
                    let line = pick(field.bytes, [line::FUNCTION, line::NUMBER])?;
                    hold(&mut self.lines, line.map(value))?;
                }
                _ => {}
            }
            Ok::<_, Fault>(())
        })?;
        Ok(hold(&mut self.locations, (id, address, first..self.lines.len() as u32))?)
    }

    pub fn string(&self, index: u64) -> Result<&[u8]> {
        let range = usize::try_from(index).ok().and_then(|index| self.strings.get(index));
        let range = range.ok_or_else(|| lacking("string", index))?;
        Ok(&self.text[range.start as usize..range.end as usize])
    }

    pub fn locations(&self, table: &SymbolTable) -> Result<Locations> {
        let functions: Map<_, _> = self.functions.iter().map(|it| (it[0], it)).collect();
        let mut found = Locations { by_id: Map::default(), symbols: Vec::new() };
        for (id, address, lines) in &self.locations {
            let first = found.symbols.len() as u32;
            let unnamed = || symbol(table, format!("{address:#x}").as_bytes(), &[]);
            for &[function, line] in &self.lines[lines.start as usize..lines.end as usize] {
                let &&[_, name, system_name, file] =
                    functions.get(&function).ok_or_else(|| lacking("function", function))?;
                let name = self.string(if name == 0 { system_name } else { name })?;
                let line = line.to_string();
                let arguments = [("file", self.string(file)?), ("line", line.as_bytes())];
                let named =
                    if name.is_empty() { unnamed() } else { symbol(table, name, &arguments) };
                hold(&mut found.symbols, named?)?;
            }
            if lines.is_empty() {
                hold(&mut found.symbols, unnamed()?)?;
            }
            if found.by_id.insert(*id, first..found.symbols.len() as u32).is_some() {
                let cause =
                    format!("location {id} occurs twice, as where pprof profiles are joined");
                return Err(
                    Error::malformed(cause).with_fix("give each profile as a file of its own")
                );
            }
        }
        Ok(found)
    }
}

/// The tables mostly come last, so this is how a cut between two fields shows.
pub(super) fn lacking(what: &str, id: u64) -> Error {
    Error::malformed(format!("the pprof profile is cut off or damaged: it lacks {what} {id}"))
        .with_fix("record or copy it again")
}
