//! The logs of LLVM's XRay: a header, then the records of basic or of flight-recorder mode.

mod basic;
mod clock;
mod events;
mod flight_recorder;

use self::clock::Clock;
use self::events::Events;
use self::flight_recorder::Place;
use crate::scan::simd::field;
use crate::{Context, Head, Likeness};
use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::names::Shared;
use selftime_core::base::note::NoteKind;
use selftime_core::collect::{Collector, Trace};
use selftime_core::input::{Block, BlockParser, Flow, Source, in_blocks};

const HEADER_SIZE: usize = 32;
const BASIC: u16 = 0;
const FLIGHT_RECORDER: u16 = 1;

const IDS_UNNAMED: NoteKind = NoteKind {
    name: "ids-unnamed",
    words: |_| {
        let cause = "an XRay log has only numbers for its functions; to name them, ";
        message![cause, "give the program with ", Setting::Symbols]
    },
};

#[derive(Clone, Copy)]
struct Header {
    version: u16,
    mode: u16,
    hertz: u64,
    /// In flight-recorder mode.
    buffer_size: u64,
}

impl Header {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let bytes = bytes.get(..HEADER_SIZE)?;
        Some(Self {
            version: u16::from_le_bytes(field(bytes, 0)?),
            mode: u16::from_le_bytes(field(bytes, 2)?),
            hertz: u64::from_le_bytes(field(bytes, 8)?),
            buffer_size: u64::from_le_bytes(field(bytes, 16)?),
        })
    }

    fn check(self) -> Result<()> {
        let (mode, known) = match self.mode {
            BASIC => ("basic", basic::VERSION),
            FLIGHT_RECORDER => ("flight-recorder", flight_recorder::VERSION),
            _ => return Err(Error::malformed("it does not start as an XRay log does")),
        };
        if self.version == known {
            return Ok(());
        }
        let version = self.version;
        Err(Error::malformed(format!(
            "this XRay log has version {version} of {mode} mode, and selftime reads version {known}"
        ))
        .with_fix("run `llvm-xray convert --output-format=trace_event`, and read its JSON"))
    }
}

/// There is no magic number, but few files start with two small numbers and a clock's frequency.
pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let Some(header) = Header::parse(head.bytes) else { return Likeness::None };
    let has_header = (1..32).contains(&header.version)
        && matches!(header.mode, BASIC | FLIGHT_RECORDER)
        && (header.hertz == 0 || Clock::FREQUENCIES.contains(&header.hertz));
    let records = &head.bytes[HEADER_SIZE..];
    let has_record = match header.mode {
        BASIC => basic::starts_with_call(records),
        _ => flight_recorder::starts_with_buffer(records),
    };
    Likeness::of(has_header && has_record, has_header)
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let options = context.options;
    let header = Header::parse(source.peek(HEADER_SIZE)?)
        .ok_or_else(|| Error::malformed("it is shorter than the header of an XRay log"))?;
    header.check()?;
    source.consume(HEADER_SIZE);
    let clock = Clock::new(header.hertz)?;
    let mut trace = Trace::new(clock.unit(), Position::Byte, options);
    let (symbols, tracks) = (trace.symbols.clone(), trace.tracks.clone());
    let left_off = Shared::default();
    let new_parser = || {
        let events = Events::new(clock, &symbols, &tracks);
        Parser { header, events, left_off: &left_off, stopped_at: None }
    };
    in_blocks(source, &options.resources, new_parser, |parser, _| {
        parser.events.hand_over(&mut trace)?;
        *left_off.lock() = parser.stopped_at;
        Ok(Flow::More)
    })?;
    if !source.peek(1)?.is_empty() {
        trace.problems.report_truncation(source.position());
    }
    if options.filters.symbols.file.is_none() && trace.events > 0 {
        trace.notes.add(IDS_UNNAMED, 1);
    }
    Ok(trace.into())
}

struct Parser<'a> {
    header: Header,
    events: Events<'a>,
    /// Where the last block that was absorbed has stopped within a buffer, and where this one has.
    left_off: &'a Shared<Option<Place>>,
    stopped_at: Option<Place>,
}

impl BlockParser for Parser<'_> {
    fn guess_boundary(&self, bytes: &[u8]) -> Option<usize> {
        // Basic records divide the size of a block, so they need no boundary.
        (self.header.mode == FLIGHT_RECORDER).then(|| flight_recorder::last_buffer(bytes))?
    }

    fn parse(&mut self, block: &Block<'_>) -> usize {
        self.events.clear();
        let left_off = *self.left_off.lock();
        let taken;
        (taken, self.stopped_at) = match self.header.mode {
            BASIC => (basic::parse(block, &mut self.events), None),
            _ => flight_recorder::parse(block, self.header.buffer_size, left_off, &mut self.events),
        };
        self.events.batch.seal();
        taken
    }

    fn follow_up(&mut self) -> Result<()> {
        self.events.batch.follow_up()
    }
}
