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
use std::sync::Arc;

use super::Reporter;
use super::event::{ANY_NAME, Event, Kind};
use super::open_calls::{OpenCall, OpenCalls};
use crate::base::error::Result;
use crate::base::ids::{Id, SymbolId};
use crate::walk::{Call, Dispatcher, Edge, Outline};

/// How a call has ended.
#[derive(Clone, Copy)]
pub enum Ending {
    /// By an end event with this symbol.
    Closed(SymbolId),
    /// It has no end of its own. It stands at `position`, and adds `time` to that of such calls.
    Unclosed { position: u64, time: u64 },
}

/// Where matched calls go.
pub trait Calls {
    type Open: Copy;

    fn open(&mut self, time: i64, symbol: SymbolId, position: u64) -> Result<Self::Open>;

    fn close(&mut self, time: i64, call: Self::Open, ending: Ending) -> Result<()>;

    fn reporter(&mut self) -> &mut Reporter;

    /// An end has closed nothing.
    fn ignore(&mut self, _time: i64, _name: SymbolId) {}
}

/// The walk, and where the problems on the way to it go.
pub struct ToWalk {
    pub dispatcher: Dispatcher,
    pub reporter: Reporter,
}

impl Calls for ToWalk {
    type Open = Call;

    fn open(&mut self, time: i64, symbol: SymbolId, position: u64) -> Result<Call> {
        self.dispatcher.enter(time, symbol, position)
    }

    fn close(&mut self, time: i64, call: Call, ending: Ending) -> Result<()> {
        if let Ending::Unclosed { position, time } = ending {
            self.reporter.unclosed_call(position, time);
            self.dispatcher.mark_unclosed(call);
        }
        self.dispatcher.leave(time, call)
    }

    fn reporter(&mut self) -> &mut Reporter {
        &mut self.reporter
    }

    fn ignore(&mut self, time: i64, name: SymbolId) {
        self.dispatcher.mark_ignored(time, (name != ANY_NAME).then_some(name));
    }
}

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
    symbol: SymbolId,
    first_position: u64,
    last_position: u64,
}

pub struct Pairing<C: Calls> {
    open: OpenCalls<State<C::Open>>,
    /// By symbol, its bare name; empty where each symbol is its own.
    names: Arc<[SymbolId]>,
    now: i64,
    held: BTreeMap<SymbolId, Held>,
}

#[inline(always)]
fn name_of(names: &[SymbolId], symbol: SymbolId) -> SymbolId {
    names.get(symbol.index()).copied().unwrap_or(symbol)
}

/// Finds the calls among begins and ends in time order that need no [`Pairing`].
#[inline(never)]
pub fn outline_edges(outline: &mut Outline, events: &[Event], names: &[SymbolId]) {
    let edge = |event: &Event, name| Edge {
        time: event.time,
        symbol: event.symbol,
        name,
        is_end: event.is(Kind::End),
        must_match: event.is(Kind::End) & (name != ANY_NAME),
    };
    match names {
        [] => outline.of_edges(events, |event| edge(event, event.symbol)),
        _ => outline.of_edges(events, |event| edge(event, name_of(names, event.symbol))),
    }
}

impl<C: Calls> Pairing<C> {
    pub fn new(names: Arc<[SymbolId]>) -> Self {
        Self { open: OpenCalls::default(), names, now: i64::MIN, held: BTreeMap::new() }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn take(&mut self, events: &[Event], calls: &mut C) -> Result<()> {
        for event in events {
            if event.time != self.now {
                self.settle(calls)?;
                self.now = event.time;
            }
            let (name, position) = (name_of(&self.names, event.symbol), event.position());
            if event.is(Kind::Begin) {
                let waiting = State::Waiting { symbol: event.symbol };
                self.open.push(OpenCall::new(name, event.time, position, waiting))?;
            } else if self.open.top().is_some_and(|top| top.name == name || name == ANY_NAME) {
                self.close_top(Ending::Closed(event.symbol), calls)?;
            } else {
                let (symbol, first_position) = (event.symbol, position);
                let first = Held { count: 0, symbol, first_position, last_position: position };
                let held = self.held.entry(name).or_insert(first);
                (held.count, held.last_position) = (held.count + 1, position);
            }
        }
        Ok(())
    }

    fn close_top(&mut self, ending: Ending, calls: &mut C) -> Result<()> {
        self.open_waiting(calls)?;
        match self.open.pop() {
            Some(OpenCall { handle: State::Opened(call), .. }) => {
                calls.close(self.now, call, ending)
            }
            _ => Ok(()),
        }
    }

    fn close_top_unclosed(&mut self, position: u64, calls: &mut C) -> Result<()> {
        let time = self.open.count_top_as_unclosed(self.now);
        self.close_top(Ending::Unclosed { position, time }, calls)
    }

    fn open_waiting(&mut self, calls: &mut C) -> Result<()> {
        for call in self.open.innermost_while(|call| matches!(call.handle, State::Waiting { .. })) {
            if let State::Waiting { symbol } = call.handle {
                call.handle = State::Opened(calls.open(call.start, symbol, call.position)?);
            }
        }
        Ok(())
    }

    /// Ends the present instant.
    fn settle(&mut self, calls: &mut C) -> Result<()> {
        if !self.held.is_empty() {
            self.match_held(calls)?;
        }
        self.open_waiting(calls)
    }

    #[cold]
    fn match_held(&mut self, calls: &mut C) -> Result<()> {
        let (mut matched, mut lifted) = (Vec::new(), Vec::new());
        for (name, held) in std::mem::take(&mut self.held) {
            let before = matched.len();
            let depths = self.open.depths_of(name).take(held.count as usize);
            matched.extend(depths.map(|depth| (depth, held.symbol)));
            let unused = held.count - (matched.len() - before) as u64;
            if unused > 0 {
                let all_unused = unused == held.count;
                let position = if all_unused { held.first_position } else { held.last_position };
                calls.reporter().unmatched_ends(position, unused);
                calls.reporter().count_unmatched(name, unused);
                (0..unused).for_each(|_| calls.ignore(self.now, name));
            }
        }
        matched.sort_unstable();
        while let Some(&(depth, symbol)) = matched.last()
            && let Some(&top) = self.open.top()
        {
            if depth == self.open.len() - 1 {
                matched.pop();
                self.close_top(Ending::Closed(symbol), calls)?;
            } else if top.start == self.now {
                lifted.extend(self.open.pop());
            } else {
                self.close_top_unclosed(top.position, calls)?;
            }
        }
        lifted.into_iter().rev().try_for_each(|call| self.open.push(call))
    }

    /// Closes what is still open at the track's `latest` timestamp, and says whether anything was.
    pub fn finish(&mut self, latest: i64, calls: &mut C) -> Result<bool> {
        self.settle(calls)?;
        self.now = latest;
        let any_open = self.open.len() > 0;
        while let Some(top) = self.open.top() {
            self.close_top_unclosed(top.position, calls)?;
        }
        Ok(any_open)
    }
}

impl Pairing<ToWalk> {
    /// The calls that the walk has been given and that have not ended.
    pub fn open_calls(&self) -> Vec<Call> {
        let opened = |state: &State<Call>| match *state {
            State::Opened(call) => Some(call),
            State::Waiting { .. } => None,
        };
        self.open.handles().filter_map(opened).collect()
    }

    /// The fast path: pairs only the loose events, and hands the other calls on as they are.
    pub fn take_outlined(
        &mut self,
        events: &[Event],
        outline: &Outline,
        to: &mut ToWalk,
    ) -> Result<()> {
        for part in outline.parts() {
            let nested = &events[part.events.clone()];
            if let Some((first, last)) = nested.first().zip(nested.last()) {
                // A held end may yet close a call that begins at its instant.
                let is_unsettled = first.time == self.now && !self.held.is_empty();
                if is_unsettled || !Dispatcher::has_room_for_nested(self.depth()) {
                    self.take(nested, to)?;
                } else {
                    self.settle(to)?;
                    to.dispatcher.take_nested(outline, part.calls.clone())?;
                    self.now = last.time;
                }
            }
            self.take(events.get(part.events.end..=part.events.end).unwrap_or_default(), to)?;
        }
        Ok(())
    }
}
