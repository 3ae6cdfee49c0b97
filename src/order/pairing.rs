//! Matches the ends of one track to its begins, given both in time order.
//!
//! Writers get the order within one instant wrong, so an end that does not name the innermost call
//! is held until its instant is over:
//!
//! ```text
//! a B 0,  b B 5,  a E 5,  b E 9         a  [=====)
//!                 ^ held                b        [====)     begun at 5, so it stays open
//! ```

use std::collections::BTreeMap;

use super::calls::{Calls, Reporter};
use super::event::{ANY_NAME, Event, Kind};
use super::open_calls::{OpenCall, OpenCalls};
use crate::base::error::Result;
use crate::base::ids::{Id, SymbolId};
use crate::base::problem::ProblemKind;

/// A call begun at the present instant may yet lose its caller to a held end, so it is opened only
/// once its path is sure.
#[derive(Clone, Copy)]
enum State<T> {
    Waiting { symbol: SymbolId },
    Opened(T),
}

/// The held ends of one name.
struct Held {
    count: u64,
    first_position: u64,
    last_position: u64,
}

pub(crate) struct Pairing<'a, C: Calls> {
    open: OpenCalls<State<C::Open>>,
    calls: &'a mut C,
    /// By symbol, its bare name; empty where each symbol is its own.
    names: &'a [SymbolId],
    report: Reporter<'a>,
    now: i64,
    /// Whether the present instant has waiting calls or held ends.
    is_unsettled: bool,
    held: BTreeMap<SymbolId, Held>,
    lifted: Vec<OpenCall<State<C::Open>>>,
}

impl<'a, C: Calls> Pairing<'a, C> {
    pub fn new(calls: &'a mut C, names: &'a [SymbolId], report: Reporter<'a>) -> Self {
        let (open, held, lifted) = Default::default();
        Self { open, calls, names, report, now: i64::MIN, is_unsettled: false, held, lifted }
    }

    #[inline(never)]
    pub fn take(&mut self, events: &[Event]) -> Result<()> {
        for (index, event) in events.iter().enumerate() {
            if self.is_unsettled && event.time != self.now {
                self.settle()?;
            }
            self.now = event.time;
            let name = self.names.get(event.symbol.index()).copied().unwrap_or(event.symbol);
            if event.is(Kind::Begin) {
                let ends_instant =
                    events.get(index + 1).is_some_and(|next| next.time != event.time);
                let handle = if ends_instant && !self.is_unsettled {
                    State::Opened(self.calls.open(event.time, event.symbol, event.position())?)
                } else {
                    self.is_unsettled = true;
                    State::Waiting { symbol: event.symbol }
                };
                self.open.push(OpenCall {
                    name,
                    start: event.time,
                    position: event.position(),
                    handle,
                })?;
            } else if self.open.top().is_some_and(|top| top.name == name || name == ANY_NAME) {
                self.close_top()?;
            } else {
                self.hold(name, event.position());
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn close_top(&mut self) -> Result<()> {
        if self.is_unsettled {
            self.open_waiting()?;
        }
        match self.open.pop() {
            Some(OpenCall { handle: State::Opened(call), .. }) => self.calls.close(self.now, call),
            _ => Ok(()),
        }
    }

    fn open_waiting(&mut self) -> Result<()> {
        for call in self.open.innermost_while(|call| matches!(call.handle, State::Waiting { .. })) {
            if let State::Waiting { symbol } = call.handle {
                call.handle = State::Opened(self.calls.open(call.start, symbol, call.position)?);
            }
        }
        Ok(())
    }

    #[cold]
    fn hold(&mut self, name: SymbolId, position: u64) {
        self.is_unsettled = true;
        let first = Held { count: 0, first_position: position, last_position: position };
        let held = self.held.entry(name).or_insert(first);
        held.count += 1;
        held.last_position = position;
    }

    /// Ends the present instant.
    fn settle(&mut self) -> Result<()> {
        if !self.held.is_empty() {
            self.match_held()?;
        }
        self.is_unsettled = false;
        self.open_waiting()
    }

    #[cold]
    fn match_held(&mut self) -> Result<()> {
        let mut matched = Vec::new();
        for (name, held) in std::mem::take(&mut self.held) {
            let before = matched.len();
            matched.extend(self.open.depths_of(name).take(held.count as usize));
            match (matched.len() - before) as u64 {
                0 => self.report.unmatched_ends(held.first_position, held.count),
                used if used < held.count => {
                    self.report.unmatched_ends(held.last_position, held.count - used)
                }
                _ => {}
            }
        }
        matched.sort_unstable();
        while let Some(&depth) = matched.last()
            && let Some(&top) = self.open.top()
        {
            if depth == self.open.len() - 1 {
                matched.pop();
            } else if top.start == self.now {
                self.lifted.extend(self.open.pop());
                continue;
            } else {
                self.report.timed(ProblemKind::UnclosedCall, top.position, top.start, self.now);
            }
            self.close_top()?;
        }
        self.lifted.drain(..).rev().try_for_each(|call| self.open.push(call))
    }

    /// Closes what is still open at the track's `latest` timestamp, and says whether anything was.
    pub fn finish(mut self, latest: i64) -> Result<bool> {
        self.settle()?;
        self.now = latest;
        let any_open = self.open.len() > 0;
        while let Some(top) = self.open.top() {
            self.report.timed(ProblemKind::UnclosedCall, top.position, top.start, latest);
            self.close_top()?;
        }
        Ok(any_open)
    }
}
