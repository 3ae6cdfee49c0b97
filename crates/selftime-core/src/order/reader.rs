//! Gives the events of a store back in order, a piece at a time. Taking a piece is quick, since
//! threads take turns at it; each unpacks its own.

use std::ops::Range;
use std::sync::Arc;

use super::event::{Event, Family};
use super::huge_pages::{HugePages, Spot};
use super::run::{Base, Packed};
use super::sorter::Sorted;
use super::spill::Spill;
use crate::base::error::Result;
use crate::base::ids::{Id, TrackId};

const SKIPPED_AT_ONCE: usize = 1024;

pub(super) enum Place {
    Heap(Box<[Packed]>),
    HugePages(Spot),
    Spill { offset: u64, count: u32 },
}

impl Place {
    fn in_memory<'a>(&'a self, pages: &'a HugePages) -> &'a [Packed] {
        match self {
            Self::Heap(run) => run,
            Self::HugePages(spot) => pages.get(spot),
            Self::Spill { .. } => &[],
        }
    }
}

/// Some events of a run.
#[derive(Clone)]
struct Slice {
    /// The runs of a whole track are shared and freed together, as they may be many and short.
    runs: Arc<Vec<(Base, Place)>>,
    index: usize,
    range: Range<usize>,
}

impl Slice {
    fn events<'a>(&'a self, pages: &'a HugePages) -> (Base, &'a [Packed]) {
        let (base, place) = &self.runs[self.index];
        (*base, &place.in_memory(pages)[self.range.clone()])
    }
}

/// Events of one track that follow each other.
pub struct Piece {
    track: TrackId,
    family: Family,
    pages: Arc<HugePages>,
    /// Each with the number of stragglers before it.
    slices: Vec<(usize, Slice)>,
    stragglers: Vec<Event>,
    length: usize,
    last: Option<Event>,
}

impl Piece {
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn last(&self) -> Option<&Event> {
        self.last.as_ref()
    }

    pub fn unpack(self, events: &mut Vec<Event>) {
        events.clear();
        let mut taken = 0;
        for (stragglers, slice) in self.slices {
            let (base, run) = slice.events(&self.pages);
            events.extend(&self.stragglers[std::mem::replace(&mut taken, stragglers)..stragglers]);
            events.extend(run.iter().map(|packed| base.unpack(packed, self.track, self.family)));
        }
        events.extend(&self.stragglers[taken..]);
    }
}

pub struct Reader {
    family: Family,
    /// By track.
    chains: Vec<Vec<(Base, Place)>>,
    pages: Arc<HugePages>,
    spill: Spill,
    stragglers: Sorted,
    track: TrackId,
    /// What is left of the track's present run, and the runs after it.
    slice: Option<Slice>,
    runs: Arc<Vec<(Base, Place)>>,
    next_run: usize,
}

impl Reader {
    pub(super) fn new(
        family: Family,
        chains: Vec<Vec<(Base, Place)>>,
        pages: HugePages,
        spill: Spill,
        stragglers: Sorted,
    ) -> Self {
        let (track, slice, runs, next_run) = Default::default();
        Self {
            family,
            chains,
            pages: Arc::new(pages),
            spill,
            stragglers,
            track,
            slice,
            runs,
            next_run,
        }
    }

    /// Tracks must rise.
    pub fn begin_track(&mut self, track: TrackId) -> Result<()> {
        while let Some(skipped) =
            self.stragglers.peek().map(|next| next.track).filter(|&it| it < track)
        {
            self.stragglers.take_until((skipped, i128::MAX), SKIPPED_AT_ONCE, &mut Vec::new())?;
        }
        let runs = self.chains.get_mut(track.index()).map(std::mem::take);
        (self.track, self.runs, self.next_run) = (track, Arc::new(runs.unwrap_or_default()), 0);
        self.open_next_run()
    }

    fn open_next_run(&mut self) -> Result<()> {
        let index = self.next_run;
        self.next_run += 1;
        self.slice = match self.runs.get(index) {
            None => None,
            Some(&(base, Place::Spill { offset, count })) => {
                let mut run = Vec::new();
                self.spill.read(offset, count as usize, &mut run)?;
                let (range, runs) = (0..run.len(), vec![(base, Place::Heap(run.into()))]);
                Some(Slice { runs: Arc::new(runs), index: 0, range })
            }
            Some((_, place)) => {
                let range = 0..place.in_memory(&self.pages).len();
                Some(Slice { runs: Arc::clone(&self.runs), index, range })
            }
        };
        Ok(())
    }

    fn next_in_run(&self) -> Option<Event> {
        let (base, rest) = self.slice.as_ref()?.events(&self.pages);
        Some(base.unpack(rest.first()?, self.track, self.family))
    }

    /// The track's next event.
    pub fn peek(&self) -> Option<Event> {
        let straggler = self.stragglers.peek().filter(|next| next.track == self.track).copied();
        straggler.into_iter().chain(self.next_in_run()).min_by_key(Event::moment)
    }

    /// The track's next events, at most so many.
    pub fn take(&mut self, most: usize) -> Result<Piece> {
        let (track, family, slices, stragglers) = (self.track, self.family, Vec::new(), Vec::new());
        let mut piece = Piece {
            track,
            family,
            pages: Arc::clone(&self.pages),
            slices,
            stragglers,
            length: 0,
            last: None,
        };
        self.extend(&mut piece, most)?;
        Ok(piece)
    }

    /// Makes a piece longer by at most so many events.
    pub fn extend(&mut self, piece: &mut Piece, more: usize) -> Result<()> {
        let wanted = piece.length + more;
        loop {
            let bound = self.next_in_run().map_or((self.track, i128::MAX), |next| next.key());
            let before = piece.stragglers.len();
            self.stragglers.take_until(bound, wanted - piece.length, &mut piece.stragglers)?;
            piece.length += piece.stragglers.len() - before;
            piece.last = piece.stragglers[before..].last().copied().or(piece.last);
            let Some(mut slice) = self.slice.clone().filter(|_| piece.length < wanted) else {
                return Ok(());
            };
            let (base, rest) = slice.events(&self.pages);
            let rest = &rest[..rest.len().min(wanted - piece.length)];
            let unpack = |packed: &Packed| base.unpack(packed, self.track, self.family);
            let count = match self.stragglers.peek().map(Event::key) {
                Some(next) if next <= unpack(&rest[rest.len() - 1]).key() => {
                    rest.partition_point(|packed| unpack(packed).key() < next)
                }
                _ => rest.len(),
            };
            (piece.length, piece.last) = (piece.length + count, Some(unpack(&rest[count - 1])));
            slice.range.end = slice.range.start + count;
            piece.slices.push((piece.stragglers.len(), slice));
            match &mut self.slice {
                Some(rest) if count < rest.range.len() => rest.range.start += count,
                _ => self.open_next_run()?,
            }
        }
    }
}
