//! The CPU time that a thread has read with each of its track events.
//!
//! It is the value of a counter that travels with the event or, in old traces, a field of the
//! event. Either may be a difference from the sequence's previous value.

use super::Map;
use super::packet::Packet;
use super::schema::{
    counter_descriptor, event_defaults, legacy_event, packet_defaults, thread_descriptor,
    trace_packet, track_descriptor, track_event,
};
use super::sequence::SequenceId;
use super::slices::NANOSECONDS_PER_MICROSECOND;
use crate::Fault;
use crate::scan::protobuf::{self, Garbled};
use selftime_core::base::limits::TRACKS;

/// Perfetto's own limit on the counters that travel with one event.
const MOST_COUNTERS: usize = 8;

/// In nanoseconds: at the event and, if that is a whole slice, at its end.
#[derive(Clone, Copy, Default)]
pub(super) struct ThreadTime {
    pub now: Option<i64>,
    pub at_end: Option<i64>,
}

#[derive(Clone, Copy)]
struct Counter {
    multiplier: i64,
    is_incremental: bool,
}

#[derive(Default)]
struct SequenceState {
    default_counters: Vec<u64>,
    /// The uuid of the counter that it has last added to, and that counter's value.
    sum: (u64, i64),
    /// What the old `thread_time_delta_us` adds to.
    microseconds: i64,
}

#[derive(Default)]
pub(super) struct ThreadTimes {
    /// The counters of thread time, by machine and uuid.
    counters: Map<(u32, u64), Counter>,
    /// By the key of their id.
    sequences: Map<u64, SequenceState>,
    /// Buffers for an event's counters and their values, reused to save allocations.
    lists: [Vec<u64>; 2],
}

fn read_list(message: &[u8], number: u64, list: &mut Vec<u64>) -> Result<(), Garbled> {
    list.clear();
    protobuf::for_each_repeated(message, number, |value| {
        list.extend((list.len() < MOST_COUNTERS).then_some(value));
    })
}

impl ThreadTimes {
    /// Every packet that its sequence admits must come here, since instants move the clock too.
    pub fn take(&mut self, id: SequenceId, packet: &Packet<'_>) -> Result<ThreadTime, Fault> {
        let state = self.sequences.entry(id.key()).or_default();
        if packet.resets {
            *state = SequenceState::default();
        }
        if let Some(defaults) = packet.defaults {
            let [event] = protobuf::pick(defaults, [packet_defaults::TRACK_EVENT_DEFAULTS])?;
            let number = event_defaults::EXTRA_COUNTER_TRACK_UUIDS;
            read_list(protobuf::bytes(event), number, &mut state.default_counters)?;
        }
        let Some(content) = packet.content else { return Ok(ThreadTime::default()) };
        let thread = match content.number {
            trace_packet::TRACK_EVENT => return Ok(self.take_event(id, content.bytes)?),
            trace_packet::THREAD_DESCRIPTOR => content.bytes,
            trace_packet::TRACK_DESCRIPTOR => {
                use track_descriptor::{COUNTER, THREAD, UUID};
                let [uuid, counter, thread] =
                    protobuf::pick(content.bytes, [UUID, COUNTER, THREAD])?;
                if let Some(counter) = Counter::decode(protobuf::bytes(counter))? {
                    self.counters.insert((id.machine, protobuf::value(uuid)), counter);
                    TRACKS.check(self.counters.len())?;
                }
                protobuf::bytes(thread)
            }
            _ => &[],
        };
        if let [Some(time)] = protobuf::pick(thread, [thread_descriptor::REFERENCE_THREAD_TIME_US])?
        {
            state.microseconds = time.value as i64;
        }
        Ok(ThreadTime::default())
    }

    fn take_event(&mut self, id: SequenceId, event: &[u8]) -> Result<ThreadTime, Garbled> {
        use track_event::*;
        let wanted = [
            THREAD_TIME_DELTA_US,
            THREAD_TIME_ABSOLUTE_US,
            LEGACY_EVENT,
            TRACK_UUID,
            COUNTER_VALUE,
        ];
        let [delta, absolute, legacy, track, own_value] = protobuf::pick(event, wanted)?;
        let (state, [uuids, values]) =
            (self.sequences.entry(id.key()).or_default(), &mut self.lists);
        let microseconds = |value: u64| (value as i64).checked_mul(NANOSECONDS_PER_MICROSECOND);
        let mut now = absolute.and_then(|it| microseconds(it.value));
        if let Some(delta) = delta {
            state.microseconds =
                state.microseconds.checked_add(delta.value as i64).ok_or(Garbled)?;
            now = microseconds(state.microseconds as u64);
        }

        read_list(event, EXTRA_COUNTER_TRACK_UUIDS, uuids)?;
        read_list(event, EXTRA_COUNTER_VALUES, values)?;
        let uuids = if uuids.is_empty() { &state.default_counters } else { &*uuids };
        let own = track.zip(own_value).map(|(track, value)| (track.value, value.value));
        for (uuid, value) in uuids.iter().copied().zip(values.iter().copied()).chain(own) {
            let Some(counter) = self.counters.get(&(id.machine, uuid)) else { continue };
            let before =
                if counter.is_incremental && state.sum.0 == uuid { state.sum.1 } else { 0 };
            state.sum = (uuid, before.checked_add(value as i64).ok_or(Garbled)?);
            now = state.sum.1.checked_mul(counter.multiplier);
        }

        let [length] = protobuf::pick(protobuf::bytes(legacy), [legacy_event::THREAD_DURATION_US])?;
        let length = length.and_then(|it| microseconds(it.value)).filter(|&it| it >= 0);
        Ok(ThreadTime { now, at_end: now.zip(length).map(|(now, it)| now.saturating_add(it)) })
    }
}

impl Counter {
    /// `None` for a counter of anything else.
    fn decode(descriptor: &[u8]) -> Result<Option<Self>, Garbled> {
        use counter_descriptor::*;
        let [kind, multiplier, is_incremental] =
            protobuf::pick(descriptor, [TYPE, UNIT_MULTIPLIER, IS_INCREMENTAL])?
                .map(protobuf::value);
        let (multiplier, is_incremental) = ((multiplier as i64).max(1), is_incremental != 0);
        Ok((kind == COUNTER_THREAD_TIME_NS).then_some(Self { multiplier, is_incremental }))
    }
}
