//! A merge sort that goes to disk past its budget, for the events that arrive out of order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;

use super::event::Event;
use super::spill::Spill;
use crate::base::error::Result;
use crate::base::ids::TrackId;
use crate::base::{limits, threads};

const EVENT_SIZE: usize = size_of::<Event>();

/// A merge reads at least this many events of a section at once.
const LEAST_READ: usize = 128;

#[derive(Default)]
pub struct Sorter {
    buffer: Vec<Event>,
    spill: Spill,
    /// The sorted sections of the spill, in bytes.
    sections: Vec<Range<u64>>,
    /// The most events that the budget has allowed in the buffer.
    room: usize,
}

impl Sorter {
    #[inline]
    pub fn push(&mut self, event: Event, budget: usize, jobs: usize) -> Result<()> {
        self.room = (budget / EVENT_SIZE).max(2 * LEAST_READ);
        if self.buffer.len() >= self.room {
            self.spill_buffer(jobs)?;
        }
        limits::reserve(&mut self.buffer, 1)?;
        self.buffer.push(event);
        Ok(())
    }

    fn spill_buffer(&mut self, jobs: usize) -> Result<()> {
        threads::sort(&mut self.buffer, jobs, Event::key);
        let start = self.spill.end();
        self.spill.append(&self.buffer)?;
        self.sections.push(start..self.spill.end());
        self.buffer.clear();
        self.buffer.shrink_to(self.room + self.room / 4);
        Ok(())
    }

    pub fn into_sorted(mut self, jobs: usize) -> Result<Sorted> {
        if self.sections.is_empty() {
            threads::sort(&mut self.buffer, jobs, Event::key);
            let whole = Section { events: self.buffer, next: 0, unread: 0..0 };
            return Sorted::merging(vec![whole], self.spill, 0);
        }
        self.spill_buffer(jobs)?;
        let Self { buffer, mut spill, mut sections, room } = self;
        drop(buffer);
        let open = |sections: &[Range<u64>], spill| {
            let unread = sections.iter().cloned();
            let opened = unread.map(|unread| Section { events: Vec::new(), next: 0, unread });
            Sorted::merging(
                opened.collect(),
                spill,
                (room / sections.len()).clamp(LEAST_READ, 4096),
            )
        };
        // Too many sections to read at once are first merged into fewer.
        let fan_in = (room / LEAST_READ).max(16);
        while sections.len() > fan_in {
            let (mut longer, mut merged) = (Spill::default(), Vec::new());
            for group in std::mem::take(&mut sections).chunks(fan_in) {
                let start = longer.end();
                let mut sorted = open(group, spill)?;
                while sorted.peek().is_some() {
                    merged.clear();
                    sorted.take_until((TrackId(u32::MAX), i128::MAX), LEAST_READ, &mut merged)?;
                    longer.append(&merged)?;
                }
                spill = sorted.spill;
                sections.push(start..longer.end());
            }
            spill = longer;
        }
        open(&sections, spill)
    }
}

struct Section {
    events: Vec<Event>,
    next: usize,
    unread: Range<u64>,
}

impl Section {
    #[inline]
    fn head(&mut self, spill: &mut Spill, read_size: usize) -> Result<Option<&Event>> {
        if self.next == self.events.len() && !self.unread.is_empty() {
            let left = (self.unread.end - self.unread.start) / EVENT_SIZE as u64;
            let count = left.min(read_size as u64) as usize;
            spill.read(self.unread.start, count, &mut self.events)?;
            self.unread.start += (count * EVENT_SIZE) as u64;
            self.next = 0;
        }
        Ok(self.events.get(self.next))
    }
}

/// The events of a [`Sorter`], by track and then by time.
pub struct Sorted {
    sections: Vec<Section>,
    /// The key of each section's next event, and the section.
    heads: BinaryHeap<Reverse<((TrackId, i128), usize)>>,
    spill: Spill,
    read_size: usize,
}

impl Sorted {
    fn merging(mut sections: Vec<Section>, mut spill: Spill, read_size: usize) -> Result<Self> {
        let mut heads = BinaryHeap::new();
        for (index, section) in sections.iter_mut().enumerate() {
            heads.extend(
                section.head(&mut spill, read_size)?.map(|head| Reverse((head.key(), index))),
            );
        }
        Ok(Self { sections, heads, spill, read_size })
    }

    pub fn peek(&self) -> Option<&Event> {
        let section = &self.sections[self.heads.peek()?.0.1];
        section.events.get(section.next)
    }

    /// Moves at most so many of the next events to `taken`, while their keys do not exceed `bound`.
    pub fn take_until(
        &mut self,
        bound: (TrackId, i128),
        most: usize,
        taken: &mut Vec<Event>,
    ) -> Result<()> {
        let wanted = taken.len() + most;
        while taken.len() < wanted {
            // Sections often follow each other for long, so the first goes on until the second's turn.
            let second = self.heads.as_slice().iter().skip(1).take(2).map(|head| head.0.0);
            let turn_ends = second.fold(bound, Ord::min);
            let Some(mut least) = self.heads.peek_mut().filter(|least| least.0.0 <= bound) else {
                break;
            };
            let section = &mut self.sections[least.0.1];
            let next = section.events[section.next..].iter().take(wanted - taken.len());
            let count = next.take_while(|event| event.key() <= turn_ends).count();
            taken.extend(&section.events[section.next..][..count]);
            section.next += count;
            match section.head(&mut self.spill, self.read_size)? {
                Some(head) => least.0.0 = head.key(),
                None => drop(PeekMut::pop(least)),
            }
        }
        Ok(())
    }
}
