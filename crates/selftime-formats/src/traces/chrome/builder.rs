//! What the fields of an event mean, whichever path has found them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::device;
use super::fields::{Field, Fields, UNREAD, arguments_of};
use super::ids::Ids;
use super::layout::Match;
use super::oddities::{self, LeftOut};
use super::places::Steps;
use crate::Fault;
use crate::scan::json;
use crate::writers::WRITER_HINT;
use selftime_core::base::error::{Position, Result};
use selftime_core::base::filters::Filters;
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::limits;
use selftime_core::base::matches::Matches;
use selftime_core::base::note::Notes;
use selftime_core::base::options::Options;
use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::base::time::{self, MICROSECONDS};
use selftime_core::collect::{ArgumentRecords, WantedSymbols};
use selftime_core::order::{Batch, Event, Kind, Link, RunningBatch, Switch, UNFINISHED};

/// What a block holds beside its calls. It is kept apart, since the block may turn out to have
/// begun in mid-event, and is then parsed again.
#[derive(Default)]
pub(super) struct Found {
    pub matches: Matches,
    pub problems: Problems,
    pub notes: Notes,
    /// clang's `Source` begins and ends, which pair up in the order of the file.
    pub sources: Vec<Event>,
    /// A process's or thread's name: `pid`, `tid` and the name.
    pub names: Vec<(String, Option<String>, String)>,
    /// Async tracks, with the process of one of their events.
    pub owners: Vec<(TrackId, String)>,
    /// By phase.
    pub skipped: BTreeMap<u8, u64>,
    /// Summaries and copies.
    pub summaries: u64,
    /// By what a note calls them.
    pub copies: BTreeMap<&'static str, u64>,
    pub arguments: ArgumentRecords,
    /// A `pid`, and the labels of that process.
    pub labels: Vec<(String, String)>,
    pub device_tracks: Vec<TrackId>,
    pub links: Vec<Link>,
    /// The keys of the calls' arguments, where rows go by some.
    pub keys: BTreeSet<String>,
}

pub(super) struct EventBuilder<'a> {
    pub batch: Batch,
    pub running: RunningBatch,
    pub found: Found,
    pub ids: Ids<'a>,
    counts_async: bool,
    takes_cpu_time: bool,
    filters: &'a Filters,
    /// The calls whose arguments are kept.
    wanted: Option<WantedSymbols>,
    /// The symbol of the call that the last event has started.
    started: Option<SymbolId>,
}

fn time_of(already_read: i64, text: &[u8], fields: &Fields, field: Field) -> Result<i64, Fault> {
    if already_read != UNREAD {
        return Ok(already_read);
    }
    let token = json::text(fields.token(text, field as usize));
    time::decimal(token.trim().as_bytes(), MICROSECONDS).ok_or(Fault::Unusable(()))
}

impl<'a> EventBuilder<'a> {
    pub fn new(ids: Ids<'a>, options: &'a Options) -> Self {
        let (batch, running, found) = Default::default();
        let (counts_async, takes_cpu_time) = (options.count_async, options.cpu_time);
        let wanted = WantedSymbols::new(options, &ids.symbols.names);
        Self {
            batch,
            running,
            found,
            ids,
            counts_async,
            takes_cpu_time,
            filters: &options.filters,
            wanted,
            started: None,
        }
    }

    pub fn clear(&mut self) {
        self.batch.clear();
        self.running.clear();
        self.found = Found::default();
    }

    /// Whether nothing is wanted of a call but its name, track and times.
    pub fn wants_only_calls(&self) -> bool {
        self.ids.goes_by_name()
            && self.wanted.is_none()
            && !self.takes_cpu_time
            && !self.filters.gpu
    }

    /// The fast path of [`take`](Self::take), where it [wants only calls](Self::wants_only_calls).
    /// `None` leaves the event to that.
    #[inline(always)]
    pub fn take_usual(
        &mut self,
        text: &[u8],
        event: &Match<'_>,
        steps: &Steps,
        offset: u64,
    ) -> Option<()> {
        let (call, [start, duration]) = (event.places.call.as_ref()?, event.times);
        let phase = call.phase(text, steps)?;
        let is_call = (phase == b'B') | (phase == b'E') | (phase == b'X');
        if !is_call
            || start == UNREAD
            || oddities::may_be_left_out(text, steps.range(call.category))
        {
            return None;
        }
        let track = self.ids.known_thread(call.ids(text, steps)?)?;
        let symbol = self.ids.known_symbol(text, steps.range(call.name), phase == b'E')?;
        self.batch.push(if phase == b'X' {
            let end =
                start.checked_add(duration).filter(|&end| (start..UNFINISHED).contains(&end))?;
            Event::span(Kind::Complete, track, symbol, start..end, offset)
        } else {
            Event::edge(edge_kind(phase), track, symbol, start, offset)
        });
        Some(())
    }

    pub fn take(&mut self, text: &[u8], fields: &Fields, offset: u64) -> Result<()> {
        let taken = match *fields.token(text, Field::Phase as usize) {
            [b'"', phase, b'"'] if (phase == b'B') | (phase == b'E') | (phase == b'X') => {
                self.take_call(text, fields, phase, offset)
            }
            _ => self.take_other(text, fields, offset),
        };
        match taken {
            Ok(()) => {}
            Err(Fault::Unusable(())) => {
                self.found.problems.report(ProblemKind::InvalidEvent, Position::Byte(offset))
            }
            Err(Fault::Failed(error)) => return Err(error.at(Position::Byte(offset))),
        }
        Ok(())
    }

    /// Takes an event on the plain path, which sees each layout and so each key of an argument.
    pub fn take_plain(&mut self, event: &[u8], fields: &Fields, offset: u64) -> Result<()> {
        self.started = None;
        self.take(event, fields, offset)?;
        if self.started.is_some() && self.ids.symbols.seeks_arguments() {
            self.found.keys.extend(arguments_of(event).into_iter().map(|(key, _)| key));
        }
        self.keep_arguments(event, offset)
    }

    /// Follows [`take`](Self::take), with the text of that event alone.
    pub fn keep_arguments(&mut self, event: &[u8], offset: u64) -> Result<()> {
        static ARGUMENTS: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(b"\"args\""));
        if let Some(wanted) = &mut self.wanted
            && let Some(symbol) = self.started.take()
            && wanted.has(symbol)?
            && ARGUMENTS.find(event).is_some()
        {
            self.found.arguments.add(offset, event);
        }
        Ok(())
    }

    fn take_call(
        &mut self,
        text: &[u8],
        fields: &Fields,
        phase: u8,
        offset: u64,
    ) -> Result<(), Fault> {
        if let Some(reason) = oddities::left_out(text, fields) {
            self.leave_out(reason);
            return Ok(());
        }
        let start = time_of(fields.start, text, fields, Field::Start)?;
        let track = self.ids.thread(text, fields)?;
        let symbol = self.ids.symbol(text, fields, phase == b'E')?;
        self.started = (phase != b'E').then_some(symbol);
        let event = if phase == b'X' {
            Event::span(Kind::Complete, track, symbol, start..end_of(start, text, fields)?, offset)
        } else {
            Event::edge(edge_kind(phase), track, symbol, start, offset)
        };
        self.batch.push(event);
        if fields.has(Field::Correlation) | self.filters.gpu {
            device::take(text, fields, &event, self.filters, &mut self.found);
        }
        if self.takes_cpu_time {
            self.take_cpu_time(text, fields, event);
        }
        Ok(())
    }

    #[inline(never)]
    fn take_cpu_time(&mut self, text: &[u8], fields: &Fields, event: Event) {
        let (Event { track, time, .. }, is_whole) = (event, event.is(Kind::Complete));
        if !is_whole && oddities::is_pause(fields.token(text, Field::Name as usize)) {
            let switch = if event.is(Kind::Begin) { Switch::Out } else { Switch::In };
            return self.running.push_switch(switch, track, time, event.position());
        }
        let value = |field| fields.has(field).then(|| time_of(UNREAD, text, fields, field).ok())?;
        let Some(start) = value(Field::ThreadStart) else { return };
        self.running.push_reading(track, time, start);
        if is_whole
            && event.end() != UNFINISHED
            && let Some(length) = value(Field::ThreadDuration).filter(|&length| length >= 0)
        {
            self.running.push_reading(track, event.end(), start.saturating_add(length));
        }
    }

    #[cold]
    fn leave_out(&mut self, reason: LeftOut) {
        self.found.summaries += 1;
        if let LeftOut::Copy(what) = reason {
            *self.found.copies.entry(what).or_default() += 1;
        }
    }

    fn take_other(&mut self, text: &[u8], fields: &Fields, offset: u64) -> Result<(), Fault> {
        let token = |field: Field| fields.token(text, field as usize);
        let phase = Some(token(Field::Phase)).filter(|it| it.starts_with(b"\"")).map(json::text);
        let &[phase] = phase.as_deref().unwrap_or("").as_bytes() else {
            return Err(Fault::Unusable(()));
        };
        let is_source =
            token(Field::Name) == b"\"Source\"" && token(Field::Category) == b"\"Source\"";
        match phase {
            b'B' | b'E' | b'X' => return self.take_call(text, fields, phase, offset),
            b'b' | b'e' if is_source || self.counts_async => {
                let kind = if phase == b'b' { Kind::Begin } else { Kind::End };
                let time = time_of(fields.start, text, fields, Field::Start)?;
                let symbol = self.ids.symbol(text, fields, kind == Kind::End)?;
                self.started = (kind == Kind::Begin).then_some(symbol);
                if is_source {
                    let track = self.ids.thread(text, fields)?;
                    self.found.sources.push(Event::edge(kind, track, symbol, time, offset));
                } else {
                    let track = self.ids.operation(text, fields)?;
                    self.found.owners.push((track, json::text(token(Field::Pid)).into_owned()));
                    self.batch.push(Event::edge(kind, track, symbol, time, offset));
                }
                return Ok(());
            }
            b'M' if matches!(token(Field::Name), b"\"thread_name\"" | b"\"process_name\"") => {
                let [pid, tid] = Ids::pid_and_tid(text, fields);
                let tid = (token(Field::Name) == b"\"thread_name\"").then_some(tid);
                self.found.names.push((pid, tid, json::text(token(Field::GivenName)).into_owned()));
            }
            b'M' if token(Field::Name) == b"\"process_labels\"" => {
                let [pid, labels] =
                    [Field::Pid, Field::Labels].map(|it| json::text(token(it)).into_owned());
                self.found.labels.push((pid, labels));
            }
            b'M' => {
                if let Some(hint) = oddities::overflow_event(token(Field::Name)) {
                    self.found.problems.report(ProblemKind::LostEvents, Position::Byte(offset));
                    self.found.notes.add_about(WRITER_HINT, hint, 1);
                }
            }
            _ => {}
        }
        *self.found.skipped.entry(phase).or_default() += 1;
        Ok(())
    }
}

#[inline(always)]
fn edge_kind(phase: u8) -> Kind {
    if phase == b'E' { Kind::End } else { Kind::Begin }
}

fn end_of(start: i64, text: &[u8], fields: &Fields) -> Result<i64, Fault> {
    let duration = match fields.has(Field::Duration) {
        true => time_of(fields.duration, text, fields, Field::Duration)?,
        false if fields.has(Field::ThreadDuration) => {
            time_of(UNREAD, text, fields, Field::ThreadDuration)?
        }
        false => -1,
    };
    if duration < 0 {
        return Ok(UNFINISHED);
    }
    Ok(start.checked_add(duration).filter(|&end| end != UNFINISHED).ok_or_else(limits::overflow)?)
}
