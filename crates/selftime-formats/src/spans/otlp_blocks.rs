//! The fast path for OTLP's JSON: blocks on all cores, in one long document or in many lines.
//!
//! It begins and stops just after a span. Every span lies equally deep, so the plain reader can go
//! on from there as if it had read them all, and needs to learn only the latest resource. Whatever
//! is unusual stops it, such as a resource that follows its spans.
//!
//! ```text
//! span , span ]}]}]} {"resourceSpans":[{"resource":…,"scopeSpans":[{"scope":…,"spans":[ span
//!     ^      ^ a block may begin at each mark                                               ^
//! ```

use std::ops::Range;

use memchr::memmem;

use super::otlp_json::{OTHER_SIGNALS, resource_of};
use super::{Builder, Resource, otlp_fast_span};
use crate::scan::json::{Flaw, Scanner};
use selftime_core::base::error::Result;
use selftime_core::base::options::Resources;
use selftime_core::input::{Block, BlockParser, Flow, Source, in_blocks};
use selftime_core::order::Span;

/// A longer way from one span to the next is left to the plain reader, which need not hold it.
const LONGEST_GAP: usize = 4 << 20;

const UNUSUAL: Flaw = Flaw::Invalid(0);

/// `source` stands just after a span of `resource`, and so it will when this returns.
pub(super) fn read<'a>(
    source: &mut Source<'_>,
    builder: &mut Builder<'a>,
    resource: &mut Resource<'a>,
    resources: &Resources,
) -> Result<()> {
    let new_parser = || Parser {
        builder: builder.helper(),
        spans: Vec::new(),
        calls: Vec::new(),
        resources: Vec::new(),
        is_stopped: false,
    };
    let parsers = in_blocks(source, resources, new_parser, |parser, _| {
        let inherited = match parser.resources.last() {
            Some((_, last)) => std::mem::replace(resource, last.clone()),
            None => resource.clone(),
        };
        parser.resources.insert(0, (0, inherited));
        Ok(if parser.is_stopped { Flow::Enough } else { Flow::More })
    })?;
    parsers.into_iter().try_for_each(|parser| builder.file.absorb(parser.builder.file))
}

struct Parser<'a> {
    builder: Builder<'a>,
    /// Each with where its name and values lie in `calls`.
    spans: Vec<(Span, Range<usize>)>,
    calls: Vec<u8>,
    /// Each with the index of its first span.
    resources: Vec<(usize, Resource<'a>)>,
    is_stopped: bool,
}

impl Parser<'_> {
    fn take_span(&mut self, block: &Block<'_>, scanner: &mut Scanner<'_>) -> Result<(), Flaw> {
        let (resource, wanted) = (step_to_span(scanner)?, self.builder.wanted);
        scanner.peek()?;
        let offset = block.offset + scanner.at as u64;
        let draft = otlp_fast_span::parse(block.bytes, scanner, wanted)?;
        let span = draft.to_span(offset).ok_or(UNUSUAL)?;
        if let Some(place) = resource {
            self.resources.push((self.spans.len(), resource_of(&block.bytes[place], wanted)));
        }
        let start = self.calls.len();
        draft.spell_call(&mut self.calls);
        self.spans.push((span, start..self.calls.len()));
        Ok(())
    }
}

impl BlockParser for Parser<'_> {
    fn guess_boundary(&self, bytes: &[u8]) -> Option<usize> {
        let after_previous = |at: usize| {
            let before = bytes[..at].trim_ascii_end().strip_suffix(b"{")?.trim_ascii_end();
            Some(before.strip_suffix(b",")?.trim_ascii_end().len())
        };
        let between_spans = memmem::rfind_iter(bytes, b"\"traceId\"").find_map(after_previous);
        between_spans.or_else(|| memmem::rfind(bytes, b"]}]}]}\n"))
    }

    fn parse(&mut self, block: &Block<'_>) -> usize {
        self.spans.clear();
        self.calls.clear();
        self.resources.clear();
        let mut scanner = Scanner::new(block.bytes);
        loop {
            let taken = scanner.at;
            if let Err(stop) = self.take_span(block, &mut scanner) {
                self.is_stopped =
                    stop != Flaw::Incomplete || block.bytes.len() - taken > LONGEST_GAP;
                return taken;
            }
        }
    }

    fn follow_up(&mut self) -> Result<()> {
        let mut end = self.spans.len();
        for (start, resource) in self.resources.iter().rev() {
            for (span, call) in &self.spans[*start..end] {
                self.builder.add_spelled(*span, &self.calls[call.clone()], resource)?;
            }
            end = *start;
        }
        Ok(())
    }
}

/// Steps from the end of a span to the next, and says where that one's resource lies if it is new.
#[inline]
fn step_to_span(scanner: &mut Scanner<'_>) -> Result<Option<Range<usize>>, Flaw> {
    if scanner.take(b',')? {
        return Ok(None);
    }
    let mut resource = None;
    if !close_list(scanner)? {
        if !close_list(scanner)? {
            if close_list(scanner)? {
                return Err(UNUSUAL);
            }
            open_document(scanner)?;
        }
        scanner.expect(b'{')?;
        expect_key(scanner, b"resource")?;
        resource = Some(scanner.value()?);
        scanner.expect(b',')?;
        expect_key(scanner, b"scopeSpans")?;
        scanner.expect(b'[')?;
    }
    scanner.expect(b'{')?;
    loop {
        match &*scanner.key()? {
            b"spans" => return scanner.expect(b'[').map(|()| resource),
            _ => scanner.value().and_then(|_| scanner.expect(b','))?,
        }
    }
}

fn expect_key(scanner: &mut Scanner<'_>, key: &[u8]) -> Result<(), Flaw> {
    if *scanner.key()? == *key { Ok(()) } else { Err(UNUSUAL) }
}

/// Steps out of a list and the object around it. Says whether a sibling of that object follows.
fn close_list(scanner: &mut Scanner<'_>) -> Result<bool, Flaw> {
    scanner.expect(b']')?;
    if scanner.take(b',')? {
        expect_key(scanner, b"schemaUrl")?;
        scanner.value()?;
    }
    scanner.expect(b'}')?;
    scanner.take(b',')
}

/// Steps into the list of resources of the next document that has spans.
fn open_document(scanner: &mut Scanner<'_>) -> Result<(), Flaw> {
    loop {
        scanner.expect(b'{')?;
        let key = scanner.key()?;
        if &*key == b"resourceSpans" {
            return scanner.expect(b'[');
        }
        if !OTHER_SIGNALS.iter().any(|it| it.as_bytes() == &*key) {
            return Err(UNUSUAL);
        }
        scanner.value()?;
        scanner.expect(b'}')?;
    }
}
