//! The event log: `{id}:start:{t}` and `{id}:end:{t}`.

mod cut;
mod entry;
mod fast_path;
mod order;
mod parser;
mod paste;
mod tokens;

use entry::{Stamp, numeric_id, parse_entry};
use selftime_core::profile::list::id_out_of_range;

use std::ops::Range;

use self::parser::Parser;
use crate::logs::counter::Counter;
use crate::{Context, Head, Likeness};
use selftime_core::base::error::{Error, ErrorKind, Position, Result};
use selftime_core::base::options::Resources;
use selftime_core::base::time::Unit;
use selftime_core::collect::{Collector, Entry, EntryError, Example, Log, outline_entries};
use selftime_core::input::{Block, Flow, Source, in_blocks};

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    if !head.keys.is_empty() {
        return Likeness::of(head.has_key("logs") && head.keys.len() <= 2, has_pasted_keys(head));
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

/// A test case as JSON, with its answer.
fn has_pasted_keys(head: &Head<'_>) -> bool {
    head.has_key("logs") && head.contains(":start:")
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let pasted = paste::examples(source, context.options)?;
    if pasted.is_empty() {
        return Ok(Collector::Log(Box::new(read_log(source, context, 1, None)?)));
    }
    let examples = pasted.into_iter().map(|pasted| {
        let (mut source, line) = (Source::plain(pasted.log.as_bytes(), 0), pasted.first_line);
        let log = read_log(&mut source, context, line, pasted.functions)?;
        Ok(Example { log, line, answers: pasted.answers })
    });
    Ok(Collector::Examples(examples.collect::<Result<_>>()?))
}

fn read_log(
    source: &mut Source<'_>,
    Context { options, file, .. }: Context<'_>,
    first_line: u64,
    stated_functions: Option<u64>,
) -> Result<Log> {
    let clock = options.clock;
    let unit = if clock.exponent.is_some() || clock.hertz.is_some() {
        Unit::Nanoseconds
    } else {
        Unit::Ticks
    };
    let mut reader = Reader {
        log: Log::new(unit, options, file),
        counter: clock.is_set().then(|| Counter::new(clock, 0)),
        is_inclusive: !options.exclusive_ends,
        uses_fast_path: options.resources.fast_paths,
        previous: None,
        first_line,
        is_list_closed: false,
        is_cut: false,
        highest_id: None,
        stated_functions,
        stated_entries: None,
        entries: 0,
    };
    reader.log.has_inclusive_ends = !options.exclusive_ends && unit == Unit::Ticks;
    let symbols = reader.log.symbols.names.clone();
    let new_parser = || Parser::new(symbols.clone(), options);
    // A log is walked as it is read, so its blocks must leave room in the cache for the figures.
    let block_size = options.resources.block_size.div_ceil(2);
    let resources = Resources { block_size, ..options.resources.clone() };
    let parsers =
        in_blocks(source, &resources, new_parser, |parser, block| reader.absorb(parser, block))?;
    reader.log.stretches = parsers.into_iter().map(|parser| parser.stretch).collect();
    reader.finish(source.was_cut())
}

struct Reader {
    log: Log,
    counter: Option<Counter>,
    is_inclusive: bool,
    uses_fast_path: bool,
    previous: Option<Stamp>,
    /// The number of the next block's first line.
    first_line: u64,
    is_list_closed: bool,
    /// The last entry lacks its line break and cannot be taken.
    is_cut: bool,
    highest_id: Option<u64>,
    stated_functions: Option<u64>,
    stated_entries: Option<u64>,
    entries: u64,
}

impl Reader {
    fn absorb(&mut self, parser: &mut Parser, block: &Block<'_>) -> Result<Flow> {
        parser.is_absorbed = true;
        let refusal = self.check_count(parser, block.bytes);
        let sound = refusal.as_ref().err().map_or(parser.entries.len(), |(index, _)| *index);
        let range = |index| tokens::entries(block.bytes).nth(index).map_or(0..0, |it| it.range);
        let first_line = self.first_line;
        let placed = |(index, error): EntryError, entries: &[Entry]| {
            let line = Position::Line(first_line + u64::from(entries[index].line));
            error.showing(block.bytes, range(index)).at(line)
        };
        let disorder = self.take(parser, sound).map_err(|it| placed(it, &parser.entries))?;
        if let Some((index, error)) = disorder {
            self.excuse(placed((index, error), &parser.entries), block, range(index).start)?;
        } else if let Err((index, error)) = refusal {
            // What is left of `12:end:5` looks like a number of functions.
            match parser.counts.last().filter(|(it, before)| it.is_bare && *before == index) {
                Some((count, _)) => self.excuse(error, block, count.range.start)?,
                None => return Err(error),
            }
        }
        self.entries += sound as u64;
        self.is_list_closed = parser.closes_list.unwrap_or(self.is_list_closed);
        self.highest_id = self.highest_id.max(parser.highest_id);
        self.first_line += u64::from(parser.lines);
        if let Some(error) = parser.failure.take() {
            self.excuse(error.at(Position::Line(self.first_line)), block, parser.failed_at)?;
        }
        Ok(Flow::More)
    }

    /// Gives back the error of the entry at `start`, unless a cut explains it.
    fn excuse(&mut self, error: Error, block: &Block<'_>, start: usize) -> Result<()> {
        self.is_cut = error.kind() == ErrorKind::Malformed
            && self.log.has_calls()
            && cut::may_be_cut(block, start);
        if self.is_cut { Ok(()) } else { Err(error) }
    }

    /// Takes `n`, and holds the ids after it to it. An error comes with the number of sound entries.
    fn check_count(&mut self, parser: &Parser, text: &[u8]) -> Result<(), EntryError> {
        let placed = |error: Error, range: Range<usize>| {
            let line = self.first_line + tokens::line_breaks(&text[..range.start]);
            error.at(Position::Line(line)).showing(text, range)
        };
        let (mut bound_from, mut misplaced) = (0, None);
        for (count, before) in &parser.counts {
            let is_at_top = count.is_bare && *before == 0 && self.previous.is_none();
            // Judges give the number of entries on the line after `n`.
            if is_at_top && self.stated_functions.is_some() && self.stated_entries.is_none() {
                self.stated_entries = Some(count.value);
                continue;
            }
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

    /// Takes the first entries of the parser, as far as they are `sound` and in order, and gives the
    /// first that is out of order.
    fn take(
        &mut self,
        parser: &mut Parser,
        sound: usize,
    ) -> Result<Option<EntryError>, EntryError> {
        let (entries, outline) = (&mut parser.entries, &mut parser.stretch.outline);
        let timed = match parser.outlined {
            _ if sound == 0 => return Ok(None),
            Some([first, last]) => {
                let seam = first.follow(self.previous, self.is_inclusive);
                seam.map(|_| self.previous = Some(last)).map_err(|fault| (0, fault.into()))
            }
            None => order::set_times(
                &mut entries[..sound],
                &mut self.previous,
                self.is_inclusive,
                self.counter.as_mut(),
            ),
        };
        let usable = &entries[..timed.as_ref().err().map_or(sound, |(index, _)| *index)];
        if !self.uses_fast_path {
            outline.of_nothing(usable.len());
        } else if parser.outlined.is_none() || usable.len() < entries.len() {
            outline_entries(outline, usable);
        }
        self.log.take(usable, self.first_line, &mut parser.stretch).map(|()| timed.err())
    }

    fn converted(&self, time: i64) -> Result<i64> {
        self.counter.as_ref().map_or(Ok(time), |counter| counter.time(time.into()))
    }

    fn finish(mut self, was_cut: bool) -> Result<Log> {
        let Some(last) = self.previous.filter(|_| self.log.has_calls()) else {
            let kind = if was_cut { ErrorKind::Malformed } else { ErrorKind::NoCalls };
            let held =
                if self.previous.is_some() { "ends without a start" } else { "no whole entry" };
            return Err(Error::new(kind, format!("the log has no calls; it holds {held}"))
                .with_fix("write entries such as 0:start:0 and 0:end:5"));
        };
        let end =
            self.converted(Stamp { is_end: true, ..last }.follow(None, self.is_inclusive)?)?;
        self.log.has_crashed = self.log.close(end)? && !self.is_list_closed;
        if was_cut || self.is_cut {
            self.log.reporter.problems.report_truncation(Position::Line(self.first_line));
        }
        if let Some(stated) = self.stated_entries.filter(|&it| it != self.entries && !self.is_cut) {
            let cause = format!(
                "the second number announces {stated} entries, and the log has {}",
                self.entries
            );
            return Err(Error::malformed(cause).with_fix("mend that number, or remove it"));
        }
        let implied = self.highest_id.map_or(0, |id| id.saturating_add(1));
        self.log.list_length = self.stated_functions.unwrap_or(implied);
        Ok(self.log)
    }
}
