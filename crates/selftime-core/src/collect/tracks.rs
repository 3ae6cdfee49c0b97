//! The tracks of one file: their ids, their names, and which of them count.

use std::collections::HashMap;

use super::FileLabel;
use crate::base::error::Result;
use crate::base::filters::Filters;
use crate::base::ids::{Id, TrackId};
use crate::base::limits::TRACKS;
use crate::base::matches::Matches;
use crate::base::message::Setting;
use crate::base::names::{Names, PART_SEPARATOR};
use crate::profile::Origin;

/// Ids are text, since formats write them as numbers or as strings. Empty means none.
#[derive(Clone, Debug, Default)]
pub struct Track {
    pub pid: Box<str>,
    pub tid: Box<str>,
    /// For a track that is no thread, or whose format names it outright.
    pub name: Box<str>,
    pub is_left_out: bool,
}

impl Track {
    /// Follows an id that holds only on another machine or in a container, and precedes which.
    pub const ELSEWHERE: char = '@';

    pub fn thread(pid: &str, tid: &str) -> Self {
        Self { pid: pid.into(), tid: tid.into(), ..Self::default() }
    }

    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

fn thread_key<'a>(pid: &'a str, tid: &'a str) -> [&'a [u8]; 3] {
    [b"thread", pid.as_bytes(), tid.as_bytes()]
}

/// A process, or one of its threads.
type Named = (Box<str>, Option<Box<str>>);

#[derive(Debug, Default)]
pub struct Tracks {
    keys: Names<TrackId>,
    tracks: Vec<Track>,
    /// By `pid`, and by `pid` and `tid`. Names often come last in a file.
    names: HashMap<Named, Box<str>>,
    /// By `pid`: further words for a process, such as `GPU 0`, with commas between them.
    labels: HashMap<Box<str>, Box<str>>,
    /// By `tid`: the threads that the kernel's traces speak of.
    tasks: HashMap<Box<str>, TrackId>,
    /// By `tid`, the threads among the first `indexed` tracks; `None` where several have one id.
    by_tid: HashMap<Box<str>, Option<TrackId>>,
    indexed: usize,
    /// The labels of threads leave the process out.
    pub has_one_process: bool,
}

impl Tracks {
    pub fn len(&self) -> usize {
        self.tracks.len()
    }

    /// The track that `key` tells from all others; `describe` is called if it is new.
    pub fn find_or_add(
        &mut self,
        key: &[&[u8]],
        describe: impl FnOnce() -> Track,
    ) -> Result<TrackId> {
        let track = self.keys.intern(&key.join(&PART_SEPARATOR))?;
        if track.index() >= self.tracks.len() {
            TRACKS.check(track.index() + 1)?;
            self.tracks.push(describe());
        }
        Ok(track)
    }

    /// A thread has one track and so one stack, whether this or [`task`](Self::task) meets it first.
    pub fn thread(&mut self, pid: &str, tid: &str) -> Result<TrackId> {
        if let Some(&task) = self.tasks.get(tid)
            && self.find_thread(pid, tid).is_none()
        {
            self.set_owner(task, pid);
            if *self.tracks[task].pid == *pid {
                return Ok(task);
            }
        }
        self.find_or_add(&thread_key(pid, tid), || Track::thread(pid, tid))
    }

    fn find_thread(&self, pid: &str, tid: &str) -> Option<TrackId> {
        self.keys.find(&thread_key(pid, tid).join(&PART_SEPARATOR))
    }

    /// A thread as the kernel's traces know it: by its id alone.
    pub fn task(&mut self, tid: &str) -> Result<TrackId> {
        self.task_in("", tid)
    }

    /// As [`task`](Self::task). `pid` may be empty; it tells apart the threads that have one id.
    pub fn task_in(&mut self, pid: &str, tid: &str) -> Result<TrackId> {
        if let Some(&task) = self.tasks.get(tid) {
            return Ok(task);
        }
        let known = if pid.is_empty() { self.only_thread(tid) } else { self.find_thread(pid, tid) };
        let task = match known {
            Some(thread) => thread,
            None => self.find_or_add(&[b"task", tid.as_bytes()], || Track::thread(pid, tid))?,
        };
        self.tasks.insert(tid.into(), task);
        Ok(task)
    }

    /// The threads that the kernel's traces speak of, in any order.
    pub fn tasks(&self) -> impl Iterator<Item = TrackId> {
        self.tasks.values().copied()
    }

    fn only_thread(&mut self, tid: &str) -> Option<TrackId> {
        for id in TrackId::all(self.tracks.len()).skip(self.indexed) {
            let track = &self.tracks[id];
            if self.find_thread(&track.pid, &track.tid) == Some(id) {
                self.by_tid
                    .entry(track.tid.clone())
                    .and_modify(|it| *it = None)
                    .or_insert(Some(id));
            }
        }
        self.indexed = self.tracks.len();
        *self.by_tid.get(tid)?
    }

    /// Makes a thread of a track that had events before the file said whose they are.
    pub fn turn_into_thread(&mut self, track: TrackId, pid: &str, tid: &str) {
        self.tracks[track] = Track::thread(pid, tid);
        self.tasks.entry(tid.into()).or_insert(track);
    }

    /// The track of an async operation. `scope` is its process, where its id holds only there.
    pub fn operation(&mut self, category: &str, id: &str, scope: &str) -> Result<TrackId> {
        let key = [b"async", category.as_bytes(), id.as_bytes(), scope.as_bytes()];
        self.find_or_add(&key, || Track::named(&format!("async {category} {id}")))
    }

    /// An async operation belongs to the process of its first event.
    pub fn set_owner(&mut self, track: TrackId, pid: &str) {
        let track = self.get_mut(track);
        if track.pid.is_empty() {
            track.pid = pid.into();
        }
    }

    pub fn get(&self, track: TrackId) -> &Track {
        &self.tracks[track]
    }

    pub fn get_mut(&mut self, track: TrackId) -> &mut Track {
        &mut self.tracks[track]
    }

    /// Names a thread or, without `tid`, a process.
    pub fn set_name(&mut self, pid: &str, tid: Option<&str>, name: &str) -> Result<()> {
        self.names.insert((pid.into(), tid.map(Into::into)), name.into());
        TRACKS.check(self.names.len() / 2)
    }

    pub fn set_labels(&mut self, pid: &str, labels: &str) -> Result<()> {
        self.labels.insert(pid.into(), labels.into());
        TRACKS.check(self.labels.len())
    }

    /// As [`set_name`](Self::set_name), for what has no name yet.
    pub fn offer_name(&mut self, pid: &str, tid: Option<&str>, name: &str) -> Result<()> {
        if self.name(pid, tid).is_some() { Ok(()) } else { self.set_name(pid, tid, name) }
    }

    fn name(&self, pid: &str, tid: Option<&str>) -> Option<&str> {
        self.names.get(&(pid.into(), tid.map(Into::into))).map(|name| &**name)
    }

    pub fn thread_name<'a>(&'a self, track: &'a Track) -> &'a str {
        // uftrace names a thread with its tid in the place of the pid.
        let named = |pid| self.name(pid, Some(&track.tid));
        // The kernel cuts a task's name short, so a name from elsewhere is better.
        named(&track.pid)
            .or_else(|| named(&track.tid))
            .filter(|_| track.name.is_empty() || self.tasks.contains_key(&track.tid))
            .unwrap_or(&track.name)
    }

    /// Without a name of its own, a process goes by that of its main thread.
    pub fn process_name(&self, pid: &str) -> &str {
        let main_thread = || Some(self.thread_name(&self.tracks[*self.tasks.get(pid)?]));
        self.name(pid, None).or_else(main_thread).unwrap_or("")
    }

    pub fn is_left_out(&self, track: TrackId) -> bool {
        self.tracks[track].is_left_out
    }

    pub fn is_selected(&self, track: TrackId, filters: &Filters, matches: &mut Matches) -> bool {
        !filters.selects_tracks() || self.matches(track, filters, matches) == [true; 2]
    }

    /// Whether the filter on threads keeps it, and whether that on processes does.
    pub fn matches(&self, track: TrackId, filters: &Filters, matches: &mut Matches) -> [bool; 2] {
        let track = &self.tracks[track];
        let mut is_among = |setting, wanted: &[String], id: &str, name: &str, labels: &str| {
            let own_id = id.split_once(Track::ELSEWHERE).map_or(id, |(own, _)| own);
            matches.offer_for(setting, wanted, || {
                let words = [name.trim(), labels].into_iter().filter(|it| !it.is_empty());
                match (id, &*words.collect::<Vec<_>>().join(", ")) {
                    (only, "") | ("", only) => only.to_owned(),
                    (id, words) => format!("{id} ({words})"),
                }
            });
            let names =
                || [id, own_id, name, name.trim(), labels].into_iter().chain(labels.split(','));
            wanted.is_empty()
                || matches
                    .any(setting, wanted, |one| !one.is_empty() && names().any(|it| it == one))
        };
        let (process, labels) = (self.process_name(&track.pid), self.labels.get(&track.pid));
        let labels = labels.map_or("", |it| it);
        [
            is_among(Setting::Thread, &filters.threads, &track.tid, self.thread_name(track), ""),
            is_among(Setting::Process, &filters.processes, &track.pid, process, labels),
        ]
    }

    pub fn origin(&self, track: TrackId, file: FileLabel<'_>) -> Origin {
        let track = &self.tracks[track];
        let ids = [("pid ", &*track.pid), ("tid ", &*track.tid)];
        // Several tracks with names of their own may share the ids of a thread.
        let is_named = !track.name.is_empty() && !self.tasks.contains_key(&track.tid);
        Origin {
            thread: file.label(self.thread_name(track), &ids[usize::from(self.has_one_process)..]),
            process: file.label(self.process_name(&track.pid), &ids[..1]),
            file: file.name.to_owned(),
            thread_id: if is_named { &track.name } else { &track.tid }.to_string(),
            process_id: if self.has_one_process { "" } else { &track.pid }.to_owned(),
            is_device: false,
        }
    }
}

impl FileLabel<'_> {
    /// `worker (pid 1, tid 2)`. Tracks of different files never mix, so of many it names the file.
    fn label(&self, name: &str, ids: &[(&str, &str)]) -> String {
        let file = ("", if self.is_one_of_many { self.name } else { "" });
        let ids = ids.iter().chain([&file]).filter(|(_, id)| !id.is_empty());
        let ids = ids.map(|(kind, id)| format!("{kind}{id}")).collect::<Vec<_>>().join(", ");
        match (name, ids.as_str()) {
            (only, "") | ("", only) => only.to_owned(),
            _ => format!("{name} ({ids})"),
        }
    }

    /// The origin of a file's only track, which has neither name nor ids.
    pub fn origin(&self) -> Origin {
        let label = self.label("", &[]);
        Origin {
            thread: label.clone(),
            process: label,
            file: self.name.to_owned(),
            ..Origin::default()
        }
    }
}
