//! Which thread and process an id means. Each machine has its own ids, and so has each container.

use super::Map;
use super::schema::{
    process_descriptor, process_tree, thread_descriptor, tree_process, tree_thread,
};
use crate::Fault;
use crate::scan::protobuf::{self, Garbled};
use selftime_core::base::error::Result;
use selftime_core::base::ids::TrackId;
use selftime_core::base::limits::TRACKS;
use selftime_core::collect::{Trace, Track};

/// Who has written a packet, as the tracing service vouches. Zero means that it does not say.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Writer {
    pub machine: u32,
    /// As the kernel knows it, outside any container.
    pub pid: i64,
}

/// Where the ids that a writer gives for a process hold.
#[derive(Clone, Copy)]
enum Scope {
    Machine,
    /// In the writer's container, and the process is the writer.
    Container,
    /// Probably in a container, since another writer has used the same `pid`.
    Writer,
}

/// An id with the machine on which it holds.
type MachineId = (u32, i64);

#[derive(Default)]
pub(super) struct Threads {
    /// Settled at first sight, so that a process tree that comes late splits no thread in two.
    tracks: Map<(Writer, i64, i64), TrackId>,
    scopes: Map<(Writer, i64), Scope>,
    /// The first writer that has given a `pid` other than its own.
    first_writers: Map<MachineId, i64>,

    // What process trees have said.
    process_names: Map<MachineId, String>,
    /// By thread: its process and its name.
    members: Map<MachineId, (i64, String)>,
    /// By process: its `pid` in its container.
    inner_pids: Map<MachineId, i64>,
    /// By process and a thread's id in its container: the kernel's id.
    outer_tids: Map<(MachineId, i64), i64>,
}

/// An id as tracks show it: `7`, or `7@2` on machine 2.
pub(super) fn id_text(machine: u32, id: impl std::fmt::Display) -> String {
    if machine == 0 { id.to_string() } else { format!("{id}{}{machine}", Track::ELSEWHERE) }
}

/// An id that holds only for its writer.
fn inner_id_text(writer: Writer, id: i64) -> String {
    id_text(writer.machine, format_args!("{id}{}{}", Track::ELSEWHERE, writer.pid))
}

/// The program in a process's repeated `cmdline`. Some write all arguments into the first.
fn program(process: &[u8], cmdline: u64) -> Result<Option<String>, Garbled> {
    let (mut first, mut count) = (None, 0);
    protobuf::for_each_field(process, |field| {
        if field.number == cmdline {
            (first, count) = (first.or(Some(field)), count + 1);
        }
        Ok::<_, Garbled>(())
    })?;
    let text = protobuf::text(first);
    let program = text.split_once(" -").filter(|_| count == 1).map_or(&*text, |(first, _)| first);
    Ok((!program.is_empty()).then(|| program.to_owned()))
}

impl Threads {
    fn scope(&mut self, writer: Writer, pid: i64) -> Result<Scope> {
        if writer.pid <= 0 || writer.pid == pid {
            return Ok(Scope::Machine);
        }
        TRACKS.check(self.scopes.len())?;
        Ok(*self.scopes.entry((writer, pid)).or_insert_with(|| {
            if self.inner_pids.get(&(writer.machine, writer.pid)) == Some(&pid) {
                return Scope::Container;
            }
            // One writer may well describe another process.
            let first = *self.first_writers.entry((writer.machine, pid)).or_insert(writer.pid);
            if first == writer.pid { Scope::Machine } else { Scope::Writer }
        }))
    }

    fn pid_text(&mut self, writer: Writer, pid: i64) -> Result<String> {
        Ok(match self.scope(writer, pid)? {
            Scope::Machine => id_text(writer.machine, pid),
            Scope::Container => id_text(writer.machine, writer.pid),
            Scope::Writer => inner_id_text(writer, pid),
        })
    }

    /// `unowned` is a track that has had this thread's events before it was described.
    pub fn track(
        &mut self,
        trace: &Trace,
        writer: Writer,
        [pid, tid]: [i64; 2],
        unowned: Option<TrackId>,
    ) -> Result<TrackId> {
        if let Some(&track) = self.tracks.get(&(writer, pid, tid)).filter(|_| unowned.is_none()) {
            return Ok(track);
        }
        let kernel_tid = match self.scope(writer, pid)? {
            Scope::Machine => Some(tid),
            Scope::Container if tid == pid => Some(writer.pid),
            Scope::Container => self.outer_tids.get(&((writer.machine, writer.pid), tid)).copied(),
            Scope::Writer => None,
        };
        let tid_text =
            kernel_tid.map_or_else(|| inner_id_text(writer, tid), |it| id_text(writer.machine, it));
        let (pid_text, mut tracks) = (self.pid_text(writer, pid)?, trace.tracks.lock());
        let track = unowned.map_or_else(|| tracks.thread(&pid_text, &tid_text), Ok)?;
        if unowned.is_some() {
            tracks.turn_into_thread(track, &pid_text, &tid_text);
        }
        self.tracks.entry((writer, pid, tid)).or_insert(track);
        TRACKS.check(self.tracks.len())?;
        Ok(track)
    }

    /// Takes a `ThreadDescriptor`, and gives its track and the `pid` that it states.
    pub fn take_thread(
        &mut self,
        trace: &Trace,
        writer: Writer,
        descriptor: &[u8],
        unowned: Option<TrackId>,
    ) -> Result<(TrackId, i64), Fault> {
        use thread_descriptor::*;
        let [pid, tid, name] = protobuf::pick(descriptor, [PID, TID, THREAD_NAME])?;
        let [pid, tid] = [pid, tid].map(|id| protobuf::value(id) as i64);
        let track = self.track(trace, writer, [pid, tid], unowned)?;
        if name.is_some() {
            let mut tracks = trace.tracks.lock();
            let Track { pid, tid, .. } = tracks.get_mut(track).clone();
            tracks.set_name(&pid, Some(&tid), &protobuf::text(name))?;
        }
        Ok((track, pid))
    }

    /// Takes a `ProcessDescriptor`, and gives its `pid` as tracks show it.
    pub fn take_process(
        &mut self,
        trace: &Trace,
        writer: Writer,
        descriptor: &[u8],
    ) -> Result<String, Fault> {
        use process_descriptor::*;
        let [pid, name] = protobuf::pick(descriptor, [PID, PROCESS_NAME])?;
        let pid = self.pid_text(writer, protobuf::value(pid) as i64)?;
        if let Some(name) = name.map(|_| protobuf::text(name)).or(program(descriptor, CMDLINE)?) {
            trace.tracks.lock().set_name(&pid, None, &name)?;
        }
        Ok(pid)
    }

    /// Takes a `ProcessTree`. Of repeated ids in containers, the last is the innermost.
    pub fn take_tree(&mut self, machine: u32, tree: &[u8]) -> Result<(), Fault> {
        protobuf::for_each_field(tree, |entry| {
            if entry.number == process_tree::PROCESSES {
                use tree_process::*;
                let [pid, inner] = protobuf::pick(entry.bytes, [PID, NSPID])?;
                let process = (machine, protobuf::value(pid) as i64);
                self.process_names.extend(program(entry.bytes, CMDLINE)?.map(|it| (process, it)));
                self.inner_pids.extend(inner.map(|inner| (process, inner.value as i64)));
            } else if entry.number == process_tree::THREADS {
                use tree_thread::*;
                let [tid, pid, name, inner] =
                    protobuf::pick(entry.bytes, [TID, TGID, NAME, NSTID])?;
                let [tid, pid] = [tid, pid].map(|id| protobuf::value(id) as i64);
                let member = self.members.entry((machine, tid)).or_default();
                member.0 = pid;
                if name.is_some() {
                    member.1 = protobuf::text(name);
                }
                self.outer_tids.extend(inner.map(|it| (((machine, pid), it.value as i64), tid)));
            }
            let processes = self.process_names.len().max(self.inner_pids.len());
            Ok(TRACKS.check(processes.max(self.members.len()).max(self.outer_tids.len()))?)
        })
    }

    /// The process of one of the kernel's threads, if a process tree has said.
    pub fn process_of(&self, machine: u32, tid: i64) -> Option<i64> {
        let is_main = || self.process_names.contains_key(&(machine, tid));
        let listed = self.members.get(&(machine, tid)).map(|&(pid, _)| pid).filter(|&pid| pid > 0);
        listed.or_else(|| is_main().then_some(tid))
    }

    /// Names from process trees what has not named itself. A main thread goes by its program.
    pub fn finish(self, trace: &Trace) -> Result<()> {
        let mut tracks = trace.tracks.lock();
        for (&(machine, tid), (pid, name)) in self.members.iter().filter(|it| !it.1.1.is_empty()) {
            tracks.offer_name(&id_text(machine, pid), Some(&id_text(machine, tid)), name)?;
        }
        for (&(machine, pid), name) in &self.process_names {
            let pid = id_text(machine, pid);
            tracks.offer_name(&pid, None, name)?;
            tracks.offer_name(&pid, Some(&pid), name)?;
        }
        Ok(())
    }
}
