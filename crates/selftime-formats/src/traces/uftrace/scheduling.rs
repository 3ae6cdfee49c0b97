//! What the kernel has told uftrace: when each thread left a CPU, came back, was named and ended.
//!
//! There is a file for each CPU, so a thread's switches must be gathered and sorted. Where they do
//! not fit the budget, the files are read again for each page of them.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::Directory;
use crate::scan::simd::field;
use selftime_core::base::error::Result;
use selftime_core::base::limits::{self, TRACKS};
use selftime_core::base::options::Options;
use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::input::Source;

/// The kinds and flags of `perf_event_open`'s records.
const LOST: u32 = 2;
const COMM: u32 = 3;
const EXIT: u32 = 4;
const SWITCH: u32 = 14;
const SWITCH_OUT: u16 = 1 << 13;
const PREEMPTED: u16 = 1 << 14;

/// Kind, flags and size.
const HEADER_SIZE: usize = 8;
/// Every record ends with a pid, a tid and a time.
const TRAILER_SIZE: usize = 16;

/// A time in which a thread was on no CPU.
#[derive(Clone, Copy)]
pub(super) struct Pause {
    pub start: i64,
    pub end: i64,
    /// Else it waited of its own accord.
    pub is_preempted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Switch {
    tid: u32,
    time: i64,
    /// 0 for a switch back in.
    flags: u16,
}

#[derive(Default)]
pub(super) struct Life {
    /// The latest, and its time.
    pub name: Option<(i64, String)>,
    pub end: Option<i64>,
}

pub(super) struct Scheduling<'a> {
    directory: &'a Directory<'a>,
    cpus: BTreeSet<u32>,
    times: RangeInclusive<i64>,
    /// By tid.
    pub lives: HashMap<u32, Life>,
    /// Sorted; those before `taken` have been used.
    page: Vec<Switch>,
    taken: usize,
    page_size: usize,
    has_more_pages: bool,
    /// The switch before `taken`.
    previous: Option<Switch>,
}

impl<'a> Scheduling<'a> {
    pub fn read(
        directory: &'a Directory<'a>,
        cpus: BTreeSet<u32>,
        times: &RangeInclusive<i64>,
        options: &Options,
        problems: &mut Problems,
    ) -> Result<Self> {
        let mut scheduling = Self {
            directory,
            cpus,
            times: times.clone(),
            lives: HashMap::new(),
            page: Vec::new(),
            taken: 0,
            page_size: (options.resources.memory / 16 / size_of::<Switch>()).max(16),
            has_more_pages: false,
            previous: None,
        };
        scheduling.read_page(problems)?;
        Ok(scheduling)
    }

    /// Whether the kernel was watching, so that a thread without a switch has run throughout. It
    /// must be asked before any pause is taken.
    pub fn is_watched(&self, was_asked_for: bool) -> bool {
        !self.page.is_empty() || (was_asked_for && !self.lives.is_empty())
    }

    /// The next pauses of a thread, in order, and whether more may follow. Tids must not fall.
    pub fn next_pauses(&mut self, tid: u32) -> Result<(Vec<Pause>, bool)> {
        if self.taken == self.page.len() && self.has_more_pages {
            self.read_page(&mut Problems::default())?;
        }
        let mut pauses = Vec::new();
        while let Some(&switch) = self.page.get(self.taken).filter(|switch| switch.tid <= tid) {
            self.taken += 1;
            if let Some(out) = self.previous.replace(switch)
                && (out.tid == tid && out.flags != 0 && switch.flags == 0)
            {
                let is_preempted = out.flags & PREEMPTED != 0;
                limits::reserve(&mut pauses, 1)?;
                pauses.push(Pause { start: out.time, end: switch.time, is_preempted });
            }
        }
        Ok((pauses, self.taken == self.page.len() && self.has_more_pages))
    }

    /// Keeps the least switches after those that have been used.
    fn read_page(&mut self, problems: &mut Problems) -> Result<()> {
        (self.taken, self.has_more_pages) = (0, false);
        self.page.clear();
        for cpu in self.cpus.clone() {
            let name = format!("perf-cpu{cpu}.dat");
            self.directory.with_file(&name, problems, |file, found| self.read_cpu(file, found))?;
        }
        self.trim_page();
        self.page.sort_unstable();
        Ok(())
    }

    fn trim_page(&mut self) {
        if self.page.len() > self.page_size {
            self.page.select_nth_unstable(self.page_size);
            self.page.truncate(self.page_size);
            self.has_more_pages = true;
        }
    }

    fn read_cpu(&mut self, source: &mut Source<'_>, problems: &mut Problems) -> Result<()> {
        while !source.peek(1)?.is_empty() {
            let position = source.position();
            let size = field(source.peek(HEADER_SIZE)?, 6).map(u16::from_le_bytes);
            let size = size.map_or(HEADER_SIZE, usize::from);
            let Some(record) = source.peek(size)?.get(..size) else {
                problems.report_truncation(position);
                break;
            };
            let Some(lost) = self.take(record) else {
                // Without a size there is no telling where the next record begins.
                problems.report(ProblemKind::InvalidEvent, position);
                break;
            };
            if lost > 0 {
                problems.report_many(ProblemKind::LostEvents, position, lost);
            }
            source.consume(size);
            TRACKS.check(self.lives.len())?;
            limits::reserve(&mut self.page, 1)?;
        }
        Ok(())
    }

    /// Gives how many records the kernel has dropped here, or `None` if this is no record.
    fn take(&mut self, record: &[u8]) -> Option<u64> {
        let (header, rest) = record.split_at_checked(HEADER_SIZE)?;
        let (body, trailer) = rest.split_last_chunk::<TRAILER_SIZE>()?;
        let tid = u32::from_le_bytes(field(trailer, 4)?);
        let time = i64::from_le_bytes(field(trailer, 8)?);
        match u32::from_le_bytes(field(header, 0)?) {
            LOST => return field(body, 8).map(u64::from_le_bytes),
            _ if !self.times.contains(&time) => {}
            SWITCH => {
                let flags = u16::from_le_bytes(field(header, 4)?) & (SWITCH_OUT | PREEMPTED);
                let switch = Switch { tid, time, flags };
                if self.previous < Some(switch) {
                    self.page.push(switch);
                }
                if self.page.len() >= 2 * self.page_size {
                    self.trim_page();
                }
            }
            // These two bodies name their thread themselves, since another may have caused them.
            COMM => {
                let name = body.get(8..)?.split(|&byte| byte == 0).next()?;
                let life = self.lives.entry(u32::from_le_bytes(field(body, 4)?)).or_default();
                life.name =
                    life.name.take().max(Some((time, String::from_utf8_lossy(name).into())));
            }
            EXIT => {
                let time = i64::from_le_bytes(field(body, 16)?);
                let life = self.lives.entry(u32::from_le_bytes(field(body, 8)?)).or_default();
                life.end = life.end.max(Some(time).filter(|time| self.times.contains(time)));
            }
            _ => {}
        }
        Some(0)
    }
}
