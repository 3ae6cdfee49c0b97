//! Collects the starts and ends of one track that come in time order. It walks them as they come,
//! and so stores none.

use super::{FileLabel, Nesting, SymbolTable};
use crate::base::error::{Error, Position, Result};
use crate::base::limits::DEPTH;
use crate::base::options::Options;
use crate::base::problem::Problems;
use crate::base::time::Unit;
use crate::walk::{Edge, Walker};

pub(crate) struct Log<'a> {
    pub symbols: SymbolTable,
    /// The log stops while calls are open.
    pub has_crashed: bool,
    /// An end names the last tick of its call, one before its time.
    pub has_inclusive_ends: bool,
    /// The number of functions that it states, or else its highest id + 1.
    pub list_length: u64,
    pub walker: Walker<'a>,
    nesting: Nesting,
    is_strict: bool,
    uses_fast_path: bool,
    has_calls: bool,
}

/// An error, with the index of the edge that caused it.
pub(crate) type EdgeError = (usize, Error);

impl<'a> Log<'a> {
    pub fn new(unit: Unit, options: &'a Options, file: FileLabel<'_>) -> Self {
        let symbols = SymbolTable::new(&options.filters);
        let mut walker = Walker::new(options, unit, symbols.names.clone());
        walker.begin_track(file.origin());
        Self {
            symbols,
            has_crashed: false,
            has_inclusive_ends: false,
            list_length: 0,
            uses_fast_path: options.resources.fast_paths && walker.walk.has_fast_path(),
            walker,
            nesting: Nesting::new(Position::Line),
            is_strict: options.strict,
            has_calls: false,
        }
    }

    pub fn has_calls(&self) -> bool {
        self.has_calls
    }

    pub fn problems(&mut self) -> &mut Problems {
        &mut self.nesting.problems
    }

    /// Takes the next edges, whose lines count from `first_line`.
    #[inline(never)]
    pub fn take(&mut self, edges: &[Edge], first_line: u64) -> Result<(), EdgeError> {
        if !self.has_calls
            && let Some(first) = edges.iter().position(|edge| !edge.is_end())
        {
            self.has_calls = true;
            self.walker.set_first_start(edges[first].time).map_err(|error| (first, error))?;
        }
        // Near the limit, only the plain path says where it is passed.
        let is_fast = self.uses_fast_path && self.nesting.depth() + edges.len() < DEPTH.most;
        let mut index = 0;
        loop {
            if is_fast {
                index += self.take_nested(&edges[index..], first_line).map_err(|it| (index, it))?;
            }
            let Some(edge) = edges.get(index) else { return Ok(()) };
            self.take_one(edge, first_line).map_err(|error| (index, error))?;
            index += 1;
        }
    }

    /// The fast path. Says how many edges it has taken.
    #[inline(never)]
    fn take_nested(&mut self, edges: &[Edge], first_line: u64) -> Result<usize> {
        let (taken, open) = self.walker.take_nested(edges.iter().copied())?;
        for (index, call) in open {
            let start = edges[index];
            let line = first_line + u64::from(start.line);
            self.nesting.keep_open(call, start.symbol(), start.time, line)?;
        }
        Ok(taken)
    }

    #[inline(always)]
    fn take_one(&mut self, edge: &Edge, first_line: u64) -> Result<()> {
        let (symbol, line) = (edge.symbol(), first_line + u64::from(edge.line));
        if edge.is_end() {
            let is_sound = self.nesting.end(&mut self.walker.walk, symbol, edge.time, line)?;
            return if is_sound || !self.is_strict { Ok(()) } else { Err(self.nesting.refusal()) };
        }
        let row = self.walker.filtered_row(symbol)?;
        self.nesting.start(&mut self.walker.walk, symbol, row, edge.time, line)
    }

    /// Ends at `time` the calls that are still open, and says whether there were any.
    pub fn close(&mut self, time: i64) -> Result<bool> {
        let were_open = self.nesting.depth() > 0;
        self.nesting.close_unclosed(&mut self.walker.walk, 0, time)?;
        Ok(were_open)
    }
}
