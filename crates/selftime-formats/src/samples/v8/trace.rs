//! The samples in a Chrome trace: DevTools' `ProfileChunk` events, or the top-level `samples` and
//! `stackFrames` that Hermes writes.

use std::collections::BTreeMap;

use super::microseconds;
use super::recording::{CallFrame, Node, Recording};
use crate::samples::{hold, index};
use crate::scan::json::{self, Step, Stop, items, pick, text};
use crate::{Context, Head};
use selftime_core::base::error::{Error, ErrorKind, Position, Result};
use selftime_core::base::limits::{self, SAMPLES_HELD};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::needs::Has;
use selftime_core::collect::{Collector, Samples};
use selftime_core::input::Source;

/// What one `pid` and `id` have recorded.
#[derive(Default)]
struct Thread {
    tid: String,
    start: i64,
    recording: Recording,
    /// Each with the time of its chunk, its node and its delta.
    pending: Vec<(i64, u32, i64)>,
    place: Option<Position>,
}

struct Reader<'a> {
    samples: Samples<'a>,
    threads: BTreeMap<[String; 2], Thread>,
    held: usize,
    /// Hermes' frames, which its threads share.
    frames: Vec<Node>,
}

pub(crate) fn read<'a>(
    source: &mut Source<'_>,
    Context { options, file, .. }: Context<'a>,
) -> Result<Collector<'a>> {
    let samples = Samples::new(options, file, "V8's samples", Has { times: true, threads: true })?;
    let mut reader = Reader { samples, threads: BTreeMap::new(), held: 0, frames: Vec::new() };
    let is_one_event_a_line = Head::of(source, options)?.has_key("ph");
    match reader.read(source, is_one_event_a_line) {
        Ok(()) => {}
        Err(Stop::Cut) => reader.samples.problems.report_truncation(source.position()),
        Err(Stop::Invalid(error) | Stop::Failed(error)) => return Err(error),
    }
    if reader.held == 0 && reader.samples.problems.first().is_none() {
        let fix = "leave it out, or record the category disabled-by-default-v8.cpu_profiler";
        let cause = message![Setting::Samples, " finds no samples in this trace"];
        return Err(Error::new(ErrorKind::NoCalls, cause).with_fix(fix));
    }
    reader.finish().map(Into::into)
}

impl<'a> Reader<'a> {
    fn read(&mut self, source: &mut Source<'_>, is_one_event_a_line: bool) -> Step<()> {
        if is_one_event_a_line || json::next_byte(source)? != b'{' {
            // A bare array may lack its `]`.
            while source.skip_while(|byte| byte <= b' ' || b"[,]".contains(&byte))?.is_some() {
                self.read_event(source)?;
            }
            return Ok(());
        }
        json::object(source, |source, key| match (key, json::next_byte(source)?) {
            ("traceEvents", _) => {
                json::expect(source, b'[')?;
                // As for the slices, the commas between the events may be missing.
                while source.skip_while(|byte| byte <= b' ' || byte == b',')? != Some(b']') {
                    self.read_event(source)?;
                }
                json::expect(source, b']')
            }
            ("samples", b'[') => json::array(source, |source| self.read_sample(source)),
            ("stackFrames", b'{') => json::object(source, |source, id| self.read_frame(source, id)),
            _ => json::skip(source),
        })?;
        json::end(source)
    }

    fn read_event(&mut self, source: &mut Source<'_>) -> Step {
        json::with_token(source, |event, offset| {
            let has = |word: &[u8]| memchr::memmem::find(event, word).is_some();
            match has(b"\"Profile") || has(b"_name\"") {
                true => self.take_event(event, Position::Byte(offset)),
                false => Ok(()),
            }
        })
    }

    fn take_event(&mut self, event: &[u8], position: Position) -> Result<()> {
        let [name, pid, tid, id, ts, arguments] =
            pick(event, ["name", "pid", "tid", "id", "ts", "args"]);
        let [name, pid, tid, id] = [name, pid, tid, id].map(|it| text(it).into_owned());
        let [label, data] = pick(arguments, ["name", "data"]);
        match &*name {
            "Profile" | "ProfileChunk" => {}
            "thread_name" => return self.samples.tracks.set_name(&pid, Some(&tid), &text(label)),
            "process_name" => return self.samples.tracks.set_name(&pid, None, &text(label)),
            _ => return Ok(()),
        }
        let [start, profile, deltas] = pick(data, ["startTime", "cpuProfile", "timeDeltas"]);
        let [nodes, samples] = pick(profile, ["nodes", "samples"]);
        limits::TRACKS.check(self.threads.len())?;
        let thread = self.threads.entry([pid, id]).or_default();
        let now = microseconds(ts).unwrap_or(0);
        // The chunks come from the profiler's own thread.
        if name == "Profile" {
            (thread.tid, thread.start) = (tid, microseconds(start).unwrap_or(now));
        }
        thread.place.get_or_insert(position);
        for node in items(nodes).map(Node::of) {
            match node {
                Some(node) => thread.recording.add_node(&node, &self.samples.symbols)?,
                None => self.samples.problems.report(ProblemKind::InvalidEvent, position),
            }
        }
        let mut deltas = items(deltas);
        for node in items(samples) {
            self.held += 1;
            SAMPLES_HELD.check(self.held)?;
            match index(node).zip(deltas.next().and_then(microseconds)) {
                Some((node, delta)) => hold(&mut thread.pending, (now, node, delta))?,
                None => self.samples.problems.report(ProblemKind::InvalidEvent, position),
            }
        }
        Ok(())
    }

    fn read_sample(&mut self, source: &mut Source<'_>) -> Step {
        let position = source.position();
        let [ts, pid, tid, frame] = json::with_value(source, |sample| {
            pick(sample, ["ts", "pid", "tid", "sf"]).map(|it| text(it).into_owned())
        })?;
        let Some(now) = microseconds(ts.as_bytes()) else {
            self.samples.problems.report(ProblemKind::InvalidEvent, position);
            return Ok(());
        };
        self.held += 1;
        SAMPLES_HELD.check(self.held)?;
        limits::TRACKS.check(self.threads.len())?;
        let thread = self.threads.entry([pid, format!("tid {tid}")]).or_default();
        thread.tid = tid;
        thread.place.get_or_insert(position);
        Ok(thread.recording.add_sample(now, index(frame.as_bytes()))?)
    }

    fn read_frame(&mut self, source: &mut Source<'_>, id: &str) -> Step {
        let [name, parent] = json::with_value(source, |frame| {
            pick(frame, ["name", "parent"]).map(|it| text(it).into_owned())
        })?;
        let Some(id) = index(id.as_bytes()) else { return Ok(()) };
        let function_name = if name == "[root]" { "(root)".to_owned() } else { name };
        let call_frame = CallFrame { function_name, ..CallFrame::default() };
        let parent = index(parent.as_bytes());
        Ok(hold(&mut self.frames, Node { id, call_frame, parent, children: Vec::new() })?)
    }

    fn finish(mut self) -> Result<Samples<'a>> {
        SAMPLES_HELD.check(self.frames.len().saturating_mul(self.threads.len()))?;
        for thread in self.threads.values_mut() {
            if thread.pending.is_empty() {
                let symbols = &self.samples.symbols;
                self.frames.iter().try_for_each(|it| thread.recording.add_node(it, symbols))?;
            }
            thread.pending.sort_by_key(|&(chunk, ..)| chunk);
            let mut now = thread.start;
            for (_, node, delta) in std::mem::take(&mut thread.pending) {
                now = now.checked_add(delta).ok_or_else(limits::overflow)?;
                thread.recording.add_sample(now, Some(node))?;
            }
        }
        let first = self.threads.values().filter_map(|it| it.recording.first_time()).min();
        for ([pid, _], Thread { tid, recording, place, .. }) in self.threads {
            let track = self.samples.tracks.thread(&pid, &tid)?;
            if let Some((first, place)) = first.zip(place)
                && self.samples.turn_to(track)
            {
                recording.finish(&mut self.samples, first, place)?;
            }
        }
        Ok(self.samples)
    }
}
