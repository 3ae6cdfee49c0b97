//! What the packets of one writer share: interned text, defaults and its thread.

use std::hint::select_unpredictable;

use super::Map;
use super::clocks::{ClockIndex, Clocks};
use super::id_map::IdMap;
use super::packet::Packet;
use super::schema::{clock_id, event_defaults, interned_data, interned_text, packet_defaults};
use crate::Fault;
use crate::scan::protobuf::{self, Garbled};
use selftime_core::base::error::{Position, Result};
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::limits::NAMES;
use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::collect::Trace;
use selftime_core::order::ANY_NAME;

#[derive(Clone, Copy, Default)]
pub(super) struct SequenceId {
    pub machine: u32,
    pub number: u32,
}

impl SequenceId {
    /// On the machine that records, it is the sequence's number.
    pub fn key(self) -> u64 {
        u64::from(self.machine) << 32 | u64::from(self.number)
    }
}

/// Where a sequence's latest plain event has gone, which spares the next looking that up.
#[derive(Default)]
pub(super) struct Route {
    /// That event's track and clock, and the count of packets on the plain path by then. A
    /// sequence begins with such a packet, so the default fits no event.
    pub key: (u64, u8, u64),
    pub clock: ClockIndex,
    pub track: TrackId,
    pub needs_counting: bool,
}

#[derive(Default)]
pub(super) struct Sequence {
    pub id: SequenceId,
    /// Whether packets that need the state can be read: from a reset until a loss.
    pub is_intact: bool,
    has_packets: bool,
    has_reported_loss: bool,
    default_clock_id: Option<u64>,
    default_clock: Option<ClockIndex>,
    pub default_track: Option<u64>,
    pub route: Route,
    /// The thread of events that name no track, and its `pid`.
    pub thread: Option<(TrackId, i64)>,
    /// What the old `timestamp_delta_us` adds to.
    pub microseconds: i64,
    /// By interning id.
    symbols: IdMap<SymbolId>,
    /// One of those ids, unless there are none.
    latest_id: u64,
    /// By field and interning id. Only the categories, unless arguments are asked for.
    texts: Map<(u64, u64), String>,
}

impl Sequence {
    pub fn new(id: SequenceId) -> Self {
        Self { id, ..Self::default() }
    }

    /// Follows a packet's marks of loss and of a fresh start. False: it cannot be understood.
    pub fn admits(
        &mut self,
        packet: &Packet<'_>,
        problems: &mut Problems,
        place: Position,
    ) -> bool {
        if packet.follows_loss && self.has_packets && !packet.is_first {
            problems.report(ProblemKind::LostEvents, place);
            (self.is_intact, self.has_reported_loss) = (false, true);
        }
        if packet.resets {
            *self = Self { is_intact: true, thread: self.thread, ..Self::new(self.id) };
        }
        self.has_packets = true;
        let lacks_state = packet.needs_state && !self.is_intact;
        // A ring buffer has overwritten the start of this sequence.
        if lacks_state && !std::mem::replace(&mut self.has_reported_loss, true) {
            problems.report(ProblemKind::LostEvents, place);
        }
        !lacks_state
    }

    /// Takes a packet's defaults and interned data.
    pub fn take_state(&mut self, packet: &Packet<'_>, trace: &Trace) -> Result<(), Fault> {
        let keeps_texts =
            !trace.symbols.attributes().is_empty() || trace.arguments.wanted.is_some();
        packet.defaults.map_or(Ok(()), |defaults| self.take_defaults(defaults))?;
        packet.interned.map_or(Ok(()), |data| self.take_interned(trace, data, keeps_texts))
    }

    fn take_defaults(&mut self, defaults: &[u8]) -> Result<(), Garbled> {
        use packet_defaults::*;
        let [event, clock] = protobuf::pick(defaults, [TRACK_EVENT_DEFAULTS, TIMESTAMP_CLOCK_ID])?;
        let [track] = protobuf::pick(protobuf::bytes(event), [event_defaults::TRACK_UUID])?;
        self.default_clock_id = clock.map(|field| field.value).filter(|&id| id != 0);
        self.default_clock = None;
        self.default_track = track.map(|field| field.value);
        Ok(())
    }

    fn take_interned(
        &mut self,
        trace: &Trace,
        data: &[u8],
        keeps_texts: bool,
    ) -> Result<(), Fault> {
        use interned_data::*;
        protobuf::for_each_field(data, |field| {
            let entry = || protobuf::pick(field.bytes, [interned_text::IID, interned_text::TEXT]);
            match field.number {
                EVENT_NAMES => {
                    let [id, name] = entry()?;
                    self.intern(protobuf::value(id), trace.symbols.named(protobuf::bytes(name))?)?;
                }
                EVENT_CATEGORIES | DEBUG_ANNOTATION_NAMES | DEBUG_ANNOTATION_STRING_VALUES
                    if keeps_texts || field.number == EVENT_CATEGORIES =>
                {
                    let [id, text] = entry()?;
                    self.texts.insert((field.number, protobuf::value(id)), protobuf::text(text));
                }
                _ => {}
            }
            Ok(NAMES.check(self.symbols.len() + self.texts.len())?)
        })
    }

    pub fn intern(&mut self, id: u64, symbol: SymbolId) -> Result<()> {
        self.symbols.insert(id, symbol);
        self.latest_id = id;
        NAMES.check(self.symbols.len() + self.texts.len())
    }

    /// The clock of this id, or else the default. `None`: a private clock without a snapshot.
    #[inline(always)]
    pub fn clock(&mut self, clocks: &mut Clocks, id: Option<u64>) -> Option<ClockIndex> {
        if let Some(id) = id {
            return clocks.find(self.id, id);
        }
        if self.default_clock.is_none() {
            let id = self.default_clock_id.unwrap_or(clock_id::BOOTTIME);
            self.default_clock = clocks.find(self.id, id);
        }
        self.default_clock
    }

    #[inline(always)]
    pub fn symbol(&self, id: u64) -> Option<SymbolId> {
        self.symbols.get(id).copied()
    }

    /// Zero stands for no id.
    #[inline(always)]
    pub fn symbol_or_any_name(&self, id: u32) -> SymbolId {
        // Begins have an id and ends have none, in no order that a branch could predict. So an
        // end looks up an id that is there, and takes the same branches.
        let known = select_unpredictable(id == 0, self.latest_id, id.into());
        select_unpredictable(id == 0, ANY_NAME, self.symbol(known).unwrap_or(ANY_NAME))
    }

    pub fn text(&self, field: u64, id: u64) -> String {
        self.texts.get(&(field, id)).cloned().unwrap_or_default()
    }
}
