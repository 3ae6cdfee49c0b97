//! Reads the array of events in blocks, and adds what each holds to the trace.

use std::collections::BTreeMap;

use super::builder::{EventBuilder, Found};
use super::fields::arguments_of;
use super::ids::Ids;
use super::oddities::FrameEvents;
use super::parser::Parser;
use crate::writers::COPIES_LEFT_OUT;
use selftime_core::base::error::{Position, Result};
use selftime_core::base::ids::TrackId;
use selftime_core::base::limits::DEPTH;
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Options;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::{ArgumentRecords, Trace};
use selftime_core::input::{Flow, Source, in_blocks};
use selftime_core::order::{Event, Kind, UNFINISHED};

const SAMPLES_LEFT_OUT: NoteKind = NoteKind {
    name: "samples-left-out",
    words: |_| {
        let cause = "this trace holds sampled stacks, which are not counted; ";
        let gain =
            " counts them instead, and only they have a DevTools trace's JavaScript functions";
        message![cause, Setting::Samples, gain]
    },
};

#[derive(Default)]
pub(super) struct Events {
    pub were_found: bool,
    pub has_samples: bool,
    pub frames: Option<FrameEvents>,
    /// By track: the `Source` begins that no end has closed.
    open_sources: BTreeMap<TrackId, Vec<Event>>,
    skipped: BTreeMap<u8, u64>,
    summaries: u64,
}

impl Events {
    /// Reads from after the `[` to after the `]`; false if there is none.
    pub fn read(
        &mut self,
        source: &mut Source<'_>,
        trace: &mut Trace,
        options: &Options,
        is_in_object: bool,
    ) -> Result<bool> {
        self.were_found = true;
        trace.arguments.decode = arguments_of;
        let (symbols, tracks) = (trace.symbols.clone(), trace.tracks.clone());
        let frames = self.frames;
        let new_parser = || {
            let ids = Ids::new(&symbols, tracks.clone(), frames);
            Parser::new(EventBuilder::new(ids, options), options.resources.fast_paths, is_in_object)
        };
        let mut is_closed = false;
        in_blocks(source, &options.resources, new_parser, |parser, _| {
            is_closed = std::mem::replace(&mut parser.has_closed_array, Ok(false))?;
            // An early walk would not know a GPU's tracks from the host's.
            trace.intake.may_walk &= parser.builder.found.device_tracks.is_empty();
            trace.absorb(&mut parser.builder.batch)?;
            trace.running.absorb(&mut parser.builder.running)?;
            self.take(trace, std::mem::take(&mut parser.builder.found))?;
            Ok(if is_closed { Flow::Enough } else { Flow::More })
        })?;
        if !is_closed && !source.peek(1)?.is_empty() {
            trace.problems.report_truncation(source.position());
            source.skip_while(|_| true)?;
        }
        Ok(is_closed)
    }

    fn take(&mut self, trace: &mut Trace, found: Found) -> Result<()> {
        trace.problems.merge(found.problems);
        trace.notes.merge(found.notes);
        trace.symbols.matches.lock().merge(&found.matches);
        self.summaries += found.summaries;
        for (what, count) in found.copies {
            trace.notes.add_about(COPIES_LEFT_OUT, what, count);
        }
        for (phase, count) in found.skipped {
            *self.skipped.entry(phase).or_default() += count;
        }
        for (pid, tid, name) in &found.names {
            trace.tracks.lock().set_name(pid, tid.as_deref(), name)?;
        }
        for (track, pid) in &found.owners {
            trace.tracks.lock().set_owner(*track, pid);
        }
        for (pid, labels) in &found.labels {
            trace.tracks.lock().set_labels(pid, labels)?;
        }
        found.keys.iter().for_each(|key| trace.symbols.offer_argument(key));
        trace.device_tracks.extend(found.device_tracks);
        found.links.into_iter().try_for_each(|link| trace.links.add(link))?;
        trace.arguments.absorb(found.arguments)?;
        let mut references = ArgumentRecords::default();
        for edge in found.sources {
            self.pair_source(trace, edge, &mut references)?;
        }
        trace.arguments.absorb(references)
    }

    fn pair_source(
        &mut self,
        trace: &mut Trace,
        edge: Event,
        references: &mut ArgumentRecords,
    ) -> Result<()> {
        let open = self.open_sources.entry(edge.track).or_default();
        if edge.is(Kind::Begin) {
            open.push(edge);
            return DEPTH.check(open.len());
        }
        let Some(begin) = open.pop() else {
            trace.problems.report(ProblemKind::UnmatchedEnd, Position::Byte(edge.position()));
            return trace.extend_track(edge.track, edge.time);
        };
        if !trace.arguments.is_empty() {
            references.refer(edge.position(), begin.position());
        }
        let end = if edge.time < begin.time { UNFINISHED } else { edge.time };
        trace.push(Event::span(
            Kind::Source,
            edge.track,
            begin.symbol,
            begin.time..end,
            edge.position(),
        ))
    }

    pub fn finish(self, trace: &mut Trace) -> Result<()> {
        for begin in self.open_sources.into_values().flatten() {
            trace.push(Event::span(
                Kind::Source,
                begin.track,
                begin.symbol,
                begin.time..UNFINISHED,
                begin.position(),
            ))?;
        }
        trace.note_async(self.skipped.get(&b'b').copied().unwrap_or(0));
        if self.has_samples || self.skipped.contains_key(&b'P') {
            trace.notes.add(SAMPLES_LEFT_OUT, 1);
        }
        let mut contents = BTreeMap::from([("summary row(s)", self.summaries)]);
        for (phase, count) in self.skipped {
            let content = match phase {
                b'M' => "metadata event(s)",
                b'i' | b'I' | b'R' | b'n' => "instant(s)",
                b'C' => "counter value(s)",
                b's' | b't' | b'f' => "flow event(s)",
                b'b' | b'e' => "async event(s)",
                b'S' | b'T' | b'p' | b'F' => "old-style async event(s)",
                b'P' => "sample event(s)",
                _ => "other event(s)",
            };
            *contents.entry(content).or_default() += count;
        }
        let present = contents.into_iter().filter(|&(_, count)| count > 0);
        trace.other_content.extend(present.map(|(content, count)| format!("{count} {content}")));
        Ok(())
    }
}
