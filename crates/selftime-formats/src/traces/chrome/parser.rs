//! Parses one block of the array: by known layouts where it can, and else on the plain path.

use super::builder::EventBuilder;
use super::fields::parse_event;
use super::layout::Layouts;
use super::pattern::STEPS;
use super::places::Steps;
use super::resync;
use crate::scan::json::Flaw;
use selftime_core::base::error::{Position, Result};
use selftime_core::base::problem::ProblemKind;
use selftime_core::base::vectors::widest;
use selftime_core::input::{Block, BlockParser};

/// How far a parser got, as an offset in its text.
enum Reached {
    /// What follows is not yet a whole event.
    Rest(usize),
    /// Just past the array's `]`.
    ArrayEnd(usize),
}

pub(super) struct Parser<'a> {
    pub builder: EventBuilder<'a>,
    pub has_closed_array: Result<bool>,
    /// `None` turns the fast path off.
    layouts: Option<Layouts>,
    steps: Steps,
    is_in_object: bool,
}

impl<'a> Parser<'a> {
    pub fn new(builder: EventBuilder<'a>, uses_fast_path: bool, is_in_object: bool) -> Self {
        let layouts = uses_fast_path.then(Layouts::default);
        Self {
            builder,
            has_closed_array: Ok(false),
            layouts,
            steps: Steps([0; STEPS]),
            is_in_object,
        }
    }

    /// Takes events from `at` on while their layouts are known, and says where it stopped.
    fn take_known_layouts(&mut self, block: &Block<'_>, mut at: usize) -> Result<usize> {
        let Self { layouts: Some(layouts), builder, steps, .. } = self else { return Ok(at) };
        let (text, wants_only_calls) = (block.bytes, builder.wants_only_calls());
        // The usual calls have a loop to themselves, which is small enough for the registers.
        while let Some(event) = widest(
            #[inline(always)]
            || {
                let mut next = at;
                let unusual = loop {
                    let Some(event) = layouts.read(text, next, steps) else { break None };
                    next = event.range.end;
                    let offset = block.offset + event.range.start as u64;
                    if !wants_only_calls
                        || builder.take_usual(text, &event, steps, offset).is_none()
                    {
                        break Some(event);
                    }
                };
                at = next;
                unusual
            },
        ) {
            let offset = block.offset + event.range.start as u64;
            builder.take(text, &event.places.fields(steps, event.times), offset)?;
            builder.keep_arguments(text.get(event.range).unwrap_or_default(), offset)?;
        }
        Ok(at)
    }

    fn take_all(&mut self, block: &Block<'_>) -> Result<Reached> {
        let text = block.bytes;
        let mut at = 0;
        loop {
            at = self.take_known_layouts(block, at)?;
            let start =
                at + text[at..].iter().take_while(|&&byte| byte <= b' ' || byte == b',').count();
            let (rest, offset) = (&text[start..], block.offset + start as u64);
            let length = match rest.first() {
                None => return Ok(Reached::Rest(start)),
                Some(b']') if rest.len() == 1 && !block.is_last => None,
                Some(b']') if resync::may_follow_array(rest.get(1)) => {
                    return Ok(Reached::ArrayEnd(start + 1));
                }
                Some(_) => match parse_event(rest, &self.builder.ids.arguments) {
                    Ok((Some(fields), length)) => {
                        let event = &rest[..length];
                        if event[1..].trim_ascii_start() != b"}" {
                            self.builder.take_plain(event, &fields, offset)?;
                            self.layouts.iter_mut().for_each(|layouts| {
                                layouts.learn(&text[at..start], event, &fields)
                            });
                        }
                        at = start + length;
                        continue;
                    }
                    Ok((None, length)) => Some(length),
                    Err(Flaw::Invalid(fault)) => {
                        resync::after_broken_event(rest, fault, block.is_last, self.is_in_object)
                    }
                    Err(Flaw::Incomplete) => None,
                },
            };
            let Some(length) = length else { return Ok(Reached::Rest(start)) };
            self.builder.found.problems.report(ProblemKind::InvalidEvent, Position::Byte(offset));
            at = start + length;
        }
    }
}

impl BlockParser for Parser<'_> {
    fn guess_boundary(&self, bytes: &[u8]) -> Option<usize> {
        resync::guess_boundary(bytes)
    }

    fn parse(&mut self, block: &Block<'_>) -> usize {
        self.builder.clear();
        let reached = self.take_all(block);
        self.builder.batch.seal();
        let (Reached::Rest(taken) | Reached::ArrayEnd(taken)) =
            *reached.as_ref().unwrap_or(&Reached::Rest(0));
        self.has_closed_array = reached.map(|reached| matches!(reached, Reached::ArrayEnd(_)));
        taken
    }

    fn follow_up(&mut self) -> Result<()> {
        self.builder.batch.follow_up()
    }
}
