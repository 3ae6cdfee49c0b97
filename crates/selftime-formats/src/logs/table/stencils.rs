//! The fast path for starts and ends: a line that is like an earlier one is not cut into cells.
//!
//! ```text
//! 12:00:00.123 [worker-3] INFO ENTER query   tid=71
//! ##:##:##.### [worker-#]└──── message ────────┘##
//! └─────── head ────────┘                     tail
//! ```
//!
//! The head and the tail hold the time and the stack. Their stencil lets only digits differ, so
//! each cell lies where it did. The message between them is looked up whole. All of this is learned
//! from rows that the plain path has read, so what that checks is checked once for each message.

use std::ops::Range;

use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::vectors::widest;
use selftime_core::order::Kind;

use super::layout::{Layout, Shape, TimeColumn};
use super::number::Notation;
use super::row::{Leeway, Row};
use super::stacks::{NO_REQUEST, Reading};
use super::times::Times;
use super::tracks::request_of;
use crate::scan::cache::{Cache, WordCache};
use crate::scan::lines::{Digits, Line, Lines};
use crate::scan::simd;

const MOST_STENCILS: usize = 8;
/// Of a head or a tail.
const LONGEST: usize = 256;
const LONGEST_OTHER: usize = 128;
const MOST_OTHERS: u32 = 1 << 12;
/// After so many rows on the plain path, all is forgotten. That bounds the memory.
const MOST_MISSES: u32 = 1 << 15;
/// If those were most rows, as where messages hold values, so many blocks go without stencils.
const REST: u32 = 64;

/// Some bytes of the head or of the tail.
#[derive(Clone, Copy, Default, PartialEq)]
struct Place {
    is_in_tail: bool,
    /// From the line's start, or back from its end.
    offset: isize,
    length: usize,
}

impl Place {
    #[inline(always)]
    fn within(self, line: &Line<'_>) -> Range<usize> {
        let origin = if self.is_in_tail { line.end } else { line.start };
        let start = origin.wrapping_add_signed(self.offset);
        start..start + self.length
    }
}

const PIECE: usize = 32;

/// Each byte must lie in one of two ranges, each given by its least value and its width.
struct Piece {
    place: Place,
    least: [[u8; PIECE]; 2],
    width: [[u8; PIECE]; 2],
}

impl Piece {
    /// `letters`: where a digit may be a hexadecimal one.
    fn of(place: Place, line: &Line<'_>, letters: &Range<usize>) -> Self {
        let mut piece = Self { place, least: [[0; PIECE]; 2], width: [[u8::MAX; PIECE]; 2] };
        let has_capitals = !line.block[letters.clone()].iter().any(u8::is_ascii_lowercase)
            && line.block[letters.clone()].iter().any(u8::is_ascii_uppercase);
        let (digits, hexadecimal) = ((b'0', 9), (if has_capitals { b'A' } else { b'a' }, 5));
        for (index, at) in place.within(line).enumerate() {
            let is_among = |(least, width): (u8, u8)| line.block[at].wrapping_sub(least) <= width;
            let ranges = match letters.contains(&at) {
                true if is_among(digits) || is_among(hexadecimal) => [digits, hexadecimal],
                false if is_among(digits) => [digits; 2],
                _ => [(line.block[at], 0); 2],
            };
            for (side, range) in ranges.into_iter().enumerate() {
                (piece.least[side][index], piece.width[side][index]) = range;
            }
        }
        piece
    }

    #[inline(always)]
    fn fits(&self, line: &Line<'_>) -> bool {
        let Some(bytes) = simd::chunk::<PIECE>(line.block, self.place.within(line).start) else {
            return false;
        };
        // Without a branch, this becomes a few vector instructions.
        let mut excess = [0; PIECE];
        for at in 0..PIECE {
            let beyond = |side: usize| {
                bytes[at].wrapping_sub(self.least[side][at]).saturating_sub(self.width[side][at])
            };
            excess[at] = beyond(0).min(beyond(1));
        }
        excess == [0; PIECE]
    }
}

/// Where the cells of a line lie. An empty one has the default place.
#[derive(Clone, Default, PartialEq)]
struct Places {
    head: usize,
    tail: usize,
    time: Place,
    date: Place,
    request: Place,
    /// The cells of the track, and the bytes that hold them all.
    track_cells: Vec<Place>,
    track: Place,
}

struct Stencil {
    places: Places,
    pieces: Vec<Piece>,
    /// Whether each is an end's, and its function.
    messages: Cache<(bool, SymbolId)>,
    /// The messages that are about something else, each with zeros for its digits. Not where the
    /// stencil lets letters differ, which might then spell an event.
    others: Option<Cache<()>>,
    tracks: Cache<TrackId>,
    /// Those that are spelled in one word.
    short_tracks: WordCache<TrackId>,
    /// Where the time is a bare number.
    digits: Option<Digits>,
}

impl Stencil {
    fn new(places: Places, line: &Line<'_>, leeway: Leeway, digits: Option<Digits>) -> Self {
        // A short id, or one that runs on into a word, might turn into a word that means something.
        let id = places.request.within(line);
        let is_id = id.len() >= 8 && !line.block.get(id.end).is_some_and(u8::is_ascii_alphanumeric);
        let letters = if leeway == Leeway::Ids && is_id { id } else { 0..0 };
        let sides = [(false, 0, places.head), (true, -(places.tail as isize), places.tail)];
        let pieces = sides.into_iter().flat_map(|(is_in_tail, start, length)| {
            (0..length).step_by(PIECE).map(move |at| Place {
                is_in_tail,
                offset: start + at as isize,
                length: PIECE.min(length - at),
            })
        });
        let pieces = pieces.map(|place| Piece::of(place, line, &letters)).collect();
        let (messages, tracks, short_tracks) = Default::default();
        let others = letters.is_empty().then(Cache::default);
        Self { places, pieces, messages, others, tracks, short_tracks, digits }
    }

    /// Where the message is, if the rest of the line fits.
    #[inline(always)]
    fn message(&self, line: &Line<'_>) -> Option<Range<usize>> {
        let Places { head, tail, .. } = self.places;
        if line.end - line.start < head + tail {
            return None;
        }
        for piece in &self.pieces {
            if !piece.fits(line) {
                return None;
            }
        }
        Some(line.start + head..line.end - tail)
    }

    /// The line's message as `others` has it, and its length.
    #[inline(always)]
    fn as_other(&self, line: &Line<'_>) -> Option<([u8; LONGEST_OTHER], usize)> {
        let message = self.message(line).filter(|it| it.len() <= LONGEST_OTHER)?;
        let mut bytes = *simd::chunk::<LONGEST_OTHER>(line.block, message.start)?;
        for byte in &mut bytes {
            *byte = if byte.wrapping_sub(b'0') <= 9 { b'0' } else { *byte };
        }
        Some((bytes, message.len()))
    }

    #[inline(never)]
    fn rules_out(&self, line: &Line<'_>) -> bool {
        let other = self.others.as_ref().zip(self.as_other(line));
        other
            .is_some_and(|(others, (bytes, length))| others.get_within(&bytes, 0..length).is_some())
    }

    #[inline(always)]
    fn track(&mut self, line: &Line<'_>) -> Option<TrackId> {
        let cells = self.places.track.within(line);
        let Some(bytes) = simd::chunk(line.block, cells.start).filter(|_| cells.len() <= 8) else {
            return self.look_up_track(line.block, cells);
        };
        let key = [u64::from_le_bytes(*bytes) & simd::first_bytes(cells.len()), 0];
        match self.short_tracks.get(key) {
            None => Some(self.short_tracks.insert(key, self.look_up_track(line.block, cells)?)),
            known => known,
        }
    }

    #[inline(never)]
    fn look_up_track(&self, text: &[u8], cells: Range<usize>) -> Option<TrackId> {
        self.tracks.get_within(text, cells)
    }

    #[inline(always)]
    fn read(&mut self, line: &Line<'_>, times: &mut Times, column: &TimeColumn) -> Option<Reading> {
        let (is_end, symbol) = self.messages.get_within(line.block, self.message(line)?)?;
        let (track, text, places) = (self.track(line)?, line.block, &self.places);
        let request = match places.request.length {
            0 => NO_REQUEST,
            _ => request_of(&text[places.request.within(line)]),
        };
        let time = match &self.digits {
            Some(digits) => digits.before(text, places.time.within(line).end)?,
            None => {
                if times.date_column.is_some() {
                    times.set_date(&text[places.date.within(line)]);
                }
                times.read(text, places.time.within(line), *column).ok()?
            }
        };
        let time = if times.keeps_counts { time } else { times.of_edge(time, is_end).ok()? };
        let (kind, line) = (if is_end { Kind::End } else { Kind::Begin }, line.number);
        Some(Reading {
            kind,
            time,
            length: 0,
            line,
            request,
            track,
            core: track,
            symbol,
            name: symbol,
        })
    }
}

pub(super) struct Stencils<'a> {
    layout: &'a Layout,
    time: TimeColumn,
    event: usize,
    /// The newest first.
    known: Vec<Stencil>,
    /// Those of the latest row. Kept to save an allocation.
    places: Places,
    /// Under which the stencils were made.
    notation: Option<Notation>,
    /// How many lines of this block it has passed over.
    pub skipped: u64,
    others: u32,
    hits: usize,
    misses: u32,
    blocks_to_rest: u32,
}

impl<'a> Stencils<'a> {
    pub fn new(layout: &'a Layout) -> Option<Self> {
        let Shape::Events { time, event } = layout.shape else { return None };
        let (known, places, notation, skipped, others, hits, misses, blocks_to_rest) =
            Default::default();
        Some(Self {
            layout,
            time,
            event,
            known,
            places,
            notation,
            skipped,
            others,
            hits,
            misses,
            blocks_to_rest,
        })
    }

    pub fn begin_block(&mut self, notation: Notation) {
        self.skipped = 0;
        if self.notation != Some(notation) {
            self.known.clear();
        }
        self.blocks_to_rest = self.blocks_to_rest.saturating_sub(1);
    }

    #[inline(always)]
    pub fn knows_any(&self) -> bool {
        !self.known.is_empty()
    }

    /// Reads lines as long as they fit, and gives the first that does not.
    #[inline(never)]
    pub fn read<'l>(
        &mut self,
        lines: &mut Lines<'l>,
        times: &mut Times,
        readings: &mut Vec<Reading>,
    ) -> Option<Line<'l>> {
        let before = readings.len();
        let other = widest(
            #[inline(always)]
            || 'lines: loop {
                let line = lines.next_line()?;
                // A splitter knows a new block by its first line, and the last may be cut off.
                if line.start > 0 && line.is_ended() {
                    for stencil in &mut self.known {
                        if let Some(reading) = stencil.read(&line, times, &self.time) {
                            readings.push(reading);
                            continue 'lines;
                        }
                    }
                    if self.known.iter().any(|stencil| stencil.rules_out(&line)) {
                        self.skipped += 1;
                        continue;
                    }
                }
                return Some(line);
            },
        );
        self.hits += readings.len() - before;
        other
    }

    /// Takes note of what the plain path has made of a line.
    #[inline(always)]
    pub fn learn(&mut self, line: &Line<'_>, row: &Row<'_>, reading: &Reading, times: &Times) {
        if self.blocks_to_rest == 0 && row.leeway != Leeway::None {
            self.count_miss();
            self.add(line, row, reading, times);
        }
    }

    /// Takes note of a line that the plain path has passed over.
    #[inline(never)]
    pub fn rule_out(&mut self, line: &Line<'_>) {
        let mut stencils = self.known.iter_mut().filter(|_| self.others < MOST_OTHERS);
        let found = stencils.find_map(|it| it.as_other(line).zip(it.others.as_mut()));
        if let Some(((bytes, length), others)) = found.filter(|_| line.start > 0) {
            others.insert(&bytes[..length], ());
            self.others += 1;
        }
    }

    fn count_miss(&mut self) {
        self.misses += 1;
        if self.misses == MOST_MISSES {
            self.blocks_to_rest = if self.hits < MOST_MISSES as usize { REST } else { 0 };
            (self.known, self.others, self.hits, self.misses) = (Vec::new(), 0, 0, 0);
        }
    }

    #[inline(never)]
    fn add(
        &mut self,
        line: &Line<'_>,
        row: &Row<'_>,
        reading: &Reading,
        times: &Times,
    ) -> Option<()> {
        let is_edge = matches!(reading.kind, Kind::Begin | Kind::End);
        // No stencil fits at the end of a block, since a piece would reach past that.
        let is_in_block =
            std::ptr::eq(row.text, line.block) && line.end + PIECE <= line.block.len();
        (is_edge && is_in_block && self.blocks_to_rest == 0).then_some(())?;
        self.find_places(line, row)?;
        let fits = |it: &Stencil| it.places == self.places && it.message(line).is_some();
        let index = self.known.iter().position(fits).unwrap_or_else(|| {
            self.known.truncate(MOST_STENCILS - 1);
            let digits = times.digits(row.cell(self.time.index), self.time);
            self.known.insert(0, Stencil::new(self.places.clone(), line, row.leeway, digits));
            self.notation = Some(times.notation);
            0
        });
        let stencil = &mut self.known[index];
        let (message, track) = (stencil.message(line)?, stencil.places.track.within(line));
        if stencil.messages.get_within(line.block, message.clone()).is_none() {
            let meaning = (reading.kind == Kind::End, reading.symbol);
            stencil.messages.insert(&line.block[message], meaning);
        }
        if stencil.tracks.get_within(line.block, track.clone()).is_none() {
            stencil.tracks.insert(&line.block[track], reading.track);
        }
        Some(())
    }

    /// `None` if the cells do not lie apart as a stencil needs them.
    fn find_places(&mut self, line: &Line<'_>, row: &Row<'_>) -> Option<()> {
        let (layout, event) = (self.layout, row.range(self.event));
        let function = Some(row.range(layout.function)).filter(|it| !it.is_empty())?;
        let said = event.start.min(function.start)..event.end.max(function.end);
        let (mut head, mut tail) = (0, 0);
        let mut place = |cell: Range<usize>| {
            let (is_in_tail, length) = (cell.start >= said.end, cell.len());
            if cell.is_empty() {
                return Some(Place::default());
            }
            // With the byte that shows the cell to end there.
            match is_in_tail {
                true => tail = tail.max(line.end - said.end.max(cell.start - 1)),
                false => head = head.max(said.start.min(cell.end + 1) - line.start),
            }
            let offset =
                cell.start as isize - if is_in_tail { line.end } else { line.start } as isize;
            (is_in_tail || cell.end <= said.start).then_some(Place { is_in_tail, offset, length })
        };
        let (places, time) = (&mut self.places, row.range(self.time.index));
        let cells = || layout.track.all().map(|it| row.range(it));
        let filled = cells().filter(|it| !it.is_empty());
        let track = filled.reduce(|all, it| all.start.min(it.start)..all.end.max(it.end));
        let track = Some(track.unwrap_or(0..0)).filter(|it| !it.contains(&time.start))?;
        let request =
            layout.track.requests.iter().map(|&it| row.range(it)).find(|it| !it.is_empty());
        places.track = place(track)?;
        places.time = place(time)?;
        places.date = place(layout.date.map_or(0..0, |it| row.range(it)))?;
        places.request = place(request.unwrap_or(0..0))?;
        places.track_cells.clear();
        for cell in cells() {
            places.track_cells.push(place(cell)?);
        }
        (places.head, places.tail) = (head, tail);
        (head.max(tail) <= LONGEST).then_some(())
    }
}
