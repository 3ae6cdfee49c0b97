//! The text of `perf script`: a header line for each sample, and then its frames, innermost first.

mod line;
mod syntax;
mod threads;

use std::collections::BTreeSet;

use self::line::Header;
use self::syntax::PerfScript;
use self::threads::Threads;
use super::{no_such_type, text};
use crate::{Context, Head, Likeness};
use selftime_core::base::error::{Result, quoted};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Options;
use selftime_core::base::time::Unit;
use selftime_core::collect::needs::Has;
use selftime_core::collect::{Collector, Samples};
use selftime_core::input::Source;
use selftime_core::profile::Tally;

/// The events whose periods are nanoseconds.
const CLOCKS: [&[u8]; 2] = [b"cpu-clock", b"task-clock"];

const CORES: [&[u8]; 3] = [b"cpu_core/", b"cpu_atom/", b"cpu_lowpower/"];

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
    let mut lines = head.lines().skip_while(|line| header(line).is_none()).take(20);
    let Some(first) = lines.next() else { return Likeness::None };
    let has_frame = |line: &[u8]| line::frame(line).is_some_and(|it| it.object.is_some());
    let is_sample =
        |line: &[u8]| header(line).map_or(has_frame(line), |it| has_frame(&line[it.rest]));
    let has_period = header(first).is_some_and(|it| it.period.is_some() && !it.event.is_empty());
    Likeness::of(is_sample(first) || lines.any(is_sample), has_period)
}

pub(crate) fn read<'a>(
    source: &mut Source<'_>,
    Context { options, file, .. }: Context<'a>,
) -> Result<Collector<'a>> {
    let has = Has { times: true, threads: true };
    let mut samples = Samples::new(options, file, "perf's samples", has)?;
    let threads = Threads::new(&options.filters);
    let mut reader =
        Reader { options, threads, event: None, others: BTreeSet::new(), first_time: None };
    text::read::<PerfScript>(
        source,
        &mut samples,
        &options.resources,
        |to, header, stack, block| reader.take(to, header, stack, block),
    )?;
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
    others: BTreeSet<Vec<u8>>,
    first_time: Option<i64>,
}

/// `cycles/P` of `cpu_core/cycles/P`. A hybrid processor has each event once for each kind of core.
fn without_core(event: &[u8]) -> Option<&[u8]> {
    CORES.iter().find_map(|core| event.strip_prefix(*core))
}

/// `cycles` of `cycles:ppp` and of `cpu_atom/cycles/P`; `cpu-clock` of `cpu-clock/period=9/`.
fn without_modifiers(event: &[u8]) -> &[u8] {
    let event =
        without_core(event).and_then(|it| it.split(|&it| it == b'/').next()).unwrap_or(event);
    let is_modifier = |text: &[u8]| text.iter().all(|byte| b"ukhIGHpPSDWeb".contains(byte));
    match (memchr::memchr(b'/', event), memchr::memrchr(b':', event)) {
        (Some(at), _) if CLOCKS.contains(&&event[..at]) => &event[..at],
        (_, Some(at)) if is_modifier(&event[at + 1..]) => &event[..at],
        _ => event,
    }
}

impl Reader<'_> {
    fn take(
        &mut self,
        samples: &mut Samples<'_>,
        header: &Header,
        stack: &[SymbolId],
        block: &[u8],
    ) -> Result<()> {
        let first_time = *self.first_time.get_or_insert(header.time);
        let event = &block[header.event.clone()];
        if self.event.is_none() {
            self.choose(samples, event, header.period.is_some());
        }
        if !self.counts(event) {
            self.leave_out(samples, event);
            return Ok(());
        }
        if samples.minds_tracks() {
            let [command, ids] = [&header.command, &header.ids].map(|range| &block[range.clone()]);
            if !self.threads.turn_to(samples, command, ids)? {
                return Ok(());
            }
        }
        if !samples.is_in_window(header.time, first_time) {
            return Ok(());
        }
        samples.add(stack.iter().rev().copied(), Tally::of_one(header.period.unwrap_or(1)))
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
            self.event = Some(event.to_vec());
            let is_clock = CLOCKS.contains(&name);
            samples.unit = if is_clock && has_period { Unit::Nanoseconds } else { Unit::Samples };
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
