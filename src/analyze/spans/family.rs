//! Makes trees of the spans of one trace, whatever their ids say.

use std::cmp::{Ordering, Reverse};
use std::ops::Range;

use selftime_core::base::error::{Position, Result};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::limits;
use selftime_core::base::names::Names;
use selftime_core::base::problem::{Problem, ProblemKind, Problems};
use selftime_core::collect::{PooledFile, SpanSymbol};
use selftime_core::order::{Span, SpanFlags, SpanKind};

/// Spans are known by their index in the trace. One more index stands above the roots.
pub(super) struct Family<'a> {
    symbols: &'a Names<SymbolId>,
    files: &'a [PooledFile],
    pub problems: Problems,
    parents: Vec<u32>,
    /// By span: which search for cycles reached it first, counted from 1. Zero if none has.
    reached_from: Vec<u32>,
    /// The children of one span after another, and by span where its own begin.
    children: Vec<u32>,
    first_child: Vec<u32>,
}

/// Makes `items` so many zeros.
fn reset(items: &mut Vec<u32>, length: usize) -> Result<()> {
    items.clear();
    limits::lengthen(items, length, 0)
}

/// The key that says which of several spans is first: the start, and then the id. Of a client's and a
/// server's span with one id, the client's is first.
fn precedence(spans: &[Span], index: u32) -> (u64, u32) {
    (spans[index as usize].start, index)
}

impl<'a> Family<'a> {
    pub fn new(symbols: &'a Names<SymbolId>, files: &'a [PooledFile]) -> Self {
        let (problems, parents, reached_from, children, first_child) = Default::default();
        Self { symbols, files, problems, parents, reached_from, children, first_child }
    }

    /// `spans` go by id and then by whether they are servers. Gives those that count.
    pub fn relate<'s>(&mut self, spans: &'s mut [Span]) -> Result<&'s mut [Span]> {
        let count = self.drop_duplicates(spans);
        let spans = &mut spans[..count];
        for span in spans.iter_mut().filter(|span| span.end < span.start) {
            span.end = span.start;
            span.flags.add(SpanFlags::UNCLOSED);
            self.report(ProblemKind::UnclosedCall, span);
        }
        reset(&mut self.parents, count)?;
        for index in 0..count {
            self.parents[index] = self.find_parent(spans, index).unwrap_or(count) as u32;
        }
        self.break_cycles(spans)?;
        self.list_children(spans)?;
        Ok(spans)
    }

    /// The places, for [`at`](Self::at), of the children of a span. The first child comes first.
    pub fn children_of(&self, parent: u32) -> Range<u32> {
        self.first_child[parent as usize]..self.first_child[parent as usize + 1]
    }

    pub fn parent_of(&self, child: usize) -> Option<usize> {
        Some(self.parents[child] as usize).filter(|&parent| parent < self.parents.len())
    }

    pub fn roots(&self) -> Range<u32> {
        self.children_of(self.parents.len() as u32)
    }

    pub fn at(&self, places: Range<u32>) -> &[u32] {
        &self.children[places.start as usize..places.end as usize]
    }

    #[cold]
    fn report(&mut self, kind: ProblemKind, span: &Span) {
        let file = self.files[span.file as usize].name.clone();
        let position = Position::Byte(span.offset());
        self.problems.add(Problem { file, ..Problem::new(kind, position, 1) });
    }

    /// Moves the spans that count to the front, and says how many they are.
    fn drop_duplicates(&mut self, spans: &mut [Span]) -> usize {
        let identity = |span: &Span| (span.id, span.is_server());
        let mut last = 0;
        for next in 1..spans.len() {
            if identity(&spans[next]) != identity(&spans[last]) {
                last += 1;
                spans[last] = spans[next];
                continue;
            }
            if self.preference(&spans[next], &spans[last]).is_lt() {
                spans.swap(last, next);
            }
            self.report(ProblemKind::DuplicateSpan, &spans[next]);
        }
        last + 1
    }

    /// Orders duplicates, of which the first is kept. It has no ties, so the order of reading
    /// does not matter.
    fn preference(&self, one: &Span, other: &Span) -> Ordering {
        let rank = |span: &Span| {
            let bytes = self.symbols.bytes(span.symbol);
            let symbol = SpanSymbol::of(bytes);
            let row = [symbol.service, b": ", symbol.name()].concat();
            let place = (&self.files[span.file as usize].name, span.offset());
            (Reverse(span.end), span.start, row, span.parent, span.kind, bytes, place)
        };
        rank(one).cmp(&rank(other))
    }

    fn find_parent(&mut self, spans: &[Span], index: usize) -> Option<usize> {
        let span = &spans[index];
        // Zipkin gives the two sides of a request one id.
        if span.is_server() && index > 0 && spans[index - 1].id == span.id {
            return Some(index - 1);
        }
        if span.parent == 0 {
            return None;
        }
        let last = spans.partition_point(|it| it.id <= span.parent).checked_sub(1);
        let Some(parent) = last.filter(|&last| spans[last].id == span.parent) else {
            self.report(ProblemKind::MissingParent, span);
            return None;
        };
        // A producer does not wait for its consumer.
        ((spans[parent].kind, span.kind) != (SpanKind::PRODUCER, SpanKind::CONSUMER))
            .then_some(parent)
    }

    /// Climbs from each span until it meets one that has been met. If that was on this very climb,
    /// it lies on a cycle.
    fn break_cycles(&mut self, spans: &[Span]) -> Result<()> {
        reset(&mut self.reached_from, spans.len())?;
        for climb in 1..=spans.len() as u32 {
            let mut at = climb - 1;
            while let Some(from @ 0) = self.reached_from.get_mut(at as usize) {
                (*from, at) = (climb, self.parents[at as usize]);
            }
            if self.reached_from.get(at as usize) == Some(&climb) {
                let next = |&it: &u32| Some(self.parents[it as usize]).filter(|&it| it != at);
                let cycle = std::iter::successors(Some(at), next);
                let first = cycle.min_by_key(|&it| precedence(spans, it)).unwrap_or(at) as usize;
                self.parents[first] = spans.len() as u32;
                self.report(ProblemKind::ParentCycle, &spans[first]);
            }
        }
        Ok(())
    }

    /// A counting sort by parent.
    fn list_children(&mut self, spans: &[Span]) -> Result<()> {
        let Self { parents, children, first_child, .. } = self;
        reset(children, spans.len())?;
        reset(first_child, spans.len() + 2)?;
        parents.iter().for_each(|&parent| first_child[parent as usize] += 1);
        for parent in 1..first_child.len() {
            first_child[parent] += first_child[parent - 1];
        }
        for (child, &parent) in (0..).zip(&*parents) {
            first_child[parent as usize] -= 1;
            children[first_child[parent as usize] as usize] = child;
        }
        self.order_children(spans);
        Ok(())
    }

    /// Must follow any change to the spans' starts.
    pub fn order_children(&mut self, spans: &[Span]) {
        for places in self.first_child.windows(2) {
            self.children[places[0] as usize..places[1] as usize]
                .sort_unstable_by_key(|&child| precedence(spans, child));
        }
    }
}
