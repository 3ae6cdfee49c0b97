//! A `TrackEvent`, new style or legacy, to the begin or end of a slice.

use super::arguments::{arguments, categories};
use super::clocks::Clocks;
use super::packet::TrackEvent;
use super::schema::{clock_id, legacy_event, track_event};
use super::sequence::Sequence;
use super::thread_time::ThreadTime;
use super::threads::{Writer, id_text};
use super::tracks::TrackTable;
use crate::Fault;
use crate::scan::protobuf::{self, Garbled};
use selftime_core::base::error::Result;
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::collect::{Attribute, Trace};
use selftime_core::order::{ANY_NAME, Batch, Event, Kind, UNFINISHED};

pub(super) const NANOSECONDS_PER_MICROSECOND: i64 = 1000;

/// A `LegacyEvent`: an event of Chrome's JSON, carried over.
#[derive(Default)]
struct Legacy {
    phase: u8,
    name_id: Option<u64>,
    duration_us: Option<i64>,
    /// Of an async operation, and whether it holds only within the process.
    id: u64,
    is_id_local: bool,
    pid: Option<i64>,
    tid: Option<i64>,
}

impl Legacy {
    fn decode(bytes: &[u8]) -> Result<Self, Garbled> {
        use legacy_event::*;
        let wanted = [
            NAME_IID,
            PHASE,
            DURATION_US,
            UNSCOPED_ID,
            LOCAL_ID,
            GLOBAL_ID,
            PID_OVERRIDE,
            TID_OVERRIDE,
        ];
        let [name_id, phase, duration, id, local_id, global_id, pid, tid] =
            protobuf::pick(bytes, wanted)?.map(|field| field.map(|field| field.value));
        let [duration_us, pid, tid] = [duration, pid, tid].map(|it| it.map(|it| it as i64));
        let (id, is_id_local) = (id.or(local_id).or(global_id).unwrap_or(0), local_id.is_some());
        Ok(Self {
            phase: phase.unwrap_or(0) as u8,
            name_id,
            duration_us,
            id,
            is_id_local,
            pid,
            tid,
        })
    }
}

/// What one packet's event is read with.
pub(super) struct Slices<'a> {
    pub trace: &'a mut Trace,
    pub batch: &'a mut Batch,
    pub clocks: &'a mut Clocks,
    pub tracks: &'a mut TrackTable,
    pub sequence: &'a mut Sequence,
    pub writer: Writer,
    pub thread_time: ThreadTime,
}

impl Slices<'_> {
    /// `time` is the packet's. False: the event is no part of a slice.
    pub fn take(&mut self, bytes: &[u8], time: Option<i64>, position: u64) -> Result<bool, Fault> {
        let event = TrackEvent::decode(bytes)?;
        if let Some(delta) = event.delta_us {
            let sum = self.sequence.microseconds.checked_add(delta);
            self.sequence.microseconds = sum.ok_or(Garbled)?;
        }
        let legacy = event.legacy.map(Legacy::decode).transpose()?.unwrap_or_default();
        let phase = match event.kind {
            track_event::TYPE_SLICE_BEGIN => b'B',
            track_event::TYPE_SLICE_END => b'E',
            _ => legacy.phase,
        };
        let kind = match phase {
            b'B' | b'b' => Kind::Begin,
            b'E' | b'e' => Kind::End,
            b'X' => Kind::Complete,
            _ => return Ok(false),
        };
        let microseconds = event.delta_us.map(|_| self.sequence.microseconds).or(event.absolute_us);
        let time = microseconds.map_or(time, |it| self.monotonic_time(it)).ok_or(Garbled)?;
        let track = match legacy.tid {
            _ if matches!(phase, b'b' | b'e') && event.track.is_none() => {
                self.operation(bytes, &legacy)?
            }
            Some(tid) => self.other_thread(event.track, legacy.pid, tid)?,
            None => self.tracks.of_event(self.trace, self.sequence, event.track)?,
        };
        self.tracks.count_event(track, kind != Kind::End);
        let symbol = self.symbol(event.name, event.name_id.or(legacy.name_id), kind)?;
        let symbol = self.with_attributes(symbol, bytes, kind)?;
        if kind != Kind::End && self.trace.arguments.wants(symbol)? {
            // Garbled ones cost no call, so that the figures are those of any other view.
            let arguments = arguments(bytes, self.sequence, |_| true).unwrap_or_default();
            self.trace.arguments.add(position, &arguments)?;
        }
        // An async slice may end on another thread, whose clock is another.
        let ThreadTime { now, at_end } = self.thread_time;
        if let Some(value) = now.filter(|_| self.tracks.is_thread(track)) {
            self.trace.running.batch()?.push_reading(track, time, value);
        }
        if kind == Kind::Complete {
            let length =
                legacy.duration_us.and_then(|it| it.checked_mul(NANOSECONDS_PER_MICROSECOND));
            let end =
                length.filter(|&it| it >= 0).map_or(Some(UNFINISHED), |it| time.checked_add(it));
            if let Some((end, value)) = end.filter(|&end| end != UNFINISHED).zip(at_end) {
                self.trace.running.batch()?.push_reading(track, end, value);
            }
            // Their order in the file matters, which batches of edges need not keep.
            self.trace.push(Event::span(
                kind,
                track,
                symbol,
                time..end.ok_or(Garbled)?,
                position,
            ))?;
        } else {
            self.batch.push(Event::edge(kind, track, symbol, time, position));
        }
        Ok(true)
    }

    fn monotonic_time(&mut self, microseconds: i64) -> Option<i64> {
        let nanoseconds = microseconds.checked_mul(NANOSECONDS_PER_MICROSECOND)?;
        let clock = self.clocks.find(self.sequence.id, clock_id::MONOTONIC)?;
        // A clock has no negative readings, so those are counted back from its zero.
        self.clocks.common_time(clock, nanoseconds.max(0) as u64)?.checked_add(nanoseconds.min(0))
    }

    /// The process of the track that an event would be on.
    fn own_pid(&mut self, uuid: Option<u64>) -> Result<Box<str>> {
        let track = self.tracks.of_event(self.trace, self.sequence, uuid)?;
        Ok(self.trace.tracks.lock().get_mut(track).pid.clone())
    }

    fn operation(&mut self, event: &[u8], legacy: &Legacy) -> Result<TrackId, Fault> {
        let scope = if legacy.is_id_local { self.own_pid(None)? } else { Box::default() };
        let id = id_text(self.writer.machine, format_args!("{:#x}", legacy.id));
        Ok(self.trace.tracks.lock().operation(&categories(event, self.sequence)?, &id, &scope)?)
    }

    /// The thread of an event that is written on its behalf.
    fn other_thread(&mut self, uuid: Option<u64>, pid: Option<i64>, tid: i64) -> Result<TrackId> {
        let stated = pid.or(self.sequence.thread.filter(|_| uuid.is_none()).map(|(_, pid)| pid));
        let pid = stated.or(self.own_pid(uuid)?.parse().ok());
        let pid = pid.or(self.sequence.thread.map(|(_, pid)| pid)).unwrap_or(0);
        self.tracks.thread(self.trace, self.writer, [pid, tid])
    }

    fn symbol(&self, name: Option<&[u8]>, id: Option<u64>, kind: Kind) -> Result<SymbolId, Fault> {
        let is_end = kind == Kind::End;
        Ok(match (name, id) {
            (None | Some([]), None | Some(0)) if is_end => ANY_NAME,
            (Some(name), _) => self.trace.symbols.named(name)?,
            (None, Some(id)) => {
                self.sequence.symbol(id).or(is_end.then_some(ANY_NAME)).ok_or(Garbled)?
            }
            (None, None) => self.trace.symbols.named(b"")?,
        })
    }

    fn with_attributes(
        &self,
        symbol: SymbolId,
        event: &[u8],
        kind: Kind,
    ) -> Result<SymbolId, Fault> {
        let symbols = &self.trace.symbols;
        if symbols.attributes().is_empty() {
            return Ok(symbol);
        }
        let values = symbols.attributes().iter().map(|attribute| match attribute {
            Attribute::Argument(wanted) => {
                let is_wanted = |key: &str| {
                    symbols.offer_argument(key);
                    key == wanted
                };
                Ok(arguments(event, self.sequence, is_wanted)?.pop().unwrap_or_default().1)
            }
            Attribute::Category => categories(event, self.sequence),
        });
        let values = values.collect::<Result<Vec<_>, _>>()?;
        let value_of = |index: usize, _: &Attribute| values[index].clone();
        let name = (symbol != ANY_NAME).then(|| symbols.names.lock().bytes(symbol).to_vec());
        Ok(match kind {
            Kind::End => symbols.end_with_attributes(name.as_deref(), value_of)?,
            _ => symbols.with_attributes(&name.unwrap_or_default(), value_of)?,
        })
    }
}
