//! The directory that `uftrace record` writes.
//!
//! | file | holds | read by |
//! |---|---|---|
//! | `info`, `default.opts` | the version, and how the program was recorded | [`info`] |
//! | `task.txt` | threads, forks, programs and `dlopen`s | [`tasks`] |
//! | `sid-*.map`, `*.sym` | what was mapped where, and its symbols | [`modules`], [`symbol_files`] |
//! | `perf-cpu*.dat` | when each thread left a CPU and came back | [`scheduling`] |
//! | `TID.dat` | the entries and exits of one thread | [`record`], [`parser`], [`stack`] |

mod directory;
mod info;
mod modules;
mod parser;
mod record;
mod scheduling;
mod stack;
mod symbol_files;
mod tasks;
mod thread;

use std::path::Path;

use self::directory::Directory;
use self::info::Info;
use self::modules::Modules;
use self::record::Decoder;
use self::scheduling::Scheduling;
use self::tasks::Tasks;
use self::thread::Thread;
use crate::{Context, Head, Likeness};
use selftime_core::base::error::{Error, ErrorKind, Result};
use selftime_core::base::message::message;
use selftime_core::base::note::NoteKind;
use selftime_core::base::time::Unit;
use selftime_core::collect::{Collector, Trace};
use selftime_core::input::Source;

/// Either file marks a recording. `info` is written last, so a recorder that was killed leaves none.
pub(crate) const KEY_FILES: &[&str] = &[info::FILE, tasks::FILE];

const KERNEL_LEFT_OUT: NoteKind = NoteKind {
    name: "kernel-left-out",
    words: |_| message!["the kernel's functions are not read; their time counts to their callers"],
};

const THREADS_WITHOUT_RECORDS: NoteKind = NoteKind {
    name: "threads-without-records",
    words: |note| {
        let cause = "uftrace's filters left them no call, or their files are lost";
        format!("{} thread(s) have no records: {cause}", note.count).into()
    },
};

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let is_clear = [info::MAGIC, tasks::START].iter().any(|start| head.bytes.starts_with(start));
    Likeness::of(is_clear, false)
}

/// `context.path` is one of the [`KEY_FILES`].
pub(crate) fn read<'a>(_: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let options = context.options;
    let key_file = context.path.filter(|path| KEY_FILES.iter().any(|name| path.ends_with(name)));
    let Some(path) = key_file.and_then(Path::parent) else {
        return Err(Error::new(ErrorKind::NotATrace, "a uftrace recording is a whole directory")
            .with_fix("name the directory, which is usually uftrace.data"));
    };
    let directory = Directory { path, progress: &options.resources.progress };
    let mut trace = Trace::new(Unit::Nanoseconds, thread::place, options);
    let info = Info::read(&directory, &mut trace.problems)?;
    let tasks = Tasks::read(&directory, &mut trace.problems)?;
    let times = info.possible_times(tasks.start());
    let cpus = directory.numbered("perf-cpu")?;
    let mut scheduling = Scheduling::read(&directory, cpus, &times, options, &mut trace.problems)?;
    let has_cpu_time = options.cpu_time && scheduling.is_watched(info.asks_for_switches);
    let cut_files = symbol_files::find_cut(&directory, &mut trace.problems)?;
    let modules = Modules::new(
        &directory,
        &tasks,
        &options.filters.symbols,
        trace.symbols.clone(),
        cut_files,
    );
    let decoder = Decoder { times, modules: &modules };

    let tids = directory.numbered("")?;
    let mut missing = tasks.tids().filter(|tid| !tids.contains(tid)).count();
    for &tid in &tids {
        let thread = Thread::new(tid, &decoder, &scheduling, info.shortest_call, &trace)?;
        if has_cpu_time {
            thread.take_switches(&mut scheduling, &mut trace)?;
        }
        let has_records = thread.read(&directory, &mut scheduling, options, &mut trace)?;
        missing += usize::from(!has_records);
    }
    trace.notes.add(THREADS_WITHOUT_RECORDS, missing as u64);
    trace.notes.add(KERNEL_LEFT_OUT, info.has_kernel_functions.into());
    trace.hints.push(modules::unnamed_addresses());
    Ok(trace.into())
}
