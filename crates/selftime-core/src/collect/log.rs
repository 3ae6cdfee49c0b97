//! Collects the starts and ends of one track that come in time order. They are walked as they come,
//! and so none is stored.

use super::{FileLabel, SymbolTable};
use crate::base::error::{Error, Position, Result};
use crate::base::ids::SymbolId;
use crate::base::options::Options;
use crate::base::problem::ProblemKind;
use crate::base::time::Unit;
use crate::order::{Nesting, Reporter, end_refused};
use crate::walk::{Dispatcher, Edge, Outline, Stretch};

/// A start or an end in a log.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub time: i64,
    /// The symbol, and below it whether this is an end.
    tag: u32,
    /// Counted from the first of its stretch.
    pub line: u32,
}

impl Entry {
    #[inline(always)]
    pub fn new(symbol: SymbolId, is_end: bool, time: i64, line: u32) -> Self {
        Self { time, tag: symbol.0 << 1 | u32::from(is_end), line }
    }

    #[inline(always)]
    fn symbol(&self) -> SymbolId {
        SymbolId(self.tag >> 1)
    }

    #[inline(always)]
    pub fn is_end(&self) -> bool {
        self.tag & 1 == 1
    }
}

/// Finds the calls among `entries` that need no repair. Any thread can do that at any time.
#[inline(never)]
pub fn outline_entries(outline: &mut Outline, entries: &[Entry]) {
    outline.of_edges(entries, |entry| Edge {
        time: entry.time,
        symbol: entry.symbol(),
        name: entry.symbol(),
        is_end: entry.is_end(),
        must_match: entry.is_end(),
    });
}

/// An error, with the index of the entry that caused it.
pub type EntryError = (usize, Error);

/// One example of the classic problem, from a paste.
pub struct Example {
    pub log: Log,
    pub line: u64,
    /// What the paste says its answer is.
    pub answers: Vec<Vec<u64>>,
}

pub struct Log {
    pub symbols: SymbolTable,
    /// The log stops while calls are open.
    pub has_crashed: bool,
    /// An end names the last tick of its call, one before its time.
    pub has_inclusive_ends: bool,
    /// The number of functions that it states, or else its highest id + 1.
    pub list_length: u64,
    pub reporter: Reporter,
    pub dispatcher: Dispatcher,
    /// What each thread has walked.
    pub stretches: Vec<Stretch>,
    nesting: Nesting,
    is_strict: bool,
    has_threads: bool,
    has_calls: bool,
}

impl Log {
    pub fn new(unit: Unit, options: &Options, file: FileLabel<'_>) -> Self {
        let symbols = SymbolTable::new(&options.filters);
        let dispatcher = Dispatcher::on_track(options, unit, symbols.names.clone(), file.origin());
        Self {
            reporter: Reporter::new(Position::Line, symbols.names.clone()),
            symbols,
            has_crashed: false,
            has_inclusive_ends: false,
            list_length: 0,
            dispatcher,
            stretches: Vec::new(),
            nesting: Nesting::default(),
            is_strict: options.strict,
            has_threads: options.resources.jobs() > 1,
            has_calls: false,
        }
    }

    pub fn has_calls(&self) -> bool {
        self.has_calls
    }

    /// Takes the next entries, whose lines count from `first_line` and whose outline the `stretch`
    /// holds. What that is left with, its thread must [walk](Stretch::walk).
    pub fn take(
        &mut self,
        entries: &[Entry],
        first_line: u64,
        stretch: &mut Stretch,
    ) -> Result<(), EntryError> {
        self.begin_stretch(self.has_threads && self.has_calls).map_err(|error| (0, error))?;
        if !self.has_calls
            && let Some(first) = entries.iter().position(|entry| !entry.is_end())
        {
            self.has_calls = true;
            self.dispatcher.set_first_start(entries[first].time).map_err(|error| (first, error))?;
        }
        for part in stretch.outline.parts() {
            let mut plain = part.events.start..entries.len().min(part.events.end + 1);
            if Dispatcher::has_room_for_nested(self.nesting.depth()) {
                let taken = self.dispatcher.take_nested(&stretch.outline, part.calls.clone());
                taken.map_err(|error| (plain.start, error))?;
                plain.start = part.events.end;
            }
            for index in plain {
                self.take_one(&entries[index], first_line).map_err(|error| (index, error))?;
            }
        }
        self.dispatcher.end_stretch(stretch);
        Ok(())
    }

    fn begin_stretch(&mut self, may_share: bool) -> Result<()> {
        self.dispatcher.begin_stretch(may_share, self.nesting.depth(), || self.nesting.open_calls())
    }

    fn take_one(&mut self, entry: &Entry, first_line: u64) -> Result<()> {
        let (name, line) = (entry.symbol(), first_line + u64::from(entry.line));
        let Self { nesting, dispatcher, reporter, .. } = self;
        if !entry.is_end() {
            return nesting.start(dispatcher, name, entry.time, line);
        }
        if nesting.end(dispatcher, name, entry.time, line, reporter)? || !self.is_strict {
            return Ok(());
        }
        let skipped = reporter.problems.first().filter(|it| it.kind() == ProblemKind::UnclosedCall);
        Err(end_refused(skipped.map(|call| call.position())))
    }

    /// Ends at `time` the calls that are still open, and says whether there were any.
    pub fn close(&mut self, time: i64) -> Result<bool> {
        let were_open = self.nesting.depth() > 0;
        self.begin_stretch(false)?;
        self.nesting.close_unclosed(&mut self.dispatcher, 0, time, &mut self.reporter)?;
        Ok(were_open)
    }
}
