//! The samples in a Chrome trace: DevTools' `ProfileChunk` events, the one `CpuProfile` event of its
//! older releases, or the top-level `samples` and `stackFrames` that Hermes writes.

use std::collections::BTreeMap;

use super::microseconds;
use super::nodes::{CallFrame, Node, Nodes};
use super::recording::{Recording, Stacks};
use crate::samples::{hold, index};
use crate::scan::json::{self, Step, Stop, items, pick, text};
use crate::writers::COPIES_LEFT_OUT;
use crate::{Context, Head};
use selftime_core::base::error::{Error, ErrorKind, Position, Result};
use selftime_core::base::limits::{self, SAMPLES_HELD};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::problem::ProblemKind;
use selftime_core::base::sorting::IndirectSort;
use selftime_core::collect::needs::Has;
use selftime_core::collect::{Collector, Samples};
use selftime_core::input::Source;

/// Of the profilers that sample one thread at the same time, DevTools prefers these, in this order.
const SOURCES: [&str; 2] = ["Internal", "Inspector"];

/// What one `pid` and `id` have recorded.
#[derive(Default)]
struct Profile {
    tid: String,
    /// Who has started the profiler.
    source: String,
    start: i64,
    /// `None` for Hermes, whose threads share theirs.
    nodes: Option<Nodes>,
    recording: Recording,
    /// Each with the time of its chunk, its node, its line and its delta.
    pending: Vec<(i64, u32, u32, i64)>,
    place: Option<Position>,
}

struct Reader<'a> {
    samples: Samples<'a>,
    profiles: BTreeMap<[String; 2], Profile>,
    held: usize,
    hermes_frames: Nodes,
}

pub(crate) fn read<'a>(
    source: &mut Source<'_>,
    Context { options, file, .. }: Context<'a>,
) -> Result<Collector<'a>> {
    let samples = Samples::new(options, file, "V8's samples", Has { times: true, threads: true })?;
    let mut reader =
        Reader { samples, profiles: BTreeMap::new(), held: 0, hermes_frames: Nodes::default() };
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
            match has(b"Profile") || has(b"_name\"") {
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
            "Profile" | "ProfileChunk" | "CpuProfile" => {}
            "thread_name" => return self.samples.tracks.set_name(&pid, Some(&tid), &text(label)),
            "process_name" => return self.samples.tracks.set_name(&pid, None, &text(label)),
            _ => return Ok(()),
        }
        let [inner, source, lines] = pick(data, ["cpuProfile", "source", "lines"]);
        let wants_lines = self.samples.symbols.wants_lines();
        let [nodes, samples] = pick(inner, ["nodes", "samples"]);
        let is_whole = name == "CpuProfile";
        let [start, deltas] =
            pick(if is_whole { inner } else { data }, ["startTime", "timeDeltas"]);
        let id = if is_whole { format!("at {position}") } else { id };
        limits::TRACKS.check(self.profiles.len())?;
        let profile = self.profiles.entry([pid, id]).or_default();
        let now = microseconds(ts).unwrap_or(0);
        // The chunks come from the profiler's own thread.
        if name != "ProfileChunk" {
            (profile.tid, profile.start) = (tid, microseconds(start).unwrap_or(now));
        }
        if source != b"null" {
            profile.source = text(source).into();
        }
        profile.place.get_or_insert(position);
        let known = profile.nodes.get_or_insert_default();
        for node in items(nodes).map(|it| Node::of(it, wants_lines)) {
            match node {
                Some(node) => known.add(&node, &self.samples.symbols)?,
                None => self.samples.problems.report(ProblemKind::InvalidEvent, position),
            }
        }
        let (mut deltas, mut lines) =
            (items(deltas), items(if wants_lines { lines } else { b"[]" }));
        for node in items(samples) {
            self.held += 1;
            SAMPLES_HELD.check(self.held)?;
            let line = lines.next().and_then(index).unwrap_or(0);
            match index(node).zip(deltas.next().and_then(microseconds)) {
                Some((node, delta)) => hold(&mut profile.pending, (now, node, line, delta))?,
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
        limits::TRACKS.check(self.profiles.len())?;
        let profile = self.profiles.entry([pid, format!("tid {tid}")]).or_default();
        profile.tid = tid;
        profile.place.get_or_insert(position);
        Ok(profile.recording.add_sample(now, index(frame.as_bytes()), 0)?)
    }

    fn read_frame(&mut self, source: &mut Source<'_>, id: &str) -> Step {
        let [name, parent] = json::with_value(source, |frame| {
            pick(frame, ["name", "parent"]).map(|it| text(it).into_owned())
        })?;
        let Some(id) = index(id.as_bytes()) else { return Ok(()) };
        let function_name = if name == "[root]" { "(root)".to_owned() } else { name };
        let call_frame = CallFrame { function_name, ..CallFrame::default() };
        let parent = index(parent.as_bytes());
        let node = Node { id, call_frame, parent, ..Node::default() };
        Ok(self.hermes_frames.add(&node, &self.samples.symbols)?)
    }

    fn finish(mut self) -> Result<Samples<'a>> {
        for profile in self.profiles.values_mut() {
            profile.pending.indirect_sort_by_key(|&(chunk, ..)| chunk);
            let mut now = profile.start;
            for (_, node, line, delta) in std::mem::take(&mut profile.pending) {
                now = now.checked_add(delta).ok_or_else(limits::overflow)?;
                profile.recording.add_sample(now, Some(node), line)?;
            }
        }
        self.leave_out_copies();
        let starts = self.profiles.values().filter_map(|it| Some(it.recording.times()?.start));
        let (first, mut of_hermes) = (starts.min(), Stacks::of(&self.hermes_frames));
        for ([pid, _], Profile { tid, nodes, recording, place, .. }) in self.profiles {
            let track = self.samples.tracks.thread(&pid, &tid)?;
            if let Some((first, place)) = first.zip(place)
                && self.samples.turn_to(track)
            {
                let samples = &mut self.samples;
                match &nodes {
                    Some(own) => recording.finish(&mut Stacks::of(own), samples, first, place)?,
                    None => recording.finish(&mut of_hermes, samples, first, place)?,
                }
            }
        }
        Ok(self.samples)
    }

    /// Each profiler on a thread writes a profile of its own. Of those that overlap, one counts.
    fn leave_out_copies(&mut self) {
        let mut by_preference = BTreeMap::new();
        for ([pid, id], profile) in &mut self.profiles {
            let rank = SOURCES.iter().position(|&it| it == profile.source);
            by_preference
                .insert((rank.unwrap_or(SOURCES.len()), profile.place, id), (pid, profile));
        }
        // By thread and start: the end of each profile that counts.
        let mut counted = BTreeMap::new();
        for (pid, Profile { tid, recording, .. }) in by_preference.into_values() {
            let Some(times) = recording.times().filter(|it| !it.is_empty() && !tid.is_empty())
            else {
                continue;
            };
            let thread = (pid, &*tid);
            let before = counted.range((thread, i64::MIN)..(thread, times.end)).next_back();
            if before.is_some_and(|(_, &end)| end > times.start) {
                let what = "profile(s) of a thread that another profiler sampled at the same time";
                self.samples.notes.add_about(COPIES_LEFT_OUT, what, 1);
                *recording = Recording::default();
            } else {
                counted.insert((thread, times.start), times.end);
            }
        }
    }
}
