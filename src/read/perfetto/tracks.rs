//! Perfetto's tracks. Those of threads hold calls; slices on the others are async.

use super::schema::{process_descriptor, thread_descriptor, track_descriptor};
use super::{Fault, Map};
use crate::base::error::Result;
use crate::base::ids::{Id, TrackId};
use crate::base::limits::TRACKS;
use crate::collect::{Trace, Track};
use crate::read::protobuf;

#[derive(Clone, Copy, Default)]
struct Use {
    is_thread: bool,
    has_events: bool,
    slices: u64,
}

#[derive(Default)]
pub(super) struct TrackTable {
    by_uuid: Map<u64, TrackId>,
    by_thread: Map<(i64, i64), TrackId>,
    /// By track.
    uses: Vec<Use>,
}

impl TrackTable {
    fn use_of(&mut self, track: TrackId) -> &mut Use {
        if track.index() >= self.uses.len() {
            self.uses.resize(track.index() + 1, Use::default());
        }
        &mut self.uses[track]
    }

    /// A track may be used before it is described.
    #[inline(always)]
    pub fn by_uuid(&mut self, trace: &Trace, uuid: u64) -> Result<TrackId> {
        self.by_uuid.get(&uuid).copied().map_or_else(|| self.add(trace, uuid), Ok)
    }

    #[cold]
    fn add(&mut self, trace: &Trace, uuid: u64) -> Result<TrackId> {
        let track = trace.tracks.lock().find_or_add(&[b"uuid", &uuid.to_le_bytes()], || {
            Track::named(&format!("track {uuid}"))
        })?;
        self.by_uuid.insert(uuid, track);
        Ok(track)
    }

    pub fn thread(&mut self, trace: &Trace, (pid, tid): (i64, i64)) -> Result<TrackId> {
        if let Some(&track) = self.by_thread.get(&(pid, tid)) {
            return Ok(track);
        }
        let track = trace.tracks.lock().thread(&pid.to_string(), &tid.to_string())?;
        self.by_thread.insert((pid, tid), track);
        self.use_of(track).is_thread = true;
        Ok(track)
    }

    #[inline(always)]
    pub fn count_event(&mut self, track: TrackId, begins_slice: bool) {
        let it = self.use_of(track);
        it.has_events = true;
        it.slices += u64::from(begins_slice);
    }

    pub fn take_descriptor(&mut self, trace: &Trace, descriptor: &[u8]) -> Result<(), Fault> {
        let [uuid, name, static_name, atrace_name, process, thread, parent] = protobuf::pick(
            descriptor,
            [
                track_descriptor::UUID,
                track_descriptor::NAME,
                track_descriptor::STATIC_NAME,
                track_descriptor::ATRACE_NAME,
                track_descriptor::PROCESS,
                track_descriptor::THREAD,
                track_descriptor::PARENT_UUID,
            ],
        )?;
        let uuid = protobuf::value(uuid);
        if let Some(thread) = thread {
            let (pid, tid) = Self::take_thread(trace, thread.bytes)?;
            let track = match self
                .by_uuid
                .get(&uuid)
                .filter(|&&track| !self.uses.get(track.index()).is_some_and(|it| it.is_thread))
            {
                Some(&used_early) => {
                    trace.tracks.lock().turn_into_thread(
                        used_early,
                        &pid.to_string(),
                        &tid.to_string(),
                    );
                    self.use_of(used_early).is_thread = true;
                    self.by_thread.entry((pid, tid)).or_insert(used_early);
                    used_early
                }
                None => self.thread(trace, (pid, tid))?,
            };
            self.by_uuid.insert(uuid, track);
            return Ok(TRACKS.check(self.by_uuid.len())?);
        }
        let track = self.by_uuid(trace, uuid)?;
        let parent = parent.and_then(|parent| self.by_uuid.get(&parent.value));
        let pid = match process {
            Some(process) => Self::take_process(trace, process.bytes)?.to_string().into(),
            None => parent
                .map(|&parent| trace.tracks.lock().get_mut(parent).pid.clone())
                .unwrap_or_default(),
        };
        let mut tracks = trace.tracks.lock();
        tracks.set_owner(track, &pid);
        if let Some(name) = name.or(static_name).or(atrace_name) {
            let track = tracks.get_mut(track);
            (track.name, track.tid) = (protobuf::text(Some(name)).into(), uuid.to_string().into());
        }
        Ok(())
    }

    /// Takes the name from a `ThreadDescriptor`, and gives its `pid` and `tid`.
    pub fn take_thread(trace: &Trace, descriptor: &[u8]) -> Result<(i64, i64), Fault> {
        let [pid, tid, name] = protobuf::pick(
            descriptor,
            [thread_descriptor::PID, thread_descriptor::TID, thread_descriptor::THREAD_NAME],
        )?;
        let (pid, tid) = (protobuf::value(pid) as i64, protobuf::value(tid) as i64);
        if name.is_some() {
            trace.tracks.lock().set_name(
                &pid.to_string(),
                Some(&tid.to_string()),
                &protobuf::text(name),
            )?;
        }
        Ok((pid, tid))
    }

    /// Takes the name from a `ProcessDescriptor`, and gives its `pid`.
    pub fn take_process(trace: &Trace, descriptor: &[u8]) -> Result<i64, Fault> {
        let [pid, command, name] = protobuf::pick(
            descriptor,
            [
                process_descriptor::PID,
                process_descriptor::CMDLINE,
                process_descriptor::PROCESS_NAME,
            ],
        )?;
        let pid = protobuf::value(pid) as i64;
        if name.or(command).is_some() {
            trace.tracks.lock().set_name(
                &pid.to_string(),
                None,
                &protobuf::text(name.or(command)),
            )?;
        }
        Ok(pid)
    }

    /// Leaves the async tracks out, unless they are asked for or no thread has a slice.
    pub fn finish(self, trace: &mut Trace, counts_async: bool, has_marks: bool) {
        if counts_async || !(has_marks || self.uses.iter().any(|it| it.is_thread && it.slices > 0))
        {
            return;
        }
        for (track, it) in TrackId::all(self.uses.len())
            .zip(&self.uses)
            .filter(|(_, it)| !it.is_thread && it.has_events)
        {
            trace.tracks.lock().get_mut(track).is_left_out = true;
            trace.note_async(it.slices);
        }
    }
}
