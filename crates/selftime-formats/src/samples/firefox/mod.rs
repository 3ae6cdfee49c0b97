//! The processed format of the Firefox Profiler, which samply and Vernier write too.

mod stacks;
mod tables;
mod weighing;

use self::stacks::{Library, Stacks};
use self::tables::{Tables, Thread};
use self::weighing::Weighing;
use super::{cut_off, hold, read_list};
use crate::scan::json::{self, Step, Stop};
use crate::writers::{COPIES_LEFT_OUT, ODDITIES, Oddity};
use crate::{Context, Head, Likeness, remedies};
use selftime_core::base::error::{Position, Result};
use selftime_core::base::limits::TRACKS;
use selftime_core::base::options::Options;
use selftime_core::base::problem::ProblemKind;
use selftime_core::base::time::{self, MILLISECONDS};
use selftime_core::collect::needs::Has;
use selftime_core::collect::{Collector, Samples, StackTable, Track};
use selftime_core::input::Source;

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    Likeness::of(head.has_key("meta") && head.contains("\"preprocessedProfileVersion\""), false)
}

#[derive(Default)]
struct File {
    /// Between two samples, in nanoseconds.
    interval: Option<u64>,
    product: String,
    cpu_unit: String,
    libraries: Vec<Library>,
    shared: Tables,
    /// Those that have samples.
    threads: Vec<Thread>,
}

pub(crate) fn read<'a>(
    source: &mut Source<'_>,
    Context { options, file: label, .. }: Context<'a>,
) -> Result<Collector<'a>> {
    let has = Has { times: true, threads: true };
    let mut samples = Samples::new(options, label, "Firefox profiles", has)?;
    let mut file = File::default();
    match file.read(source) {
        Ok(()) => {}
        // The threads that are whole count, unless their strings were still to come.
        Err(Stop::Cut) if file.has_names() => {
            samples.problems.report_truncation(source.position());
        }
        Err(Stop::Cut) => return Err(cut_off(source)),
        Err(Stop::Invalid(error) | Stop::Failed(error)) => return Err(error),
    }
    file.leave_out_copies(&mut samples, options);
    file.add_to(&mut samples, options)?;
    Ok(samples.into())
}

impl File {
    fn read(&mut self, source: &mut Source<'_>) -> Step {
        json::object(source, |source, key| match key {
            "meta" => json::with_value(source, |meta| {
                let [interval, product, units] =
                    json::pick(meta, ["interval", "product", "sampleUnits"]);
                let [cpu_unit] = json::pick(units, ["threadCPUDelta"]);
                let interval = time::decimal(interval, MILLISECONDS);
                self.interval = interval.and_then(|it| it.try_into().ok());
                [self.product, self.cpu_unit] = [product, cpu_unit].map(|it| json::text(it).into());
            }),
            "libs" => read_list(source, &mut self.libraries, |library| {
                let [name, path, build_id] = json::pick(library, ["name", "path", "codeId"])
                    .map(|it| json::text(it).into_owned());
                Library { path: if path.is_empty() { name.clone() } else { path }, name, build_id }
            }),
            "shared" => Tables::read(source).map(|shared| self.shared = shared),
            "threads" => json::array(source, |source| {
                let thread = Thread::read(source)?;
                TRACKS.check(self.threads.len())?;
                if !thread.stacks.is_empty() {
                    hold(&mut self.threads, thread)?;
                }
                Ok(())
            }),
            _ => json::skip(source),
        })?;
        json::end(source)
    }

    fn has_names(&self) -> bool {
        let has_own = |it: &Thread| it.tables.as_ref().is_some_and(|it| !it.strings.is_empty());
        !self.shared.strings.is_empty() || self.threads.iter().all(has_own)
    }

    fn has_cpu_times(&self) -> bool {
        self.threads.iter().any(|it| it.cpu_times.iter().any(|&time| time > Some(0)))
    }

    /// A copy that the user asks for by its id or name is what they want to see.
    fn leave_out_copies(&mut self, samples: &mut Samples<'_>, options: &Options) {
        let filters = &options.filters;
        for oddity in ODDITIES {
            let Oddity::CopiedSamples { pid, process, what } = *oddity else { continue };
            let is_copy = |it: &Thread| it.pid == pid && it.process_name == process;
            let is_asked_for =
                |it: &Thread| remedies::is_asked_for(&filters.threads, &it.tid, &it.name);
            // Its main thread has the samples of all its other threads once more.
            let is_sum = |it: &Thread| it.tid == pid;
            let has_process = remedies::is_asked_for(&filters.processes, pid, process);
            let has_parts = self.threads.iter().any(|it| is_copy(it) && !is_sum(it));
            let is_needed = has_process || self.threads.iter().all(is_copy);
            let before = self.threads.len();
            self.threads.retain(|it| {
                !is_copy(it) || is_asked_for(it) || is_needed && !(is_sum(it) && has_parts)
            });
            samples.notes.add_about(COPIES_LEFT_OUT, what, (before - self.threads.len()) as u64);
        }
    }

    fn add_to(&self, samples: &mut Samples<'_>, options: &Options) -> Result<()> {
        let first = self.threads.iter().flat_map(|it| it.times.iter().flatten()).min();
        let weighing = Weighing::of(self, options.cpu_time, samples)?;
        let mut stacks = Stacks::new(self, &samples.symbols, options);
        let shared = stacks.entries(&self.shared, 0)?;
        let mut shared = StackTable::new(&shared);
        for (number, thread) in self.threads.iter().enumerate() {
            samples.tracks.set_name(&thread.pid, None, &thread.process_name)?;
            let track = samples.tracks.find_or_add(&[&number.to_le_bytes()], || Track {
                name: thread.name.as_str().into(),
                ..Track::thread(&thread.pid, &thread.tid)
            })?;
            if !samples.turn_to(track) {
                continue;
            }
            let add_samples = |samples: &mut Samples<'_>, table: &mut StackTable<'_>| {
                add_samples(thread, weighing, first.copied().unwrap_or(0), table, samples)
            };
            match thread.tables.as_ref().filter(|it| !it.frames.is_empty()) {
                Some(own) => {
                    add_samples(samples, &mut StackTable::new(&stacks.entries(own, number)?))?
                }
                None => add_samples(samples, &mut shared)?,
            }
        }
        Ok(())
    }
}

/// `first` is the time of the file's first sample.
fn add_samples(
    thread: &Thread,
    weighing: Weighing,
    first: i64,
    table: &mut StackTable<'_>,
    samples: &mut Samples<'_>,
) -> Result<()> {
    for (at, &stack) in thread.stacks.iter().enumerate() {
        let is_known = stack.is_none_or(|stack| table.has_function(stack));
        let Some(weight) = weighing.weigh(thread, at)?.filter(|_| is_known) else {
            samples.problems.report(ProblemKind::InvalidEvent, Position::Byte(thread.offset));
            continue;
        };
        let time = thread.times.get(at).copied().flatten();
        if samples.is_in_window(time.unwrap_or(first), first) {
            table.add(samples, stack, weight)?;
        }
    }
    Ok(())
}
