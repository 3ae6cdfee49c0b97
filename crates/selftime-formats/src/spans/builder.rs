//! From the drafts of one input to spans in the pool.

use super::waiting::Waiting;
use super::{Draft, Resource};
use crate::Context;
use crate::scan::cache::{self, Cache};
use selftime_core::base::error::{Position, Result};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::names::{PART_SEPARATOR, first_part};
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::{Collector, SpanFile, SymbolTable};
use selftime_core::order::Span;

pub(super) struct Builder<'a> {
    pub file: SpanFile<'a>,
    pub wanted: &'a SymbolTable,
    /// Where a compressed message begins, while one is read: its spans have no place of their own.
    pub message_offset: Option<u64>,
    /// By spelling: a service, a name and the values, with separators.
    symbols: Cache<SymbolId>,
    spelling: Vec<u8>,
    call: Vec<u8>,
    waiting: Waiting,
}

impl<'a> Builder<'a> {
    pub fn new(Context { pool, file, path, .. }: Context<'a>) -> Self {
        let name = path.map_or(file.name.to_owned(), |path| path.display().to_string());
        Self::of_file(pool.open(name, file))
    }

    fn of_file(file: SpanFile<'a>) -> Self {
        let (message_offset, symbols, spelling, call, waiting) = Default::default();
        Self { wanted: file.symbols(), file, message_offset, symbols, spelling, call, waiting }
    }

    /// For another thread that reads the same input. Its file must be absorbed at the end.
    pub fn helper(&self) -> Self {
        Self::of_file(self.file.helper())
    }

    fn report(&mut self, kind: ProblemKind, offset: u64) {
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
        let Some(span) = self.span(draft, offset) else { return Ok(()) };
        let mut call = std::mem::take(&mut self.call);
        call.clear();
        draft.spell_call(&mut call);
        self.add_spelled(span, &call, resource)?;
        self.call = call;
        Ok(())
    }

    /// `call` is as [`Draft::spell_call`] has written it.
    #[inline]
    pub fn add_spelled(
        &mut self,
        mut span: Span,
        call: &[u8],
        resource: &Resource<'_>,
    ) -> Result<()> {
        span.symbol = self.symbol(call, resource)?;
        span.flags.add(resource.flags);
        self.file.add(span)
    }

    /// Keeps a span until [`settle`](Self::settle) tells which resource `key` stands for.
    pub fn postpone(&mut self, draft: &Draft<'_>, key: &str, offset: u64) -> Result<()> {
        let Some(mut span) = self.span(draft, offset) else { return Ok(()) };
        self.spelling.clear();
        self.spelling.extend(key.bytes().chain([PART_SEPARATOR]));
        draft.spell_call(&mut self.spelling);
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

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn settle<'r>(
        &mut self,
        resource_of: impl Fn(&[u8]) -> Option<&'r Resource<'r>>,
    ) -> Result<()> {
        if !self.has_waiting() {
            return Ok(());
        }
        let (waiting, unknown) = (std::mem::take(&mut self.waiting), Resource::new(self.wanted));
        let symbols = waiting.symbols.ids().map(|id| {
            let (key, call) = first_part(waiting.symbols.bytes(id));
            let resource = resource_of(key).unwrap_or(&unknown);
            Ok((self.symbol(call, resource)?, resource.flags))
        });
        let symbols = symbols.collect::<Result<Vec<_>>>()?;
        waiting.for_each(|mut span| {
            let (symbol, flags) = symbols[span.symbol];
            span.symbol = symbol;
            span.flags.add(flags);
            self.file.add(span)
        })
    }

    pub fn finish(self) -> Collector<'a> {
        Collector::Spans(Box::new(self.file))
    }

    fn span(&mut self, draft: &Draft<'_>, offset: u64) -> Option<Span> {
        let span = draft.to_span(self.message_offset.unwrap_or(offset));
        if span.is_none() {
            self.report(ProblemKind::InvalidEvent, offset);
        }
        span
    }

    #[inline]
    fn symbol(&mut self, call: &[u8], resource: &Resource<'_>) -> Result<SymbolId> {
        self.spelling.clear();
        resource.spell_symbol(call, &mut self.spelling);
        let length = self.spelling.len();
        self.spelling.extend(cache::PADDING);
        if let Some(symbol) = self.symbols.get_within(&self.spelling, 0..length) {
            return Ok(symbol);
        }
        self.spelling.truncate(length);
        let (service, call) = first_part(&self.spelling);
        let symbol = self.file.symbol(service, call)?;
        Ok(self.symbols.insert(&self.spelling, symbol))
    }
}
