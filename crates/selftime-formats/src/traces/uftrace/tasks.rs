//! Which thread belongs to which process, and which program and libraries that ran when.

use std::collections::{BTreeMap, HashMap};

use super::Directory;
use selftime_core::base::error::{Position, Result};
use selftime_core::base::limits::TRACKS;
use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::base::sorting::IndirectSort;
use selftime_core::base::time::{self, SECONDS};

pub(super) const FILE: &str = "task.txt";
pub(super) const START: &[u8] = b"SESS timestamp=";

/// A program from its start or `exec` on. A forked child stays in its parent's session.
pub(super) struct Session {
    pub id: String,
    pub program: String,
    start: i64,
    /// In the order of time.
    pub libraries: Vec<Library>,
}

/// What `dlopen` has loaded.
pub(super) struct Library {
    time: i64,
    pub address: u64,
    pub path: String,
}

/// A time in which the addresses of a process keep their meaning.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Layout {
    /// An index into the sessions.
    pub session: Option<usize>,
    /// How many of the session's libraries have been loaded.
    pub libraries: usize,
    /// The first time at which it holds no longer.
    pub end: i64,
}

#[derive(Default)]
pub(super) struct Tasks {
    pub sessions: Vec<Session>,
    /// By tid.
    pids: BTreeMap<u32, u32>,
    /// By pid, in the order of time: the sessions that it has been in.
    processes: HashMap<u32, Vec<usize>>,
}

impl Tasks {
    pub fn read(directory: &Directory<'_>, problems: &mut Problems) -> Result<Self> {
        let mut tasks = Self::default();
        let text = directory.text(FILE)?;
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            let mut report = |kind| directory.report(FILE, kind, Position::Line(number), problems);
            if !line.ends_with('\n') {
                report(ProblemKind::Truncated);
            } else if !line.trim_end().is_empty() && tasks.add(line.trim_end()).is_none() {
                report(ProblemKind::InvalidEvent);
            }
            TRACKS.check(tasks.pids.len().max(tasks.sessions.len()))?;
        }
        if tasks.sessions.is_empty() && !problems.has(ProblemKind::Truncated) {
            directory.report(FILE, ProblemKind::Truncated, Position::Line(1), problems);
        }
        for session in &mut tasks.sessions {
            session.libraries.indirect_sort_by_key(|library| library.time);
        }
        Ok(tasks)
    }

    /// A line such as `SESS timestamp=25.941688204 pid=7 sid=df94 exename="/bin/a b"`.
    fn add(&mut self, line: &str) -> Option<()> {
        let (words, path) = line.split_once('"').unwrap_or((line, ""));
        let path = path.rsplit_once('"').map(|(path, _)| path.to_owned());
        let field =
            |key: &str| words.split(' ').find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
        let number = |key| field(key)?.parse::<u32>().ok();
        let time = time::decimal(field("timestamp")?.as_bytes(), SECONDS)?;
        match words.split(' ').next()? {
            "SESS" => {
                let (pid, program) = (number("pid")?, path?);
                let id = field("sid").filter(|id| id.bytes().all(|it| it.is_ascii_hexdigit()))?;
                self.processes.entry(pid).or_default().push(self.sessions.len());
                let id = id.to_owned();
                self.sessions.push(Session { id, program, start: time, libraries: Vec::new() });
            }
            "TASK" => drop(self.pids.insert(number("tid")?, number("pid")?)),
            "FORK" => {
                let inherited = self.layout(number("ppid")?, time).session;
                self.processes.entry(number("pid")?).or_default().splice(..0, inherited);
            }
            "DLOP" => {
                let (id, address) = (field("sid")?, u64::from_str_radix(field("base")?, 16).ok()?);
                let session = self.sessions.iter_mut().rfind(|session| session.id == id)?;
                session.libraries.push(Library { time, address, path: path? });
            }
            // Later versions have further kinds.
            _ => {}
        }
        Some(())
    }

    pub fn start(&self) -> Option<i64> {
        self.sessions.iter().map(|session| session.start).min()
    }

    /// The threads that have entered a function.
    pub fn tids(&self) -> impl Iterator<Item = u32> {
        self.pids.keys().copied()
    }

    pub fn pid(&self, tid: u32) -> u32 {
        self.pids.get(&tid).copied().unwrap_or(tid)
    }

    /// It is the same from `time` until its end.
    pub fn layout(&self, pid: u32, time: i64) -> Layout {
        let Some([first, later @ ..]) = self.processes.get(&pid).map(Vec::as_slice) else {
            return Layout { end: i64::MAX, ..Layout::default() };
        };
        let begun = later.iter().take_while(|&&it| self.sessions[it].start <= time).count();
        let session = *later[..begun].last().unwrap_or(first);
        let libraries = &self.sessions[session].libraries;
        let loaded = libraries.partition_point(|library| library.time <= time);
        let changes = [
            later.get(begun).map(|&next| self.sessions[next].start),
            libraries.get(loaded).map(|next| next.time),
        ];
        let end = changes.into_iter().flatten().min().unwrap_or(i64::MAX);
        Layout { session: Some(session), libraries: loaded, end }
    }
}
