//! The text of `perf script`: a header line for each sample, and then its frames, innermost first.

mod event;
mod frames;
mod line;
mod syntax;
mod threads;
mod unwinding;

use std::collections::BTreeSet;

use self::event::{CLOCKS, OFF_CPU, without_core, without_modifiers};
use self::syntax::{PerfScript, Sample};
use self::threads::Threads;
use super::libraries::Libraries;
use super::{no_such_type, text};
use crate::{Context, Head, Likeness};
use selftime_core::base::error::{Result, quoted};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Options;
use selftime_core::base::problem::ProblemKind;
use selftime_core::base::time::Unit;
use selftime_core::collect::needs::{self, Has};
use selftime_core::collect::{Collector, Samples};
use selftime_core::input::Source;
use selftime_core::profile::Tally;

const WHOLE_STACKS: &str = "for whole stacks, compile with -fno-omit-frame-pointer, or record with \
    `--call-graph dwarf` (`dwarf,65528` where they are deep)";

/// The most events that a note names; the rest are "other events".
const MOST_EVENTS: usize = 8;

const EVENTS_LEFT_OUT: NoteKind = NoteKind {
    name: "events-left-out",
    words: |note| {
        let count = format!("left out {} sample(s) of {}; ", note.count, note.subject);
        message![count, Setting::SampleType, " chooses the event"]
    },
};

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let header = |line: &[u8]| line::header(line, 0..line.len());
    // Not trimmed, since a header may be known by the space at its end.
    let lines = head.bytes.split(|byte| matches!(byte, b'\n' | b'\r'));
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with(b"#"));
    let mut lines = lines.skip_while(|line| header(line).is_none()).take(20);
    let Some(first) = lines.next() else { return Likeness::None };
    // Many a line of a log would pass for a header without a time.
    let has_time = header(first).is_some_and(|it| it.time.is_some());
    let is_telling = |it: line::Frame<'_>| it.has_plain_object() || has_time && it.object.is_some();
    let has_frame = |line: &[u8]| line::frame(line).is_some_and(is_telling);
    let is_sample =
        |line: &[u8]| header(line).map_or(has_frame(line), |it| has_frame(&line[it.rest]));
    let has_period = header(first).is_some_and(|it| it.period.is_some() && !it.event.is_empty());
    Likeness::of(is_sample(first) || lines.any(is_sample), has_time && has_period)
}

pub(crate) fn read<'a>(
    source: &mut Source<'_>,
    Context { options, file, .. }: Context<'a>,
) -> Result<Collector<'a>> {
    let has = Has { times: true, threads: true };
    let mut samples = Samples::new(options, file, "perf's samples", has)?;
    let threads = Threads::new(&options.filters);
    let mut reader = Reader {
        options,
        threads,
        event: None,
        has_periods: false,
        others: BTreeSet::new(),
        first_time: None,
    };
    let head = Head::of(source, options)?;
    let objects = head.lines().filter_map(|text| {
        let rest = line::header(text, 0..text.len()).map_or(0..text.len(), |it| it.rest);
        line::frame(&text[rest])?.object.filter(|object| object.starts_with(b"/"))
    });
    let syntax = PerfScript {
        libraries: Libraries::new(&options.filters.symbols, &samples.symbols, objects),
        wants_lines: samples.symbols.wants_lines(),
    };
    text::read(&syntax, source, &mut samples, &options.resources, |to, sample| {
        reader.take(to, &sample)
    })?;
    reader.threads.note_late_names(&mut samples);
    match &options.sample_type {
        Some(wanted) if reader.event.is_none() && !reader.others.is_empty() => {
            Err(no_such_type(wanted, reader.others.iter().map(Vec::as_slice)))
        }
        _ => Ok(samples.into()),
    }
}

struct Reader<'a> {
    options: &'a Options,
    threads: Threads<'a>,
    /// The event that counts, once it has been met.
    event: Option<Vec<u8>>,
    has_periods: bool,
    others: BTreeSet<Vec<u8>>,
    first_time: Option<i64>,
}

impl Reader<'_> {
    fn take(&mut self, samples: &mut Samples<'_>, sample: &text::Sample<'_, Sample>) -> Result<()> {
        let (header, block) = (&sample.header.header, sample.block);
        self.first_time = self.first_time.or(header.time);
        let event = &block[header.event.clone()];
        if self.event.is_none() {
            self.choose(samples, event, header.period.is_some());
        }
        if !self.counts(event) {
            self.leave_out(samples, event);
            return Ok(());
        }
        if header.period.is_some() != self.has_periods {
            samples.problems.report(ProblemKind::InvalidEvent, sample.position);
            return Ok(());
        }
        if samples.minds_tracks() {
            let [command, ids] = [&header.command, &header.ids].map(|range| &block[range.clone()]);
            if !self.threads.turn_to(samples, command, ids)? {
                return Ok(());
            }
        }
        match header.time.zip(self.first_time) {
            Some((time, first)) if !samples.is_in_window(time, first) => return Ok(()),
            Some(_) => {}
            None => needs::refuse_window(self.options, "these samples of perf")?,
        }
        if sample.header.is_broken {
            samples.report_broken_stack(sample.position, WHOLE_STACKS);
        }
        samples.add(sample.stack.iter().rev().copied(), Tally::of_one(header.period.unwrap_or(1)))
    }

    fn counts(&self, event: &[u8]) -> bool {
        let Some(chosen) = self.event.as_deref() else { return false };
        let is_on_other_core = || {
            let is_asked_for =
                self.options.sample_type.as_ref().map(String::as_bytes) == Some(chosen);
            !is_asked_for && without_core(chosen).is_some_and(|it| without_core(event) == Some(it))
        };
        event == chosen || is_on_other_core()
    }

    /// Makes `event` the one that counts, unless another is asked for.
    fn choose(&mut self, samples: &mut Samples<'_>, event: &[u8], has_period: bool) {
        let name = if event.is_empty() { b"events" } else { without_modifiers(event) };
        let wanted = self.options.sample_type.as_ref();
        if wanted.is_none_or(|wanted| [event, name].contains(&wanted.as_bytes())) {
            (self.event, self.has_periods) = (Some(event.to_vec()), has_period);
            let is_clock = CLOCKS.contains(&name);
            let is_time = is_clock || name == OFF_CPU;
            samples.unit = if is_time && has_period { Unit::Nanoseconds } else { Unit::Samples };
            samples.kind = (!is_clock && has_period).then(|| String::from_utf8_lossy(name).into());
        }
    }

    fn leave_out(&mut self, samples: &mut Samples<'_>, event: &[u8]) {
        if self.others.len() < MOST_EVENTS {
            self.others.insert(event.to_vec());
        }
        if self.options.sample_type.is_none() {
            let name =
                if self.others.contains(event) { quoted(event) } else { "other events".into() };
            samples.notes.add_about(EVENTS_LEFT_OUT, name, 1);
        }
    }
}
