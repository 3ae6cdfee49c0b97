//! One line after another. A line means what the lines before it have made it mean.

use selftime_core::base::error::Result;
use selftime_core::base::limits;
use selftime_core::base::options::Options;
use selftime_core::collect::SymbolTable;

use super::event::Event;
use super::graph::Graph;
use super::names::{Function, Name, Site, Sites};
use super::xdebug::Calls;
use crate::Fault;

const GARBLED: Fault = Fault::Unusable(());

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Writer {
    Callgrind,
    /// It states a command, but no version or creator. Its `fl=` is the file of the running line.
    Cachegrind,
    Xdebug,
    Other,
}

/// What the next line of costs is about.
#[derive(Clone, Copy)]
enum Next {
    OwnCost,
    /// A callee has been named, so `calls=` should come first.
    CallCount,
    Calls {
        callee: Site,
        count: u64,
    },
}

pub(super) struct Parser<'a> {
    options: &'a Options,
    pub writer: Writer,
    has_version: bool,
    pub event: Option<Event>,
    pub sites: Sites,
    pub graph: Graph,
    /// For Xdebug, in the place of `graph`.
    pub single_calls: Calls,
    /// The own costs so far. `None` once a line has stated their sum.
    pub unconfirmed: Option<u64>,
    /// How many columns come before the costs, and which of them is the line.
    positions: usize,
    line_column: Option<usize>,
    /// What the next `fn=` completes.
    place: Function,
    /// `None` before the first, and after one that cannot be read.
    function: Option<Function>,
    /// Its site, while that is known not to have changed.
    site: Option<Site>,
    line_file: Name,
    line: u64,
    callee: Function,
    next: Next,
}

/// Decimal, or hexadecimal after `0x`.
#[inline]
pub(super) fn number(word: &[u8]) -> Option<u64> {
    let (digits, radix) = word.strip_prefix(b"0x").map_or((word, 10), |digits| (digits, 16));
    let digit = |value: u64, &byte: &u8| {
        value.checked_mul(radix.into())?.checked_add(char::from(byte).to_digit(radix)?.into())
    };
    digits.iter().try_fold(0, digit).filter(|_| !digits.is_empty())
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte <= b' ').filter(|word| !word.is_empty())
}

impl<'a> Parser<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            writer: Writer::Other,
            has_version: false,
            event: None,
            sites: Sites::new(SymbolTable::new(&options.filters)),
            graph: Graph::default(),
            single_calls: Calls::new(options.resources.memory / 4),
            unconfirmed: None,
            positions: 1,
            line_column: Some(0),
            place: Function::default(),
            function: None,
            site: None,
            line_file: None,
            line: 0,
            callee: Function::default(),
            next: Next::OwnCost,
        }
    }

    #[inline]
    pub fn take(&mut self, line: &[u8]) -> Result<(), Fault> {
        match line.trim_ascii_start() {
            // Xdebug puts a row of `=` between the profiles of one file.
            [] | [b'#' | b'=', ..] => Ok(()),
            costs @ [b'0'..=b'9' | b'+' | b'-' | b'*', ..] => self.take_costs(costs),
            line => {
                match line.split_at(line.iter().take_while(|it| it.is_ascii_lowercase()).count()) {
                    (key, [b'=', value @ ..]) => self.take_setting(key, value),
                    (key, [b':', value @ ..]) => self.take_header(key, value.trim_ascii()),
                    _ => Err(GARBLED),
                }
            }
        }
    }

    fn take_header(&mut self, key: &[u8], value: &[u8]) -> Result<(), Fault> {
        let is_first_part = self.event.is_none();
        match key {
            b"creator" if is_first_part => {
                self.sites.has_marks = value.starts_with(b"callgrind");
                self.writer = match value {
                    _ if self.sites.has_marks => Writer::Callgrind,
                    _ if value.starts_with(b"xdebug") => Writer::Xdebug,
                    _ => Writer::Other,
                };
            }
            b"version" => self.has_version = true,
            b"cmd" if is_first_part && self.writer == Writer::Other && !self.has_version => {
                self.writer = Writer::Cachegrind;
            }
            b"positions" => {
                self.positions = words(value).count();
                self.line_column = words(value).position(|word| word == b"line");
            }
            b"events" if !value.is_empty() => {
                let earlier = self.event.as_ref().map(|event| &*event.written);
                let wanted = earlier.or(self.options.sample_type.as_deref());
                let list = String::from_utf8_lossy(value);
                self.event = Some(Event::choose(&list, wanted, self.writer == Writer::Xdebug)?);
                self.unconfirmed.get_or_insert(0);
            }
            // Callgrind's comes first, and may hold more than the lines do.
            b"summary" if self.writer == Writer::Callgrind => {}
            b"summary" | b"totals" => {
                let (stated, found) = (self.cost(words(value)), self.unconfirmed.take());
                let must_agree = matches!(self.writer, Writer::Callgrind | Writer::Cachegrind);
                if must_agree && stated? != found.unwrap_or(0) {
                    return Err(GARBLED);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn take_setting(&mut self, key: &[u8], value: &[u8]) -> Result<(), Fault> {
        let Sites { functions, files, objects, .. } = &mut self.sites;
        match key {
            b"ob" => self.place.object = Some(objects.resolve(value)?),
            b"fl" => {
                (self.line_file, self.site) = (Some(files.resolve(value)?), None);
                self.place.file = self.line_file;
            }
            b"fi" | b"fe" => (self.line_file, self.site) = (Some(files.resolve(value)?), None),
            b"fn" => {
                (self.function, self.site, self.next) = (None, None, Next::OwnCost);
                self.single_calls.end_block()?;
                self.line_file = self.place.file;
                let file = self.place.file.filter(|_| self.writer != Writer::Cachegrind);
                self.function =
                    Some(Function { name: Some(functions.resolve(value)?), file, ..self.place });
            }
            b"cob" => self.callee.object = Some(objects.resolve(value)?),
            b"cfi" | b"cfl" => self.callee.file = Some(files.resolve(value)?),
            b"cfn" => {
                (self.callee.name, self.next) = (None, Next::CallCount);
                self.callee.name = Some(functions.resolve(value)?);
            }
            b"calls" => self.take_calls(value)?,
            // Jumps do not count, but may be the first to give a name its number.
            b"jfi" => drop(files.resolve(value)?),
            b"jfn" | b"frfn" => drop(functions.resolve(value)?),
            b"jump" | b"jcnd" | b"rec" => {}
            _ => return Err(GARBLED),
        }
        Ok(())
    }

    /// `value` is the number of calls, and the position that they lead to.
    fn take_calls(&mut self, value: &[u8]) -> Result<(), Fault> {
        self.next = Next::CallCount;
        let mut words = words(value);
        let count = words.next().and_then(number).ok_or(GARBLED)?;
        let line = self.line_column.and_then(|column| self.position(words.nth(column)?));
        // Only the name holds beyond these calls. Without a place, they stay in the present one.
        let file = self.callee.file.take().or(self.line_file);
        let object = self.callee.object.take().or(self.place.object);
        let callee = Function { name: Some(self.callee.name.ok_or(GARBLED)?), file, object };
        let callee = self.sites.find(callee, file, line_number(line.unwrap_or(0)))?;
        self.next = Next::Calls { callee, count };
        Ok(())
    }

    /// A line's number: as it is, or as a step from that of the latest costs.
    #[inline]
    fn position(&self, word: &[u8]) -> Option<u64> {
        match word {
            b"*" => Some(self.line),
            [b'+', step @ ..] => Some(self.line.wrapping_add(number(step)?)),
            [b'-', step @ ..] => Some(self.line.wrapping_sub(number(step)?)),
            _ => number(word),
        }
    }

    /// That of the chosen event. Zeros at the end may be left out, and Cachegrind has written `.`.
    #[inline]
    fn cost<'t>(&self, mut costs: impl Iterator<Item = &'t [u8]>) -> Result<u64, Fault> {
        let event = self.event.as_ref().ok_or(GARBLED)?;
        let cost = costs.nth(event.column).filter(|&word| word != b".").map_or(Some(0), number);
        Ok(cost.ok_or(GARBLED)?.checked_mul(event.scale).ok_or_else(limits::overflow)?)
    }

    #[inline]
    fn take_costs(&mut self, text: &[u8]) -> Result<(), Fault> {
        let (mut words, next) = (words(text), std::mem::replace(&mut self.next, Next::OwnCost));
        for (column, word) in words.by_ref().take(self.positions).enumerate() {
            if Some(column) == self.line_column {
                self.line = self.position(word).ok_or(GARBLED)?;
            }
        }
        let cost = self.cost(words)?;
        let site = match self.site.filter(|_| !self.sites.symbols.wants_lines()) {
            Some(site) => site,
            None => {
                let function = self.function.ok_or(GARBLED)?;
                *self.site.insert(self.sites.find(
                    function,
                    self.line_file,
                    line_number(self.line),
                )?)
            }
        };
        let own = if matches!(next, Next::OwnCost) { cost } else { 0 };
        self.unconfirmed = Some(limits::add(self.unconfirmed.unwrap_or(0), own)?);
        Ok(match (next, self.writer) {
            (Next::CallCount, _) => return Err(GARBLED),
            (Next::OwnCost, Writer::Xdebug) => self.single_calls.add_cost(site.row, cost),
            (Next::Calls { .. }, Writer::Xdebug) => self.single_calls.add_callee(site.row),
            (Next::OwnCost, _) => self.graph.add_cost(site, cost),
            (Next::Calls { callee, count }, _) => self.graph.add_calls(site, callee, count, cost),
        }?)
    }
}

/// 0 stands for none.
fn line_number(position: u64) -> u32 {
    position.try_into().unwrap_or(0)
}
