//! Picks the slowest single spans of one row.

use selftime_core::base::call_query::{CallQuery, Fit};
use selftime_core::base::error::Result;
use selftime_core::base::filters::SpanTraceId;
use selftime_core::base::ids::RowId;
use selftime_core::base::names::Names;
use selftime_core::collect::PooledFile;
use selftime_core::order::Span;
use selftime_core::profile::{Call, SlowestCalls};

pub(super) struct Slowest<'a> {
    names: &'a Names<RowId>,
    files: &'a [PooledFile],
    first_start: u64,
    /// By row.
    fits: Vec<Option<Fit>>,
    pub calls: SlowestCalls,
}

impl<'a> Slowest<'a> {
    pub fn new(
        query: &CallQuery,
        names: &'a Names<RowId>,
        files: &'a [PooledFile],
        first_start: u64,
    ) -> Self {
        let fits = names.ids().map(|row| query.fit(names.text(row))).collect();
        Self { names, files, first_start, fits, calls: SlowestCalls::new(query) }
    }

    /// The two times are what the filters leave of the span.
    pub fn offer(&mut self, span: &Span, row: RowId, duration: u64, self_time: u64) -> Result<()> {
        let start = span.start.saturating_sub(self.first_start);
        let fit = self.fits[row].filter(|&fit| self.calls.admits(fit, start, duration, self_time));
        let Some(fit) = fit else { return Ok(()) };
        let call = Call {
            name: self.names.text(row).into(),
            start,
            end: start + duration,
            duration,
            self_time,
            file: self.files[span.file as usize].name.as_str().into(),
            trace_id: Some(SpanTraceId(span.trace).to_string()),
            ..Call::default()
        };
        self.calls.offer(fit, call)
    }
}
