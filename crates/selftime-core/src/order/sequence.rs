//! The part of a walk that takes turns. It keeps the open calls of each track, and matches the loose
//! events of one leg after another with them.

use std::collections::HashMap;
use std::sync::Arc;

use super::event::{Event, Family};
use super::extent::Extent;
use super::intake::read_again;
use super::pairing::{Pairing, ToWalk, outline_edges};
use super::sweep::{Sweep, outline_spans};
use crate::base::error::Result;
use crate::base::ids::{SymbolId, TrackId};
use crate::profile::Origin;
use crate::walk::{Bookmark, Outline, Stretch};

/// Turning from a track and back takes a step for each open call, and must not be quadratic.
const DEEPEST_SET_ASIDE: usize = 4096;

/// Describes some sorted events of one track that follow each other.
#[derive(Clone, Copy)]
pub struct Leg<'a> {
    pub track: TrackId,
    pub family: Family,
    /// Of the track, as far as it has been read.
    pub extent: &'a Extent,
    pub ends_track: bool,
}

pub struct Sequence {
    pub to: ToWalk,
    /// By symbol, its bare name; empty where each symbol is its own.
    pub names: Arc<[SymbolId]>,
    /// Whether a leg is walked by the thread that brings it, after its turn.
    pub may_share: bool,
    /// What the threads have walked so far.
    pub stretches: Vec<Stretch>,
    /// Whether calls were open at the end of a track.
    pub has_open_calls: bool,
    present: Option<(TrackId, Matcher)>,
    set_aside: HashMap<TrackId, (Matcher, Bookmark)>,
}

enum Matcher {
    Edges(Pairing<ToWalk>),
    Spans(Sweep),
}

/// Finds the calls of a leg that need no turn. `names` are those of the [`Sequence`].
pub fn outline(
    outline: &mut Outline,
    events: &mut [Event],
    leg: Leg<'_>,
    names: &[SymbolId],
    fast_paths: bool,
) {
    if leg.family == Family::Span {
        leg.extent.order_equal_spans(events);
    }
    match leg.family {
        _ if !fast_paths => outline.of_nothing(events.len()),
        Family::Span => outline_spans(outline, events),
        Family::Edge => outline_edges(outline, events, names),
    }
}

impl Sequence {
    pub fn new(to: ToWalk, may_share: bool) -> Self {
        let (names, stretches, has_open_calls, present, set_aside) = Default::default();
        Self { to, names, may_share, stretches, has_open_calls, present, set_aside }
    }

    /// The tracks of which some has been walked, but not all.
    pub fn begun_tracks(&self) -> impl Iterator<Item = TrackId> {
        self.set_aside.keys().chain(self.present.as_ref().map(|(track, _)| track)).copied()
    }

    /// Takes a leg whose outline the `stretch` holds. What that is left with, its thread must
    /// [walk](Stretch::walk). `origin` is asked for where the leg begins its track.
    pub fn take(
        &mut self,
        leg: Leg<'_>,
        events: &[Event],
        stretch: &mut Stretch,
        origin: impl FnOnce() -> Origin,
    ) -> Result<()> {
        let mut matcher = self.turn_to(leg, origin)?;
        let (to, outline) = (&mut self.to, &stretch.outline);
        match &mut matcher {
            Matcher::Edges(pairing) => {
                to.dispatcher
                    .begin_stretch(self.may_share, pairing.depth(), || pairing.open_calls())?;
                pairing.take_outlined(events, outline, to)?;
                self.has_open_calls |= leg.ends_track && pairing.finish(leg.extent.latest, to)?;
            }
            Matcher::Spans(sweep) => {
                to.dispatcher
                    .begin_stretch(self.may_share, sweep.depth(), || sweep.open_calls())?;
                sweep.take(events, outline, leg.extent.latest, to)?;
                self.has_open_calls |= leg.ends_track && sweep.finish(to)?;
            }
        }
        to.dispatcher.end_stretch(stretch);
        self.present = (!leg.ends_track).then_some((leg.track, matcher));
        Ok(())
    }

    fn turn_to(&mut self, leg: Leg<'_>, origin: impl FnOnce() -> Origin) -> Result<Matcher> {
        let dispatcher = &mut self.to.dispatcher;
        match self.present.take() {
            Some((track, matcher)) if track == leg.track => return Ok(matcher),
            Some((_, matcher)) if matcher.depth() > DEEPEST_SET_ASIDE => return Err(read_again()),
            Some((track, matcher)) => {
                self.set_aside.insert(track, (matcher, dispatcher.set_track_aside()?));
            }
            None => {}
        }
        if let Some((matcher, bookmark)) = self.set_aside.remove(&leg.track) {
            dispatcher.return_to_track(bookmark)?;
            return Ok(matcher);
        }
        dispatcher.begin_track(origin())?;
        dispatcher.begin_run_clock(leg.track)?;
        dispatcher.begin_launches(leg.track);
        Ok(match leg.family {
            Family::Edge => Matcher::Edges(Pairing::new(Arc::clone(&self.names))),
            Family::Span => Matcher::Spans(Sweep::default()),
        })
    }
}

impl Matcher {
    fn depth(&self) -> usize {
        match self {
            Self::Edges(pairing) => pairing.depth(),
            Self::Spans(sweep) => sweep.depth(),
        }
    }
}
