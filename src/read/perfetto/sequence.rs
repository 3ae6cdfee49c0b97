//! What the packets of one writer share: interned text, defaults and private clocks.

use super::clocks::Clocks;
use super::id_map::IdMap;
use super::schema::interned_data::{
    DEBUG_ANNOTATION_NAMES, DEBUG_ANNOTATION_STRING_VALUES, EVENT_CATEGORIES, EVENT_NAMES,
};
use super::schema::{event_defaults, interned_text, packet_defaults};
use super::{Fault, Map};
use crate::base::ids::SymbolId;
use crate::base::limits::NAMES;
use crate::collect::Trace;
use crate::read::protobuf::{self, Garbled};

#[derive(Default)]
pub(super) struct Sequence {
    /// Whether packets that need the state can be read: from a reset until a loss.
    pub is_intact: bool,
    pub has_packets: bool,
    pub has_reported_loss: bool,
    pub clocks: Clocks,
    pub default_clock: Option<u64>,
    pub default_track: Option<u64>,
    /// The old way to say a sequence's thread, and its running time in microseconds.
    pub thread: Option<(i64, i64)>,
    pub microseconds: i64,
    /// By interning id.
    pub symbols: IdMap<SymbolId>,
    /// By field and interning id. Kept only where `--by` needs them.
    texts: Map<(u64, u64), String>,
}

impl Sequence {
    pub fn reset(&mut self) {
        let clocks = std::mem::take(&mut self.clocks);
        *self = Self {
            is_intact: true,
            has_packets: true,
            clocks,
            thread: self.thread,
            ..Self::default()
        };
    }

    pub fn take_defaults(&mut self, defaults: &[u8]) -> Result<(), Garbled> {
        let [event, clock] = protobuf::pick(
            defaults,
            [packet_defaults::TRACK_EVENT_DEFAULTS, packet_defaults::TIMESTAMP_CLOCK_ID],
        )?;
        let [track] = protobuf::pick(protobuf::bytes(event), [event_defaults::TRACK_UUID])?;
        (self.default_clock, self.default_track) =
            (clock.map(|field| field.value), track.map(|field| field.value));
        Ok(())
    }

    pub fn take_interned(
        &mut self,
        trace: &Trace,
        data: &[u8],
        keeps_texts: bool,
    ) -> Result<(), Fault> {
        protobuf::for_each_field(data, |field| {
            let is_text = keeps_texts
                && matches!(
                    field.number,
                    EVENT_CATEGORIES | DEBUG_ANNOTATION_NAMES | DEBUG_ANNOTATION_STRING_VALUES
                );
            if field.number == EVENT_NAMES {
                let [id, name] =
                    protobuf::pick(field.bytes, [interned_text::IID, interned_text::TEXT])?;
                self.symbols
                    .insert(protobuf::value(id), trace.symbols.named(protobuf::bytes(name))?);
            } else if is_text {
                let [id, text] =
                    protobuf::pick(field.bytes, [interned_text::IID, interned_text::TEXT])?;
                self.texts.insert((field.number, protobuf::value(id)), protobuf::text(text));
            }
            Ok(NAMES.check(self.symbols.len() + self.texts.len())?)
        })
    }

    pub fn text(&self, field: u64, id: u64) -> String {
        self.texts.get(&(field, id)).cloned().unwrap_or_default()
    }
}
