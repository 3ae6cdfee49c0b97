//! All that a profile holds but its samples.

use std::ops::Range;

use super::schema::{self, function, line, location, mapping, value_type};
use crate::Fault;
use crate::samples::{hold, no_such_type};
use crate::scan::protobuf::{self, Field, pick, value};
use selftime_core::base::error::{Error, ErrorKind, Result};
use selftime_core::base::limits::{self, NAME_BYTES};
use selftime_core::profile::Stamp;

/// Indices of strings: what is counted, and in which unit.
pub(super) type ValueType = [u64; 2];

#[derive(Default)]
pub(super) struct Tables {
    pub sample_types: Vec<ValueType>,
    default_type: u64,
    pub period_type: ValueType,
    pub period: u64,
    /// Indices of strings that are patterns.
    pub drop_frames: u64,
    pub keep_frames: u64,
    /// The index of a string: the last comment, unless they are packed.
    comment: u64,
    pub mappings: Vec<Mapping>,
    pub functions: Vec<Function>,
    pub locations: Vec<Location>,
    /// The function's id and the line's number.
    lines: Vec<[u64; 2]>,
    text: Vec<u8>,
    strings: Vec<Range<u32>>,
}

/// A part of a program or library in memory. `file` and `build_id` are indices of strings.
pub(super) struct Mapping {
    pub id: u64,
    pub start: u64,
    pub file_offset: u64,
    pub file: u64,
    pub build_id: u64,
}

/// `name` and `file` are indices of strings.
pub(super) struct Function {
    pub id: u64,
    pub name: u64,
    pub file: u64,
    pub first_line: u64,
}

pub(super) struct Location {
    pub id: u64,
    pub mapping: u64,
    pub address: u64,
    pub lines: Range<u32>,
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
            schema::COMMENT => self.comment = field.value,
            schema::DROP_FRAMES => self.drop_frames = field.value,
            schema::KEEP_FRAMES => self.keep_frames = field.value,
            schema::MAPPING => {
                use mapping::{BUILD_ID, FILE, FILE_OFFSET, ID, START};
                let [id, start, file_offset, file, build_id] =
                    pick(field.bytes, [ID, START, FILE_OFFSET, FILE, BUILD_ID])?.map(value);
                hold(&mut self.mappings, Mapping { id, start, file_offset, file, build_id })?;
            }
            schema::FUNCTION => {
                use function::{FILE, FIRST_LINE, ID, NAME, SYSTEM_NAME};
                let [id, name, system_name, file, first_line] =
                    pick(field.bytes, [ID, NAME, SYSTEM_NAME, FILE, FIRST_LINE])?.map(value);
                let name = if name == 0 { system_name } else { name };
                hold(&mut self.functions, Function { id, name, file, first_line })?;
            }
            schema::LOCATION => self.take_location(field.bytes)?,
            _ => {}
        }
        Ok(())
    }

    fn take_location(&mut self, message: &[u8]) -> Result<(), Fault> {
        let (first, [mut id, mut mapping, mut address]) = (self.lines.len() as u32, [0; 3]);
        protobuf::for_each_field(message, |field| {
            match field.number {
                location::ID => id = field.value,
                location::MAPPING => mapping = field.value,
                location::ADDRESS => address = field.value,
                location::LINE => {
                    let line = pick(field.bytes, [line::FUNCTION, line::NUMBER])?;
                    hold(&mut self.lines, line.map(value))?;
                }
                _ => {}
            }
            Ok::<_, Fault>(())
        })?;
        let lines = first..self.lines.len() as u32;
        Ok(hold(&mut self.locations, Location { id, mapping, address, lines })?)
    }

    pub fn string(&self, index: u64) -> Result<&[u8]> {
        let range = usize::try_from(index).ok().and_then(|index| self.strings.get(index));
        let range = range.ok_or_else(|| lacking("string", index))?;
        Ok(&self.text[range.start as usize..range.end as usize])
    }

    /// What one of our own exports says of its last values.
    pub fn stamp(&self) -> Option<Stamp> {
        Stamp::parse(self.string(self.comment).ok()?)
    }

    pub fn lines_of(&self, location: &Location) -> &[[u64; 2]] {
        &self.lines[location.lines.start as usize..location.lines.end as usize]
    }

    pub fn type_name(&self, index: usize) -> Result<&[u8]> {
        self.string(self.sample_types[index][0])
    }

    pub fn find_type(&self, name: &[u8]) -> Option<usize> {
        (0..self.sample_types.len()).find(|&it| self.type_name(it).is_ok_and(|it| it == name))
    }

    /// The index of the `wanted` sample type, or else of the default one, or else of the last.
    pub fn sample_type(&self, wanted: Option<&str>) -> Result<usize> {
        let names = (0..self.sample_types.len()).map(|index| self.type_name(index));
        let names = names.collect::<Result<Vec<_>>>()?;
        if let Some(wanted) = wanted {
            let found = self.find_type(wanted.as_bytes());
            return found.ok_or_else(|| no_such_type(wanted, names.into_iter()));
        }
        let default = self.sample_types.iter().position(|&[name, _]| name == self.default_type);
        default
            .filter(|_| self.default_type != 0)
            .or(names.len().checked_sub(1))
            .ok_or_else(|| Error::new(ErrorKind::NoCalls, "the profile has no sample types"))
    }
}

/// The tables mostly come last, so this is how a cut between two fields shows.
pub(super) fn lacking(what: &str, id: u64) -> Error {
    Error::malformed(format!("the pprof profile is cut off or damaged: it lacks {what} {id}"))
        .with_fix("record or copy it again")
}
