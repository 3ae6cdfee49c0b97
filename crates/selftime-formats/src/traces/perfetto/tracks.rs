//! Perfetto's tracks. Those of threads hold calls; slices on the others are async.

use super::Map;
use super::schema::{thread_descriptor, track_descriptor};
use super::sequence::Sequence;
use super::threads::{Threads, Writer, id_text};
use crate::Fault;
use crate::scan::protobuf;
use selftime_core::base::error::Result;
use selftime_core::base::ids::{Id, TrackId};
use selftime_core::base::limits::TRACKS;
use selftime_core::collect::{Trace, Track};

/// Holds the events that name no track and whose sequence names none.
const DEFAULT_UUID: u64 = 0;

#[derive(Clone, Copy, Default)]
struct Usage {
    is_thread: bool,
    has_events: bool,
    slices: u64,
}

#[derive(Default)]
pub(super) struct TrackTable {
    pub threads: Threads,
    /// By machine and uuid.
    by_uuid: Map<(u32, u64), TrackId>,
    /// By track.
    usages: Vec<Usage>,
}

impl TrackTable {
    fn usage(&mut self, track: TrackId) -> &mut Usage {
        if track.index() >= self.usages.len() {
            self.usages.resize(track.index() + 1, Usage::default());
        }
        &mut self.usages[track]
    }

    /// Says whether further events matter. Of a thread it is enough to know that it has a slice.
    pub fn count_event(&mut self, track: TrackId, begins_slice: bool) -> bool {
        let usage = self.usage(track);
        usage.has_events = true;
        usage.slices += u64::from(begins_slice);
        !usage.is_thread || usage.slices == 0
    }

    pub fn is_thread(&mut self, track: TrackId) -> bool {
        self.usage(track).is_thread
    }

    /// The track of an event of this sequence. A track may be used before it is described.
    pub fn of_event(
        &mut self,
        trace: &Trace,
        sequence: &Sequence,
        uuid: Option<u64>,
    ) -> Result<TrackId> {
        match (uuid.or(sequence.default_track), sequence.thread) {
            (None, Some((thread, _))) => Ok(thread),
            (uuid, _) => self.by_uuid(trace, sequence.id.machine, uuid.unwrap_or(DEFAULT_UUID)),
        }
    }

    /// The fast path of [`of_event`](Self::of_event). `None` for a track that is new.
    #[inline(always)]
    pub fn known(&self, sequence: &Sequence, uuid: Option<u64>) -> Option<TrackId> {
        match (uuid.or(sequence.default_track), sequence.thread) {
            (None, Some((thread, _))) => Some(thread),
            (uuid, _) => {
                self.by_uuid.get(&(sequence.id.machine, uuid.unwrap_or(DEFAULT_UUID))).copied()
            }
        }
    }

    pub fn by_uuid(&mut self, trace: &Trace, machine: u32, uuid: u64) -> Result<TrackId> {
        if let Some(&track) = self.by_uuid.get(&(machine, uuid)) {
            return Ok(track);
        }
        let id = id_text(machine, uuid);
        let describe = || Track::named(&format!("track {id}"));
        let track = trace.tracks.lock().find_or_add(&[b"uuid", id.as_bytes()], describe)?;
        self.by_uuid.insert((machine, uuid), track);
        Ok(track)
    }

    pub fn thread(&mut self, trace: &Trace, writer: Writer, ids: [i64; 2]) -> Result<TrackId> {
        let track = self.threads.track(trace, writer, ids, None)?;
        self.usage(track).is_thread = true;
        Ok(track)
    }

    /// A `ThreadDescriptor` on its own: the old way to say a sequence's thread and first time.
    pub fn take_legacy_thread(
        &mut self,
        trace: &Trace,
        sequence: &mut Sequence,
        writer: Writer,
        descriptor: &[u8],
    ) -> Result<(), Fault> {
        let (track, pid) = self.threads.take_thread(trace, writer, descriptor, None)?;
        self.usage(track).is_thread = true;
        sequence.thread = Some((track, pid));
        let [time] = protobuf::pick(descriptor, [thread_descriptor::REFERENCE_TIMESTAMP_US])?;
        sequence.microseconds = protobuf::value(time) as i64;
        Ok(())
    }

    pub fn take_descriptor(
        &mut self,
        trace: &Trace,
        sequence: &mut Sequence,
        writer: Writer,
        descriptor: &[u8],
    ) -> Result<(), Fault> {
        use track_descriptor::*;
        let wanted = [UUID, NAME, STATIC_NAME, ATRACE_NAME, PROCESS, THREAD, PARENT_UUID];
        let [uuid, name, static_name, atrace_name, process, thread, parent] =
            protobuf::pick(descriptor, wanted)?;
        let (machine, uuid) = (writer.machine, protobuf::value(uuid));
        if let Some(thread) = thread {
            let old = self.by_uuid.get(&(machine, uuid)).copied();
            let unowned = old.filter(|&track| !self.usage(track).is_thread);
            let (track, pid) = self.threads.take_thread(trace, writer, thread.bytes, unowned)?;
            self.usage(track).is_thread = true;
            self.by_uuid.insert((machine, uuid), track);
            if sequence.is_intact {
                sequence.thread = Some((track, pid));
                let [time] =
                    protobuf::pick(thread.bytes, [thread_descriptor::REFERENCE_TIMESTAMP_US])?;
                sequence.microseconds = time.map_or(sequence.microseconds, |it| it.value as i64);
            }
            return Ok(TRACKS.check(self.by_uuid.len())?);
        }
        let track = self.by_uuid(trace, machine, uuid)?;
        let parent = parent.and_then(|parent| self.by_uuid.get(&(machine, parent.value)));
        let pid = match (process, parent) {
            (Some(process), _) => self.threads.take_process(trace, writer, process.bytes)?.into(),
            (None, Some(&parent)) => trace.tracks.lock().get_mut(parent).pid.clone(),
            (None, None) => Box::default(),
        };
        let mut tracks = trace.tracks.lock();
        tracks.set_owner(track, &pid);
        if let Some(name) = name.or(static_name).or(atrace_name)
            && !self.usage(track).is_thread
        {
            let track = tracks.get_mut(track);
            track.name = protobuf::text(Some(name)).into();
            track.tid = id_text(machine, uuid).into();
        }
        Ok(())
    }

    /// Leaves the async tracks out, unless they are asked for or no thread has a slice.
    pub fn finish(self, trace: &mut Trace, counts_async: bool, has_marks: bool) -> Result<()> {
        let threads_have_slices =
            has_marks || self.usages.iter().any(|it| it.is_thread && it.slices > 0);
        for (track, usage) in TrackId::all(self.usages.len()).zip(&self.usages) {
            if usage.is_thread || !usage.has_events || counts_async {
                continue;
            }
            if threads_have_slices {
                trace.tracks.lock().get_mut(track).is_left_out = true;
                trace.note_async(usage.slices);
            } else {
                trace.has_only_async = true;
            }
        }
        self.threads.finish(trace)
    }
}
