//! From the frames of one stack to their symbols.

use super::line::{self, Frame};
use super::syntax::{PerfScript, Sample};
use crate::samples::libraries::Address;
use crate::samples::text::Stacks;
use selftime_core::base::error::Result;
use selftime_core::base::limits::STACK_FRAMES;

const INLINED: &[u8] = b"inlined";

/// Takes the frames innermost first. Some wait for later lines: an inlined function for the object
/// of the one that it was inlined in, and under `--by line` each for its source line.
#[derive(Default)]
pub(super) struct Frames<'a> {
    waiting: Vec<(Frame<'a>, &'a [u8])>,
    /// That of a sample without a call graph, whose one frame is in its header.
    own_source: &'a [u8],
}

impl<'a> Frames<'a> {
    #[inline(always)]
    pub fn take(
        &mut self,
        syntax: &PerfScript<'_>,
        stacks: &mut Stacks<Sample>,
        frame: Frame<'a>,
    ) -> Result<()> {
        match frame.object.filter(|&object| object != INLINED) {
            Some(object) if self.waiting.is_empty() && !syntax.wants_lines => {
                push(syntax, stacks, &frame, object, true)
            }
            _ => {
                self.waiting.push((frame, b""));
                STACK_FRAMES.check(self.waiting.len())
            }
        }
    }

    /// Takes the line that `-F +srcline` prints after a frame.
    pub fn take_source(&mut self, text: &'a [u8]) {
        *self.waiting.last_mut().map_or(&mut self.own_source, |it| &mut it.1) = text;
    }

    pub fn finish_graph(
        &mut self,
        syntax: &PerfScript<'_>,
        stacks: &mut Stacks<Sample>,
    ) -> Result<()> {
        for at in (1..self.waiting.len()).rev() {
            let (outer, inner) = (self.waiting[at].0, &mut self.waiting[at - 1].0);
            if inner.object.is_none_or(|it| it == INLINED) && inner.address == outer.address {
                inner.object = outer.object;
            }
        }
        self.waiting
            .iter()
            .try_for_each(|(frame, source)| push_with_source(syntax, stacks, frame, source, true))
    }

    pub fn finish_alone(
        &self,
        syntax: &PerfScript<'_>,
        stacks: &mut Stacks<Sample>,
        frame: &Frame<'_>,
    ) -> Result<()> {
        push_with_source(syntax, stacks, frame, self.own_source, false)
    }
}

fn push_with_source(
    syntax: &PerfScript<'_>,
    stacks: &mut Stacks<Sample>,
    frame: &Frame<'_>,
    source: &[u8],
    is_in_graph: bool,
) -> Result<()> {
    let object = frame.object.unwrap_or_default();
    match syntax.wants_lines {
        true => push(syntax, stacks, frame, &[object, source].join(&b'\n'), is_in_graph),
        false => push(syntax, stacks, frame, object, is_in_graph),
    }
}

/// The object, file and line in a place that this module has pushed.
pub(super) fn split_place(place: &[u8]) -> (&[u8], &[u8], u32) {
    let Some(at) = memchr::memchr(b'\n', place) else { return (place, b"", 0) };
    let (file, line) = line::source(&place[at + 1..]).unwrap_or_default();
    (&place[..at], file, line)
}

#[inline(always)]
fn push(
    syntax: &PerfScript<'_>,
    stacks: &mut Stacks<Sample>,
    frame: &Frame<'_>,
    place: &[u8],
    is_in_graph: bool,
) -> Result<()> {
    let found =
        if frame.symbol == line::UNKNOWN { name_of(syntax, frame, is_in_graph) } else { None };
    stacks.push_frame(syntax, found.as_deref().unwrap_or(frame.symbol), place)
}

/// perf prints the addresses of a call graph as offsets in their files, and others as they ran.
#[cold]
fn name_of(syntax: &PerfScript<'_>, frame: &Frame<'_>, is_in_graph: bool) -> Option<Vec<u8>> {
    let libraries = Some(&syntax.libraries).filter(|it| it.may_name())?;
    let address = u64::from_str_radix(str::from_utf8(frame.address).ok()?, 16).ok()?;
    let name_at = |address| libraries.name_at(frame.object?, b"", address);
    let in_file = if is_in_graph { name_at(Address::InFile(address)) } else { None };
    in_file.or_else(|| name_at(Address::InMemory(address)))
}
