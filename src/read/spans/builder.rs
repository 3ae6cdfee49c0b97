//! From the drafts of one input to spans in the pool.

use super::waiting::Waiting;
use super::{Draft, Resource};
use crate::base::error::{Position, Result};
use crate::base::ids::SymbolId;
use crate::base::names::{PART_SEPARATOR, UNNAMED};
use crate::base::problem::ProblemKind;
use crate::collect::{Collector, SpanFile, SymbolTable};
use crate::order::{Span, SpanKind};
use crate::read::Context;
use crate::read::cache::Cache;

const UNKNOWN_SERVICE: &str = "unknown_service";

pub(super) struct Builder<'a> {
    pub file: SpanFile<'a>,
    pub wanted: &'a SymbolTable,
    /// Where a compressed message begins, while one is read: its spans have no place of their own.
    pub message_offset: Option<u64>,
    /// By spelling: a service, a name and the values, with separators.
    symbols: Cache<SymbolId>,
    spelling: Vec<u8>,
    waiting: Waiting,
}

impl<'a> Builder<'a> {
    pub fn new(Context { pool, file, path, .. }: Context<'a>) -> Self {
        let name = path.map_or(file.name.to_owned(), |path| path.display().to_string());
        let (file, (symbols, spelling, waiting)) = (pool.open(name, file), Default::default());
        Self { wanted: file.symbols(), file, message_offset: None, symbols, spelling, waiting }
    }

    pub fn report(&mut self, kind: ProblemKind, offset: u64) {
        let position = Position::Byte(self.message_offset.unwrap_or(offset));
        match kind {
            ProblemKind::Truncated => self.file.problems.report_truncation(position),
            _ => self.file.problems.report(kind, position),
        }
    }

    /// Damage that may have cost any number of spans.
    pub fn report_loss(&mut self, kind: ProblemKind, offset: u64) {
        self.report(kind, offset);
        self.file.is_partly_read = true;
        // Their resource is lost, and another's must not be taken for it.
        self.waiting = Waiting::default();
    }

    #[inline]
    pub fn add(&mut self, draft: &Draft<'_>, resource: &Resource<'_>, offset: u64) -> Result<()> {
        let Some(mut span) = self.span(draft, offset) else { return Ok(()) };
        let values = draft.values.of_kind(draft.kind).map(str::as_bytes);
        span.symbol = self.symbol(resource, draft.name.as_bytes(), values)?;
        self.file.add(span)
    }

    /// Keeps a span until [`settle`](Self::settle) tells which resource `key` stands for.
    pub fn postpone(&mut self, draft: &Draft<'_>, key: &str, offset: u64) -> Result<()> {
        let Some(mut span) = self.span(draft, offset) else { return Ok(()) };
        let parts = [key, &draft.name].into_iter().chain(draft.values.of_kind(draft.kind));
        spell(&mut self.spelling, parts.map(str::as_bytes));
        span.symbol = self.waiting.symbols.intern(&self.spelling)?;
        self.waiting.add(span)
    }

    /// [`add`](Self::add) where the resource is known, and else [`postpone`](Self::postpone).
    #[inline]
    pub fn add_or_postpone(
        &mut self,
        draft: &Draft<'_>,
        resource: Option<&Resource<'_>>,
        offset: u64,
    ) -> Result<()> {
        match resource {
            Some(resource) => self.add(draft, resource, offset),
            None => self.postpone(draft, "", offset),
        }
    }

    pub fn settle<'r>(
        &mut self,
        resource_of: impl Fn(&[u8]) -> Option<&'r Resource<'r>>,
    ) -> Result<()> {
        if self.waiting.count() == 0 {
            return Ok(());
        }
        let (waiting, unknown) = (std::mem::take(&mut self.waiting), Resource::new(self.wanted));
        let symbols = waiting.symbols.ids().map(|id| {
            let mut parts = waiting.symbols.bytes(id).split(|&byte| byte == PART_SEPARATOR);
            let [key, name] = [(); 2].map(|()| parts.next().unwrap_or_default());
            self.symbol(resource_of(key).unwrap_or(&unknown), name, parts)
        });
        let symbols = symbols.collect::<Result<Vec<_>>>()?;
        waiting.for_each(|mut span| {
            span.symbol = symbols[span.symbol];
            self.file.add(span)
        })
    }

    pub fn finish(self) -> Collector<'a> {
        Collector::Spans(Box::new(self.file))
    }

    #[inline]
    fn span(&mut self, draft: &Draft<'_>, offset: u64) -> Option<Span> {
        if !draft.is_usable() {
            self.report(ProblemKind::InvalidEvent, offset);
            return None;
        }
        let mut span = Span::default();
        span.trace = [(draft.trace >> 64) as u64, draft.trace as u64];
        (span.id, span.parent, span.kind) = (draft.id, draft.parent, draft.kind);
        (span.start, span.end) = (draft.start, draft.end);
        span.set_offset(self.message_offset.unwrap_or(offset));
        Some(span)
    }

    #[inline]
    fn symbol<'v>(
        &mut self,
        resource: &'v Resource<'_>,
        name: &'v [u8],
        values: impl Iterator<Item = &'v [u8]>,
    ) -> Result<SymbolId> {
        let or =
            |own: &'v [u8], other: &'v str| if own.is_empty() { other.as_bytes() } else { own };
        let service = or(resource.service.as_bytes(), UNKNOWN_SERVICE);
        let values = values.zip(resource.values.of_kind(SpanKind::NONE));
        let values = values.map(|(own, inherited)| or(own, inherited));
        spell(&mut self.spelling, [service, or(name, UNNAMED)].into_iter().chain(values));
        if let Some(symbol) = self.symbols.get(&self.spelling) {
            return Ok(symbol);
        }
        let symbol = self.file.symbol(service, &self.spelling[service.len() + 1..])?;
        Ok(self.symbols.insert(&self.spelling, symbol))
    }
}

#[inline]
fn spell<'a>(spelling: &mut Vec<u8>, parts: impl Iterator<Item = &'a [u8]>) {
    spelling.clear();
    parts.for_each(|part| {
        spelling.extend_from_slice(part);
        spelling.push(PART_SEPARATOR);
    });
    spelling.pop();
}
