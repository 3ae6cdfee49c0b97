//! A span and its resource, as far as a reader has found them.

use std::borrow::Cow;

use selftime_core::base::filters::SpanTraceId;
use selftime_core::base::names::{PART_SEPARATOR, UNNAMED};
use selftime_core::collect::{Attribute, SymbolTable, UNKNOWN_SERVICE};
use selftime_core::order::{Span, SpanFlags, SpanKind};

/// The values of the attributes that rows are grouped by.
#[derive(Clone, Default)]
pub(super) struct Values<'a> {
    symbols: Option<&'a SymbolTable>,
    wanted: &'a [Attribute],
    /// As `wanted`; empty where there is none.
    found: Vec<String>,
}

impl<'a> Values<'a> {
    #[inline]
    pub fn new(symbols: &'a SymbolTable) -> Self {
        let wanted = symbols.attributes();
        let found = if wanted.is_empty() { Vec::new() } else { vec![String::new(); wanted.len()] };
        Self { symbols: Some(symbols), wanted, found }
    }

    pub fn are_wanted(&self) -> bool {
        !self.wanted.is_empty()
    }

    pub fn offer(&mut self, key: &str, value: impl Fn() -> String) {
        self.symbols.iter().for_each(|symbols| symbols.offer_argument(key));
        for (index, (wanted, found)) in self.wanted.iter().zip(&mut self.found).enumerate() {
            if matches!(wanted, Attribute::Argument(name) if name == key) {
                *found = value();
                self.symbols.iter().for_each(|symbols| symbols.note_value(index, found));
            }
        }
    }
}

/// An id or a time of 0 is absent. Times are nanoseconds.
#[derive(Default)]
pub(super) struct Draft<'a> {
    pub trace: u128,
    pub id: u64,
    pub parent: u64,
    /// It states a parent's id that cannot be read.
    pub has_bad_parent: bool,
    pub start: u64,
    pub end: u64,
    pub kind: SpanKind,
    pub flags: SpanFlags,
    pub name: Cow<'a, str>,
    pub values: Values<'a>,
}

impl<'a> Draft<'a> {
    #[inline]
    pub fn new(wanted: &'a SymbolTable) -> Self {
        Self { values: Values::new(wanted), ..Self::default() }
    }

    /// `None` is an id that cannot be read.
    pub fn set_parent(&mut self, id: Option<u64>) {
        (self.parent, self.has_bad_parent) = (id.unwrap_or(0), id.is_none());
    }

    /// For the formats that state how long a span took, and not when it ended.
    pub fn set_duration(&mut self, duration: Option<i64>) {
        self.end = duration.and_then(|it| self.start.checked_add_signed(it)).unwrap_or(0);
    }

    /// The span without its symbol, unless it lacks an id or a start. Zipkin's may get its start
    /// from another piece.
    #[inline]
    pub fn to_span(&self, offset: u64) -> Option<Span> {
        let mut span = Span::default();
        span.trace = SpanTraceId::from(self.trace).0;
        (span.id, span.parent, span.kind) = (self.id, self.parent, self.kind);
        (span.start, span.end, span.flags) = (self.start, self.end, self.flags);
        let has_start = self.start != 0 || self.flags.has(SpanFlags::ZIPKIN);
        span.set_offset(offset);
        (self.trace != 0 && self.id != 0 && has_start && !self.has_bad_parent).then_some(span)
    }

    /// Appends the name and the values, with separators between them.
    #[inline]
    pub fn spell_call(&self, spelling: &mut Vec<u8>) {
        spelling
            .extend_from_slice(if self.name.is_empty() { UNNAMED } else { &self.name }.as_bytes());
        for (wanted, found) in self.values.wanted.iter().zip(&self.values.found) {
            let value = if *wanted == Attribute::Category { self.kind.name() } else { found };
            spelling.push(PART_SEPARATOR);
            spelling.extend_from_slice(value.as_bytes());
        }
    }
}

/// What has sent some spans. Its attributes stand in for those that a span lacks.
#[derive(Clone)]
pub(super) struct Resource<'a> {
    service: String,
    pub flags: SpanFlags,
    values: Values<'a>,
}

impl<'a> Resource<'a> {
    pub const SERVICE_NAME: &'static str = "service.name";

    pub fn new(wanted: &'a SymbolTable) -> Self {
        Self { service: String::new(), flags: SpanFlags::default(), values: Values::new(wanted) }
    }

    pub fn offer(&mut self, key: &str, value: impl Fn() -> String) {
        if key == Self::SERVICE_NAME {
            self.service = value();
        } else if key == "telemetry.sdk.language" {
            self.flags = match &*value() {
                "nodejs" | "webjs" => SpanFlags::JAVASCRIPT,
                _ => SpanFlags::OTHER_LANGUAGE,
            };
        }
        self.values.offer(key, value);
    }

    pub fn has_service(&self) -> bool {
        !self.service.is_empty()
    }

    /// Appends the service, and then `call` as a draft has spelled it, with its gaps filled.
    #[inline]
    pub fn spell_symbol(&self, call: &[u8], spelling: &mut Vec<u8>) {
        let service = if self.service.is_empty() { UNKNOWN_SERVICE } else { &self.service };
        spelling.extend_from_slice(service.as_bytes());
        if !self.values.are_wanted() {
            spelling.push(PART_SEPARATOR);
            return spelling.extend_from_slice(call);
        }
        let inherited = [""].into_iter().chain(self.values.found.iter().map(String::as_str));
        for (own, inherited) in call.split(|&byte| byte == PART_SEPARATOR).zip(inherited) {
            spelling.push(PART_SEPARATOR);
            spelling.extend_from_slice(if own.is_empty() { inherited.as_bytes() } else { own });
        }
    }
}
