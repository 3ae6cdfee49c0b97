//! Turns the begins and ends of a track into spans. They need that only beside other spans, or
//! where an end has a say in its call's row.

use selftime_core::base::error::Result;
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::collect::SymbolTable;
use selftime_core::order::{Batch, Calls, Ending, Event, Kind, Reporter, Store};

pub(super) struct PairsAsSpans<'a> {
    pub track: TrackId,
    pub symbols: &'a SymbolTable,
    pub batch: Batch,
    pub spans: &'a mut Store,
    pub reporter: &'a mut Reporter,
}

impl Calls for PairsAsSpans<'_> {
    type Open = Event;

    fn open(&mut self, time: i64, symbol: SymbolId, position: u64) -> Result<Event> {
        Ok(Event::edge(Kind::Begin, self.track, symbol, time, position))
    }

    fn close(&mut self, time: i64, begin: Event, ending: Ending) -> Result<()> {
        let (kind, symbol) = match ending {
            Ending::Closed(end) => (Kind::Pair, self.symbols.of_pair(begin.symbol, end)?),
            Ending::Unclosed { .. } => (Kind::UnclosedPair, begin.symbol),
        };
        self.batch.push(Event::span(kind, self.track, symbol, begin.time..time, begin.position()));
        if self.batch.is_full() { self.spans.add_batch(&mut self.batch) } else { Ok(()) }
    }

    fn reporter(&mut self) -> &mut Reporter {
        self.reporter
    }
}
