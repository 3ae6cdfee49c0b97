//! Takes packets in the order of the file, and keeps the state that they share.

use std::hint::select_unpredictable;

use super::bundle::Bundle;
use super::clocks::Clocks;
use super::fast_path::PlainEvent;
use super::id_map::IdMap;
use super::kernel::Kernel;
use super::loss::Loss;
use super::packet::{LONGEST_HEADER, PACKET_TAG, Packet, header, split_packet};
use super::schema::{trace_packet, track_event};
use super::sequence::{Route, Sequence, SequenceId};
use super::slices::Slices;
use super::switches;
use super::thread_time::ThreadTimes;
use super::tracks::TrackTable;
use crate::scan::protobuf::Garbled;
use crate::{Fault, REST_UNREAD};
use selftime_core::base::error::{ErrorKind, Position, Result};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::limits::{EVENT_BYTES, TRACKS};
use selftime_core::base::options::Options;
use selftime_core::base::problem::ProblemKind;
use selftime_core::base::time::Unit;
use selftime_core::collect::Trace;
use selftime_core::input::Source;
use selftime_core::order::{ANY_NAME, Batch, Event, Kind};

pub(super) struct Reader<'a> {
    pub options: &'a Options,
    pub trace: Trace,
    /// Where the begins and ends of track events go.
    pub batch: Batch,
    sequences: IdMap<Sequence>,
    clocks: Clocks,
    tracks: TrackTable,
    kernel: Kernel,
    loss: Loss,
    /// Only where CPU time is asked for.
    thread_times: Option<ThreadTimes>,
    other_events: u64,
    /// How many have taken the plain path. Each may have changed any sequence's route.
    plain_packets: u64,
    /// The present packet's offset. Where several share one, as compressed packets do, it counts
    /// on, since it keeps the order of events at one instant.
    position: u64,
    next_position: u64,
}

impl<'a> Reader<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            trace: Trace::new(Unit::Nanoseconds, Position::Byte, options),
            batch: Batch::default(),
            sequences: IdMap::default(),
            clocks: Clocks::default(),
            tracks: TrackTable::default(),
            kernel: Kernel::new(options),
            loss: Loss::default(),
            thread_times: options.cpu_time.then(ThreadTimes::default),
            other_events: 0,
            plain_packets: 0,
            position: 0,
            next_position: 0,
        }
    }

    /// Goes on to the next packet. One inside a compressed packet has no offset.
    #[inline(always)]
    pub fn move_to(&mut self, offset: Option<u64>) {
        self.position = self.next_position.max(offset.unwrap_or(0));
        self.next_position = self.position + 1;
    }

    /// The plain path: one packet after the other.
    pub fn take_stream(&mut self, source: &mut Source<'_>, is_nested: bool) -> Result<()> {
        while !source.peek(LONGEST_HEADER)?.is_empty() {
            self.move_to((!is_nested).then(|| source.offset()));
            let (place, bytes) = (Position::Byte(self.position), source.buffered());
            let Some((start, length)) = header(bytes) else {
                let is_cut = bytes[0] == PACKET_TAG && bytes.len() < LONGEST_HEADER;
                let kind = if is_cut { ProblemKind::Truncated } else { ProblemKind::InvalidEvent };
                self.trace.problems.report(kind, place);
                self.trace.is_partly_read = true;
                let cause = "packets cannot be told apart after a broken one";
                self.trace.notes.add_about(REST_UNREAD, cause, u64::from(!is_cut));
                break;
            };
            EVENT_BYTES.check(length).map_err(|error| error.at(place))?;
            let Some(packet) = source.peek(start + length)?.get(start..start + length) else {
                self.trace.problems.report_truncation(place);
                break;
            };
            self.take_packet(packet, None, is_nested)?;
            source.consume(start + length);
            if self.batch.is_full() {
                self.flush()?;
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.batch.seal();
        self.trace.absorb(&mut self.batch)
    }

    /// The fast path. `bytes` are the packets that the events come from, at `offset` of the file.
    pub fn take_plain_events(
        &mut self,
        events: &[PlainEvent],
        bytes: &[u8],
        offset: Option<u64>,
    ) -> Result<()> {
        for event in events {
            self.move_to(offset.map(|offset| offset + u64::from(event.at)));
            if self.take_plain_event(event).is_none() {
                let (packet, _) = split_packet(&bytes[event.at as usize..]).unwrap_or_default();
                self.take_packet(packet, None, offset.is_none())?;
            }
        }
        Ok(())
    }

    /// `None` leaves the event to [`take_packet`](Self::take_packet), with no clock advanced.
    #[inline(always)]
    fn take_plain_event(&mut self, event: &PlainEvent) -> Option<()> {
        let sequence = self.sequences.get_mut(event.sequence.into())?;
        if !sequence.is_intact && event.needs_state {
            return None;
        }
        if event.new_id != 0 {
            sequence.intern(event.new_id.into(), SymbolId(event.name)).ok()?;
        }
        let clock_id = (event.clock != 0).then_some(event.clock.into());
        let kind = u64::from(event.kind);
        if !matches!(kind, track_event::TYPE_SLICE_BEGIN | track_event::TYPE_SLICE_END) {
            let clock = sequence.clock(&mut self.clocks, clock_id)?;
            self.clocks.advance(clock, event.timestamp)?;
            self.other_events += 1;
            return Some(());
        }
        let is_end = kind == track_event::TYPE_SLICE_END;
        let symbol = match event.has_symbol {
            true => SymbolId(event.name),
            false => sequence.symbol_or_any_name(event.name),
        };
        // Begins and ends come in no order that a branch could predict.
        if select_unpredictable(is_end, 0, symbol.0) == ANY_NAME.0 {
            return None;
        }
        if event.has_arguments && !is_end && self.trace.arguments.wants(symbol).ok()? {
            return None;
        }
        let key = (event.track, event.clock, self.plain_packets);
        if sequence.route.key != key {
            let track = self.tracks.known(sequence, (event.track != 0).then_some(event.track))?;
            let clock = sequence.clock(&mut self.clocks, clock_id)?;
            sequence.route = Route { key, clock, track, needs_counting: true };
        }
        let Route { clock, track, needs_counting, .. } = &mut sequence.route;
        let time = self.clocks.advance(*clock, event.timestamp)?;
        if *needs_counting {
            *needs_counting = self.tracks.count_event(*track, !is_end);
        }
        let kind = if is_end { Kind::End } else { Kind::Begin };
        self.batch.push(Event::edge(kind, *track, symbol, time, self.position));
        Some(())
    }

    /// `bundle` is the packet's bundle of kernel events, if that has been decoded already.
    #[inline(never)]
    pub fn take_packet(
        &mut self,
        bytes: &[u8],
        bundle: Option<&Bundle>,
        is_nested: bool,
    ) -> Result<()> {
        self.plain_packets += 1;
        let place = Position::Byte(self.position);
        let taken = Packet::decode(bytes).map_err(Fault::from).and_then(|packet| {
            match packet.inner_packets() {
                Some(_) if is_nested => Err(Garbled.into()),
                Some(packets) => self.take_compressed(packets?),
                None => self.take_decoded(&packet, bundle),
            }
        });
        match taken {
            Ok(()) => {}
            Err(Fault::Unusable(())) => {
                self.trace.problems.report(ProblemKind::InvalidEvent, place)
            }
            Err(Fault::Failed(error)) => return Err(error.at(place)),
        }
        Ok(())
    }

    fn take_compressed(&mut self, mut packets: Source<'_>) -> Result<(), Fault> {
        match self.take_stream(&mut packets, true) {
            Err(error) if error.kind() == ErrorKind::Limit => Err(error.into()),
            Ok(()) if !packets.was_cut() => Ok(()),
            _ => {
                self.trace.is_partly_read = true;
                Err(Garbled.into())
            }
        }
    }

    fn take_decoded(&mut self, packet: &Packet<'_>, bundle: Option<&Bundle>) -> Result<(), Fault> {
        let Self { trace, batch, clocks, tracks, other_events, position, .. } = self;
        TRACKS.check(self.sequences.len() + clocks.len())?;
        let (writer, place) = (packet.writer, Position::Byte(*position));
        let id = SequenceId { machine: writer.machine, number: packet.sequence };
        let sequence = self.sequences.get_or_insert_with(id.key(), || Sequence::new(id));
        if !sequence.admits(packet, &mut trace.problems, place) {
            return Ok(());
        }
        sequence.take_state(packet, trace)?;
        let thread_time = self.thread_times.as_mut().map(|it| it.take(id, packet)).transpose()?;

        let (number, content) = packet.content.map_or((0, &[][..]), |it| (it.number, it.bytes));
        if number == trace_packet::CLOCK_SNAPSHOT {
            return Ok(clocks.take_snapshot(id, content)?);
        }
        // Every packet on an incremental clock advances it, whatever it holds.
        let time = packet.timestamp.and_then(|timestamp| {
            let clock = sequence.clock(clocks, packet.clock)?;
            clocks.advance(clock, timestamp)
        });
        match number {
            trace_packet::TRACK_EVENT => {
                let thread_time = thread_time.unwrap_or_default();
                let mut slices =
                    Slices { trace, batch, clocks, tracks, sequence, writer, thread_time };
                *other_events += u64::from(!slices.take(content, time, *position)?);
            }
            trace_packet::TRACK_DESCRIPTOR => {
                tracks.take_descriptor(trace, sequence, writer, content)?
            }
            trace_packet::THREAD_DESCRIPTOR => {
                tracks.take_legacy_thread(trace, sequence, writer, content)?
            }
            trace_packet::PROCESS_DESCRIPTOR => {
                tracks.threads.take_process(trace, writer, content).map(drop)?
            }
            trace_packet::PROCESS_TREE => tracks.threads.take_tree(writer.machine, content)?,
            trace_packet::TRACE_STATS => self.loss.take_trace_stats(content, place)?,
            trace_packet::FTRACE_STATS => {
                self.loss.take_ftrace_stats(writer.machine, content, place)?
            }
            trace_packet::FTRACE_EVENTS => {
                let decoded;
                let bundle = match bundle {
                    Some(bundle) => bundle,
                    None => {
                        decoded = Bundle::decode(content, |name| trace.symbols.named(name))?;
                        &decoded
                    }
                };
                self.next_position += bundle.marks.len() as u64;
                self.kernel.take_bundle(trace, clocks, &tracks.threads, id, bundle, *position)?;
                if self.options.cpu_time {
                    let (threads, position) = (&tracks.threads, *position);
                    let cpu = switches::Cpu { machine: id.machine, bundle, threads, position };
                    self.kernel.take_switches(trace, clocks, id, cpu, content)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Trace> {
        self.flush()?;
        let Self { options, mut trace, tracks, kernel, loss, other_events, .. } = self;
        if other_events > 0 {
            trace.other_content.push(format!("{other_events} instant(s) or counter value(s)"));
        }
        let has_marks = kernel.has_marks();
        loss.report(&mut trace.problems, has_marks);
        kernel.finish(&mut trace, &tracks.threads, &options.resources)?;
        tracks.finish(&mut trace, options.count_async, has_marks)?;
        Ok(trace)
    }
}
