//! The lines of one block to records.

use std::ops::Range;

use super::fast_path::{self, Form};
use super::line::{Body, GraphLine, is_remark};
use super::tasks::{Origin, Task};
use crate::scan::cache::Cache;
use crate::scan::lines::{Findings, Line, LineParser, Lines};
use crate::traces::kernel_text::lost_events;
use selftime_core::base::error::{Position, Result};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::SymbolTable;
use selftime_core::order::ANY_NAME;

/// Past this many, a parser forgets its origins.
const MOST_ORIGINS: usize = 1 << 16;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Action {
    #[default]
    Entry,
    Leaf,
    Exit,
    /// The next of the block's switches.
    Switch,
    Loss,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    pub step: Action,
    /// [`ANY_NAME`] for an exit that names no function.
    pub symbol: SymbolId,
    /// An index into the parser's origins.
    pub origin: u32,
    pub indent: u32,
    pub line: u64,
    pub time: Option<i64>,
    pub duration: Option<u64>,
}

pub(super) struct Parser {
    pub records: Vec<Record>,
    /// From one task to another.
    pub switches: Vec<(Task, Task)>,
    pub origins: Vec<Origin>,
    symbols: SymbolTable,
    names: Cache<SymbolId>,
    origin_indices: Cache<u32>,
    has_fast_path: bool,
    has_wide_columns: bool,
    /// The spellings that the fast path knows.
    origin_columns: Cache<(u32, Form)>,
    calls: Cache<(Action, SymbolId)>,
}

impl Parser {
    pub fn new(symbols: SymbolTable, has_fast_path: bool) -> Self {
        let (records, switches, origins, names) = Default::default();
        let (origin_indices, has_wide_columns, origin_columns, calls) = Default::default();
        Self {
            records,
            switches,
            origins,
            symbols,
            names,
            origin_indices,
            has_fast_path,
            has_wide_columns,
            origin_columns,
            calls,
        }
    }

    /// `None` where the line needs the plain path.
    #[inline(always)]
    fn fast_record(&mut self, line: Line<'_>) -> Option<Record> {
        let (bars, call) = fast_path::find_call(line, self.has_wide_columns)?;
        // This may wait for memory, so it starts before the work on the columns.
        let known_call = match line.block[call.clone()] {
            [b'}'] => Some((Action::Exit, ANY_NAME)),
            _ => self.calls.get_within(line.block, call.clone()),
        };
        self.has_wide_columns |= known_call.is_none() && line.block[call.clone()].contains(&b'|');
        let fast_path::Parts { form, time, origin, duration } = fast_path::cut(line, bars)?;
        let known = self.origin_columns.get_within(line.block, origin.clone());
        let (origin, known_form) = known.or_else(|| self.learn_origin(line.block, origin, form))?;
        let indent = (call.start - bars.last - 1) as u32;
        let (step, symbol) = known_call.or_else(|| self.learn_call(&line.block[call]))?;
        let line = line.number;
        (known_form == form).then_some(Record {
            step,
            symbol,
            origin,
            indent,
            line,
            time,
            duration,
        })
    }

    #[cold]
    fn learn_origin(&mut self, block: &[u8], at: Range<usize>, form: Form) -> Option<(u32, Form)> {
        let spelling = block.get(at)?;
        let sample = fast_path::sample_line(&String::from_utf8_lossy(spelling), form)?;
        let origin = self.origin(&GraphLine::parse(&sample)?);
        Some(self.origin_columns.insert(spelling, (origin, form)))
    }

    #[inline(never)]
    fn learn_call(&mut self, spelling: &[u8]) -> Option<(Action, SymbolId)> {
        let text = String::from_utf8_lossy(spelling);
        let call = self.call(&fast_path::body_of(&text)?).ok()??;
        Some(self.calls.insert(spelling, call))
    }

    fn call(&mut self, body: &Body<'_>) -> Result<Option<(Action, SymbolId)>> {
        let (step, name) = match *body {
            Body::Entry(name) => (Action::Entry, name.as_bytes()),
            Body::Leaf(name) => (Action::Leaf, name.as_bytes()),
            Body::Exit(Some(name)) => (Action::Exit, name.as_bytes()),
            Body::Exit(None) => return Ok(Some((Action::Exit, ANY_NAME))),
            Body::Switch(..) | Body::Nothing => return Ok(None),
        };
        let symbol = match self.names.get(name) {
            Some(symbol) => symbol,
            None => self.names.insert(name, self.symbols.named(name)?),
        };
        Ok(Some((step, symbol)))
    }

    fn origin(&mut self, line: &GraphLine<'_>) -> u32 {
        let key = format!("{:?} {:?}", line.cpu, line.task);
        self.origin_indices.get(key.as_bytes()).unwrap_or_else(|| {
            self.origins.push(Origin::new(line.cpu, line.task.map(Task::from)));
            self.origin_indices.insert(key.as_bytes(), self.origins.len() as u32 - 1)
        })
    }

    #[inline(never)]
    fn take_plain(&mut self, text: Line<'_>, found: &mut Findings) -> Result<()> {
        let record = Record { line: text.number, ..Record::default() };
        if let Some(count) = lost_events(text.text()) {
            found.problems.report_many(ProblemKind::LostEvents, Position::Line(text.number), count);
            self.records.push(Record { step: Action::Loss, ..record });
            return Ok(());
        }
        let decoded = String::from_utf8_lossy(text.text());
        let Some(line) = GraphLine::parse(&decoded) else {
            match (is_remark(&decoded), text.is_ended()) {
                (true, _) => {}
                (false, true) => found.report(ProblemKind::InvalidEvent, text.number),
                (false, false) => found.report(ProblemKind::Truncated, text.number),
            }
            return Ok(());
        };
        if let Body::Switch(from, to) = line.body {
            self.switches.push((from.into(), to.into()));
            let origin = self.origin(&line);
            self.records.push(Record { step: Action::Switch, origin, ..record });
        } else if let Some((step, symbol)) = self.call(&line.body)? {
            let (origin, indent) = (self.origin(&line), line.indent as u32);
            let GraphLine { time, duration, .. } = line;
            self.records.push(Record { step, symbol, origin, indent, time, duration, ..record });
        }
        Ok(())
    }
}

impl LineParser for Parser {
    fn clear(&mut self) {
        self.records.clear();
        self.switches.clear();
        if self.origins.len() > MOST_ORIGINS {
            (self.origins, self.origin_indices, self.origin_columns) = Default::default();
        }
    }

    #[inline(always)]
    fn take(&mut self, line: Line<'_>, _: &mut Lines<'_>, found: &mut Findings) -> Result<()> {
        if self.has_fast_path
            && let Some(record) = self.fast_record(line)
        {
            self.records.push(record);
            return Ok(());
        }
        self.take_plain(line, found)
    }
}
