//! Steps through the switches or the readings of one track after the other.

use crate::base::error::Result;
use crate::base::ids::TrackId;
use crate::order::{Batch, Event, Reader, Store};

/// So many events are unpacked at once.
pub(super) const PIECE: usize = 1024;

pub(super) struct Cursor {
    reader: Reader,
    /// Holds the tracks of the walk's second pass.
    later: Option<Reader>,
    events: Vec<Event>,
    next: usize,
}

impl Cursor {
    /// A store gives its tracks once and rising, so each pass needs a store of its own.
    pub fn new(store: Store, passes: [&[TrackId]; 2]) -> Result<Self> {
        let [mut first, mut second] = [(); 2].map(|()| store.sibling());
        let mut cursor =
            Self { reader: store.into_reader()?, later: None, events: Vec::new(), next: 0 };
        if passes[0].last().zip(passes[1].first()).is_none_or(|(last, next)| last < next) {
            return Ok(cursor);
        }
        let (mut tracks, mut batch) = (passes.concat(), Batch::default());
        tracks.sort_unstable();
        for track in tracks {
            let is_first = passes[0].binary_search(&track).is_ok();
            let copy = if is_first { &mut first } else { &mut second };
            cursor.begin_track(track)?;
            while cursor.peek().is_some() {
                cursor.events.iter().for_each(|event| batch.push(*event));
                copy.add_batch(&mut batch)?;
                cursor.fetch()?;
            }
        }
        Ok(Self { reader: first.into_reader()?, later: Some(second.into_reader()?), ..cursor })
    }

    pub fn begin_second_pass(&mut self) {
        if let Some(later) = self.later.take() {
            self.reader = later;
        }
    }

    pub fn begin_track(&mut self, track: TrackId) -> Result<()> {
        self.reader.begin_track(track)?;
        self.fetch()
    }

    fn fetch(&mut self) -> Result<()> {
        self.reader.take(PIECE)?.unpack(&mut self.events);
        self.next = 0;
        Ok(())
    }

    #[inline]
    pub fn peek(&self) -> Option<&Event> {
        self.events.get(self.next)
    }

    #[inline]
    pub fn next_if(&mut self, is_due: impl FnOnce(&Event) -> bool) -> Result<Option<Event>> {
        let Some(&event) = self.peek().filter(|next| is_due(next)) else { return Ok(None) };
        self.next += 1;
        if self.next == self.events.len() {
            self.fetch()?;
        }
        Ok(Some(event))
    }
}
