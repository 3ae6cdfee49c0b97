//! Java Flight Recorder's samples. A file is a row of chunks, and one is in memory at a time.

mod chunk;
mod constants;
mod encoding;
mod metadata;

use std::collections::BTreeMap;

use selftime_core::base::error::{Position, Result};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::ProblemKind;
use selftime_core::base::time::Unit;
use selftime_core::collect::needs::Has;
use selftime_core::collect::{Collector, Samples};
use selftime_core::input::Source;
use selftime_core::profile::Tally;

use self::chunk::{CONSTANTS, Chunk, HEADER, MAGIC, METADATA};
use self::constants::{Constants, Thread};
use self::encoding::number;
use self::metadata::Classes;
use super::no_such_type;
use crate::{Context, Fault, Head, Likeness, REST_UNREAD};

/// A class of events that are samples.
struct SampleType {
    /// As `--sample-type` takes it.
    name: &'static str,
    class: &'static str,
    thread_field: &'static str,
}

/// Unless one is asked for, the first that a recording has counts. The last is of threads that may
/// be waiting, so it has to be asked for.
const SAMPLE_TYPES: [SampleType; 3] = [
    SampleType { name: "samples", class: "jdk.ExecutionSample", thread_field: "sampledThread" },
    SampleType { name: "cpu", class: "jdk.CPUTimeSample", thread_field: "eventThread" },
    SampleType { name: "native", class: "jdk.NativeMethodSample", thread_field: "sampledThread" },
];

const DEEPER_STACKS: &str = "record with java -XX:FlightRecorderOptions:stackdepth=2048";

const OTHER_SAMPLES: NoteKind = NoteKind {
    name: "other-samples",
    words: |note| {
        let cause = format!("{} sample(s) of another type are left out; ", note.count);
        message![cause, Setting::SampleType, format!(" {} counts them instead", note.subject)]
    },
};

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    Likeness::of(head.bytes.starts_with(MAGIC), false)
}

pub(crate) fn read<'a>(
    source: &mut Source<'_>,
    Context { options, file, .. }: Context<'a>,
) -> Result<Collector<'a>> {
    let has = Has { times: true, threads: true };
    let mut samples = Samples::new(options, file, "Flight Recorder's samples", has)?;
    let find = |wanted: &str| {
        let found = SAMPLE_TYPES.iter().find(|it| [it.name, it.class].contains(&wanted));
        found.ok_or_else(|| no_such_type(wanted, SAMPLE_TYPES.iter().map(|it| it.name.as_bytes())))
    };
    let sample_type = options.sample_type.as_deref().map(find).transpose()?;
    samples.unit = Unit::Samples;
    samples.marks_broken_stacks = true;
    samples.kind = sample_type.filter(|it| it.name == "native").map(|it| it.name.to_owned());
    let mut reader = Reader { samples, sample_type, first_time: None };
    while let Some(chunk) = Chunk::peek(source)? {
        options.resources.progress.check()?;
        reader.take(&chunk)?;
        let length = chunk.bytes.len();
        source.consume(length);
    }
    let (mut samples, position) = (reader.samples, source.position());
    match source.peek(HEADER)? {
        [] => {}
        rest if MAGIC.starts_with(&rest[..rest.len().min(MAGIC.len())]) => {
            samples.problems.report_truncation(position);
        }
        _ => {
            samples.problems.report(ProblemKind::InvalidEvent, position);
            samples.notes.add_about(REST_UNREAD, "no chunk begins where the last has ended", 1);
        }
    }
    Ok(samples.into())
}

struct Reader<'a> {
    samples: Samples<'a>,
    /// `None` until a chunk has samples, unless one is asked for.
    sample_type: Option<&'static SampleType>,
    /// Of the earliest sample in the first chunk that has any.
    first_time: Option<i64>,
}

/// By the keys of a thread and of a stack: how many samples have them, and where the first lies.
type Counts = BTreeMap<[u64; 2], (u64, Position)>;

impl Reader<'_> {
    fn take(&mut self, chunk: &Chunk<'_>) -> Result<()> {
        // The header says where the metadata and the constants are, but only a walk through the
        // events finds those of a chunk that is cut off.
        let mut events = chunk.events();
        let metadata = events.by_ref().filter(|event| event.kind == METADATA).last();
        let (problems, end) = (&mut self.samples.problems, Position::Byte(events.offset));
        if chunk.is_cut || chunk.is_unfinished {
            problems.report_truncation(end);
        } else if !events.rest.is_empty() {
            problems.report(ProblemKind::InvalidEvent, end);
            self.samples.notes.add_about(REST_UNREAD, "a chunk is damaged", 1);
        }
        let Some(classes) = metadata.and_then(|event| Classes::read(event.fields)) else {
            if metadata.is_some() || !chunk.is_cut {
                let offset = metadata.map_or(chunk.offset, |event| event.offset);
                problems.report(ProblemKind::InvalidEvent, Position::Byte(offset));
            }
            return Ok(());
        };
        let mut constants = Constants::new(&classes);
        for event in chunk.events_of(Some(CONSTANTS)) {
            let place = Position::Byte(event.offset);
            match constants.add(event.fields) {
                Ok(()) => {}
                Err(Fault::Unusable(())) => problems.report(ProblemKind::InvalidEvent, place),
                Err(Fault::Failed(error)) => return Err(error.at(place)),
            }
        }
        let is_present =
            |it: &&SampleType| chunk.events_of(classes.id_of(it.class)).next().is_some();
        self.sample_type = self.sample_type.or_else(|| SAMPLE_TYPES[..2].iter().find(is_present));
        self.note_omissions(chunk, &classes);
        let Some(sample_type) = self.sample_type else { return Ok(()) };
        let counts = self.count(chunk, &classes, sample_type);
        self.add(counts, &mut constants, chunk.is_cut)
    }

    /// The samples of other types, and what Java says that it has lost.
    fn note_omissions(&mut self, chunk: &Chunk<'_>, classes: &Classes) {
        let chosen = self.sample_type.map(|it| it.name);
        for other in SAMPLE_TYPES.iter().filter(|it| Some(it.name) != chosen) {
            let count = chunk.events_of(classes.id_of(other.class)).count();
            self.samples.notes.add_about(OTHER_SAMPLES, other.name, count as u64);
        }
        let losses = ["jdk.DataLoss", "jdk.CPUTimeSamplesLost"];
        for class in &losses[..if chosen == Some("cpu") { 2 } else { 1 }] {
            let layout = classes.select(class, ["lostSamples"]);
            for mut event in chunk.events_of(classes.id_of(class)) {
                let count = layout.take(&mut event.fields).and_then(|[mut it]| number(&mut it));
                let (count, place) =
                    (count.unwrap_or(1).min(u32::MAX.into()), Position::Byte(event.offset));
                self.samples.problems.report_many(ProblemKind::LostEvents, place, count);
            }
        }
    }

    /// The samples that lie in the window of time.
    fn count(&mut self, chunk: &Chunk<'_>, classes: &Classes, sample_type: &SampleType) -> Counts {
        let SampleType { class, thread_field, .. } = *sample_type;
        let layout = classes.select(class, ["startTime", thread_field, "stackTrace"]);
        let decode = |mut fields: &[u8]| {
            let [ticks, thread, stack] = layout.take(&mut fields)?.map(|mut it| number(&mut it));
            Some((chunk.time(ticks?)?, thread?, stack?))
        };
        let id = classes.id_of(class);
        let events = || chunk.events_of(id);
        let earliest = || events().filter_map(|event| Some(decode(event.fields)?.0)).min();
        self.first_time = self.first_time.or_else(earliest);
        let (mut counts, minds_threads) = (Counts::new(), self.samples.minds_tracks());
        for event in events() {
            let place = Position::Byte(event.offset);
            let Some(((time, thread, stack), first)) = decode(event.fields).zip(self.first_time)
            else {
                self.samples.problems.report(ProblemKind::InvalidEvent, place);
                continue;
            };
            if self.samples.is_in_window(time, first) {
                let thread = if minds_threads { thread } else { 0 };
                counts.entry([thread, stack]).or_insert((0, place)).0 += 1;
            }
        }
        counts
    }

    fn add(&mut self, counts: Counts, constants: &mut Constants<'_>, is_cut: bool) -> Result<()> {
        let (samples, mut stack) = (&mut self.samples, Vec::new());
        for ([thread, key], (count, place)) in counts {
            if samples.minds_tracks() {
                let thread = constants.thread(thread);
                let (id, name) = thread
                    .map_or_else(Default::default, |Thread { id, name }| (id.to_string(), name));
                let track = samples.tracks.thread("", &id)?;
                samples.tracks.offer_name("", Some(&id), &name)?;
                if !samples.turn_to(track) {
                    continue;
                }
            }
            match constants.stack(key, &samples.symbols, &mut stack) {
                Ok(is_truncated) => {
                    samples.add(stack.iter().rev().copied(), Tally::of_many(count, count))?;
                    if is_truncated {
                        (0..count).for_each(|_| samples.report_broken_stack(place, DEEPER_STACKS));
                    }
                }
                // Stacks are written after their samples, so the cut has taken this one.
                Err(Fault::Unusable(())) if is_cut => {}
                Err(Fault::Unusable(())) => {
                    samples.problems.report_many(ProblemKind::InvalidEvent, place, count)
                }
                Err(Fault::Failed(error)) => return Err(error.at(place)),
            }
        }
        Ok(())
    }
}
