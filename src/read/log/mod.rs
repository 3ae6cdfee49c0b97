//! The event log: `{id}:start:{t}` and `{id}:end:{t}`.

mod entry;
mod fast_path;
mod parser;
mod tokens;

pub(crate) use entry::{Entry, Stamp, id_out_of_range, numeric_id, parse_entry};

use std::ops::Range;

use self::parser::{Parser, Record};
use super::counter::Counter;
use super::{Context, Head, Likeness};
use crate::base::error::{Error, ErrorKind, Position, Result};
use crate::base::limits::DEPTH;
use crate::base::names::Symbols;
use crate::base::time::Unit;
use crate::collect::Nesting;
use crate::input::{Block, Flow, Source, in_blocks};
use crate::profile::Profile;
use crate::walk::{Edge, Walker};

pub(super) fn resembles(head: &Head<'_>) -> Likeness {
    if !head.keys.is_empty() {
        return Likeness::of(head.has_key("logs") && head.keys.len() <= 2, false);
    }
    let starts_with_entry = |text: &[u8]| tokens::entries(text).next().is_some();
    let is_json_events =
        head.bytes.iter().filter(|byte| !byte.is_ascii_whitespace()).take(3).eq(b"[{\"");
    if is_json_events || head.bytes.iter().take(256).any(|&byte| byte < b'\t') {
        return Likeness::None;
    }
    let has_colons = |line: &[u8]| {
        let mut parts = line.rsplit(|&byte| byte == b':');
        let is_word = |part: &[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_alphabetic);
        parts.nth(1).is_some_and(|part| is_word(part.trim_ascii())) && parts.next().is_some()
    };
    let mentions_entry = ["start", "end"].iter().any(|word| head.contains(&format!(":{word}")));
    Likeness::of(
        starts_with_entry(head.bytes) || head.mostly(starts_with_entry),
        mentions_entry || head.contains("logs =") || head.mostly(has_colons),
    )
}

pub(super) fn read(
    source: &mut Source<'_>,
    Context { options, file }: Context<'_>,
) -> Result<Profile> {
    let clock = options.clock;
    let unit = if clock.exponent.is_some() || clock.hertz.is_some() {
        Unit::Nanoseconds
    } else {
        Unit::Ticks
    };
    let symbols = Symbols::default();
    let walker = Walker::new(options, unit, symbols.clone());
    let mut log = Log {
        uses_fast_path: options.resources.fast_paths && walker.walk.has_fast_path(),
        walker,
        nesting: Nesting::new(Position::Line),
        counter: clock.is_set().then(|| Counter::new(clock, 0)),
        is_inclusive: !options.exclusive_ends,
        is_strict: options.strict,
        previous: None,
        has_started: false,
        first_line: 1,
        is_list_closed: false,
        highest_id: None,
        stated_functions: None,
    };
    log.walker.begin_track(file.origin());
    let new_parser = || Parser::new(symbols.clone(), options.resources.fast_paths);
    in_blocks(source, &options.resources, new_parser, |parser, block| log.absorb(parser, block))?;

    if source.was_cut() {
        log.nesting.problems.report_truncation(Position::Line(log.first_line));
    }
    let mut profile = log.finish(source.was_cut())?;
    if options.filters.selects_tracks() {
        // The log's one track has neither name nor id, so no filter can mean it.
        profile = Walker::new(options, unit, Symbols::default()).finish()?;
    }
    if let Some(steps) = &mut profile.steps {
        steps.has_inclusive_ends = !options.exclusive_ends && unit == Unit::Ticks;
    }
    Ok(profile)
}

struct Log<'a> {
    walker: Walker<'a>,
    nesting: Nesting,
    counter: Option<Counter>,
    is_inclusive: bool,
    is_strict: bool,
    uses_fast_path: bool,
    previous: Option<Stamp>,
    has_started: bool,
    /// The number of the next block's first line.
    first_line: u64,
    is_list_closed: bool,
    highest_id: Option<u64>,
    stated_functions: Option<u64>,
}

impl Log<'_> {
    fn absorb(&mut self, parser: &mut Parser, block: &Block<'_>) -> Result<Flow> {
        let refusal = self.check_count(parser, block.bytes);
        let sound = refusal.as_ref().err().map_or(parser.records.len(), |(index, _)| *index);
        if let Err((index, error)) = self.take_all(&mut parser.records[..sound]) {
            let line = Position::Line(self.first_line + u64::from(parser.records[index].line));
            let range = tokens::entries(block.bytes).nth(index).map(|entry| entry.range);
            return Err(error.showing(block.bytes, range.unwrap_or_default()).at(line));
        }
        refusal.map_err(|(_, error)| error)?;
        self.is_list_closed = parser.closes_list.unwrap_or(self.is_list_closed);
        self.highest_id = self.highest_id.max(parser.highest_id);
        self.first_line += u64::from(parser.lines);
        match parser.failure.take() {
            Some(error) => Err(error.at(Position::Line(self.first_line))),
            None => Ok(Flow::More),
        }
    }

    /// Takes `n`, and holds the ids after it to it. An error comes with the number of sound records.
    fn check_count(&mut self, parser: &Parser, text: &[u8]) -> Result<(), (usize, Error)> {
        let placed = |error: Error, range: Range<usize>| {
            let line = self.first_line + tokens::line_breaks(&text[..range.start]);
            error.at(Position::Line(line)).showing(text, range)
        };
        let (mut bound_from, mut misplaced) = (0, None);
        for (count, before) in &parser.counts {
            if self.stated_functions.is_some()
                || (count.is_bare && (*before > 0 || self.previous.is_some()))
            {
                misplaced = Some((*before, placed(count.misplaced(), count.range.clone())));
                break;
            }
            (self.stated_functions, bound_from) = (Some(count.value), *before);
        }
        let beyond =
            self.stated_functions.filter(|&n| parser.highest_id >= Some(n)).and_then(|n| {
                let mut entries = tokens::entries(text).enumerate().skip(bound_from);
                let (index, entry) = entries.find(|(_, entry)| numeric_id(&entry.id) >= Some(n))?;
                Some((index, placed(id_out_of_range(&entry.id, n), entry.range)))
            });
        misplaced.into_iter().chain(beyond).min_by_key(|(index, _)| *index).map_or(Ok(()), Err)
    }

    /// An error comes with the index of its record.
    fn take_all(&mut self, records: &mut [Record]) -> Result<(), (usize, Error)> {
        let timed = self.set_times(records);
        let usable = timed.as_ref().err().map_or(records.len(), |(index, _)| *index);
        if !self.has_started
            && let Some(first) = records[..usable].iter().position(|record| !record.stamp().is_end)
        {
            self.has_started = true;
            self.walker.set_first_start(records[first].time).map_err(|error| (first, error))?;
        }
        self.walk(&records[..usable]).and(timed)
    }

    /// Checks the order of the records, and turns their ticks into instants.
    #[inline(never)]
    fn set_times(&mut self, records: &mut [Record]) -> Result<(), (usize, Error)> {
        let (mut previous, is_inclusive) = (self.previous, self.is_inclusive);
        let mut records = records.iter_mut().enumerate();
        let mut follow = |stamp: Stamp| stamp.follow(previous.replace(stamp), is_inclusive);
        let result = match &mut self.counter {
            None => records.try_for_each(|(index, record)| {
                record.time = follow(record.stamp()).map_err(|error| (index, error))?;
                Ok(())
            }),
            Some(counter) => records.try_for_each(|(index, record)| {
                let instant = counter
                    .unwrap(record.time)
                    .and_then(|tick| follow(Stamp { tick, ..record.stamp() }));
                record.time = instant
                    .and_then(|instant| counter.time(instant.into()))
                    .map_err(|error| (index, error))?;
                Ok(())
            }),
        };
        self.previous = previous;
        result
    }

    #[inline(never)]
    fn walk(&mut self, records: &[Record]) -> Result<(), (usize, Error)> {
        // Near the limit, only the plain path says where it is passed.
        let is_fast = self.uses_fast_path && self.nesting.depth() + records.len() < DEPTH.most;
        let mut index = 0;
        loop {
            if is_fast {
                index = self.take_nested(records, index)?;
            }
            let Some(record) = records.get(index) else { return Ok(()) };
            self.take(record).map_err(|error| (index, error))?;
            index += 1;
        }
    }

    /// The fast path, from the record `first` on. Says where it stopped.
    #[inline(never)]
    fn take_nested(&mut self, records: &[Record], first: usize) -> Result<usize, (usize, Error)> {
        let records = &records[first..];
        let edge =
            |it: &Record| Edge { time: it.time, symbol: it.symbol(), is_end: it.stamp().is_end };
        let (taken, open) =
            self.walker.take_nested(records.iter().map(edge)).map_err(|error| (first, error))?;
        for (index, call) in open {
            let start = records[index];
            let line = self.first_line + u64::from(start.line);
            let kept = self.nesting.keep_open(call, start.symbol(), start.time, line);
            kept.map_err(|error| (first + index, error))?;
        }
        Ok(first + taken)
    }

    #[inline(always)]
    fn take(&mut self, record: &Record) -> Result<()> {
        let (symbol, line) = (record.symbol(), self.first_line + u64::from(record.line));
        if record.stamp().is_end {
            let is_sound = self.nesting.end(&mut self.walker.walk, symbol, record.time, line)?;
            return if is_sound || !self.is_strict { Ok(()) } else { Err(self.nesting.refusal()) };
        }
        let filtered = self.walker.filtered_row(symbol)?;
        self.nesting.start(&mut self.walker.walk, symbol, filtered, record.time, line)
    }

    fn converted(&self, time: i64) -> Result<i64> {
        self.counter.as_ref().map_or(Ok(time), |counter| counter.time(time.into()))
    }

    fn finish(mut self, was_cut: bool) -> Result<Profile> {
        let Some(last) = self.previous.filter(|_| self.has_started) else {
            let kind = if was_cut { ErrorKind::Malformed } else { ErrorKind::NoCalls };
            let held =
                if self.previous.is_some() { "ends without a start" } else { "no whole entry" };
            return Err(Error::new(kind, format!("the log has no calls; it holds {held}"))
                .with_fix("write entries such as 0:start:0 and 0:end:5"));
        };
        let end =
            self.converted(Stamp { is_end: true, ..last }.follow(None, self.is_inclusive)?)?;
        let has_crashed = !self.is_list_closed && self.nesting.depth() > 0;
        self.nesting.close_unclosed(&mut self.walker.walk, 0, end)?;
        let mut profile = self.walker.finish()?;
        profile.problems = self.nesting.problems;
        profile.is_incomplete = has_crashed;
        let implied = self.highest_id.map_or(0, |id| id.saturating_add(1));
        profile.list_length = self.stated_functions.unwrap_or(implied);
        Ok(profile)
    }
}
