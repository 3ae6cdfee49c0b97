//! Adds the spans of trace after trace to their rows.
//!
//! It takes each tree depth first, on a clock that only self time moves. So parallel spans are laid
//! end to end, and totals count recursion once just as they do on a stack.

use std::ops::Range;

use super::family::Family;
use super::requests::RequestTally;
use super::rows::{Rows, with_usual_rows};
use super::slowest::Slowest;
use super::times::{self, CriticalPath};
use selftime_core::base::error::Result;
use selftime_core::base::ids::RowId;
use selftime_core::base::limits;

use selftime_core::base::options::{Options, Weight};
use selftime_core::base::time::Unit;
use selftime_core::order::{Span, SpanFlags};
use selftime_core::profile::{
    CallsByDuration, Details, Figures, Measure, NodeId, OutlierFinder, Profile, Requests,
    SlowestCalls, Spread, Sums, Total, Tree,
};

/// A span whose descendants are being taken.
struct Open {
    /// The places of the children that are still to come.
    children: Range<u32>,
    is_in_focus: bool,
    is_shown: bool,
}

/// An open span that no filter has taken out.
struct Shown {
    index: u32,
    row: RowId,
    node: NodeId,
    /// In the tree of its kind of request.
    request_node: NodeId,
    /// With that of its hidden descendants.
    self_time: u64,
    /// `None` unless it counts as a call.
    duration: Option<u64>,
}

pub(super) struct Tally<'a> {
    options: &'a Options,
    rows: &'a Rows,
    window: Range<u64>,
    /// The self time so far.
    clock: u64,
    /// These are by row.
    sums: Vec<Sums>,
    critical: Vec<u64>,
    spreads: Option<Vec<Spread>>,
    totals: Vec<Total>,
    tree: Option<Tree>,
    requests: RequestTally,
    path: CriticalPath,
    slowest: Option<Slowest<'a>>,
    outliers: Option<OutlierFinder>,
    /// The index of the span that is open there.
    outlier_span: Option<u32>,
    open: Vec<Open>,
    shown: Vec<Shown>,
}

fn without_rows(options: &Options) -> Figures {
    let measure = match options.weight {
        Weight::Critical => Measure::CriticalPath,
        _ => Measure::Spans,
    };
    Figures::new(Unit::Nanoseconds, measure, with_usual_rows(&options.filters).grouping())
}

fn empty_tree(options: &Options) -> Option<Tree> {
    options.extras.tree.then(|| Tree::new(options.extras.tree_is_optional))
}

pub(super) fn empty_profile(options: &Options) -> Profile {
    let details = Details::default()
        .with_tree(empty_tree(options))
        .with_requests(Some(Requests::default()))
        .with_spreads(options.extras.spread.then(Vec::new))
        .with_outliers(options.outliers.as_deref().map(CallsByDuration::new).into())
        .with_calls(options.slowest_calls.as_ref().map(SlowestCalls::new).into());
    Profile::new(without_rows(options), details)
}

fn by_row<T: Clone + Default>(rows: &Rows) -> Result<Vec<T>> {
    let mut table = Vec::new();
    limits::lengthen(&mut table, rows.names.len(), T::default()).map(|()| table)
}

impl<'a> Tally<'a> {
    pub fn new(
        options: &'a Options,
        rows: &'a Rows,
        window: Range<u64>,
        slowest: Option<Slowest<'a>>,
        mut outliers: Option<OutlierFinder>,
    ) -> Result<Self> {
        if let Some(outliers) = &mut outliers {
            rows.names.ids().try_for_each(|row| outliers.meet(rows.names.bytes(row)))?;
        }
        Ok(Self {
            outliers,
            outlier_span: None,
            options,
            rows,
            window,
            clock: 0,
            sums: by_row(rows)?,
            critical: by_row(rows)?,
            spreads: options.extras.spread.then(|| by_row(rows)).transpose()?,
            totals: by_row(rows)?,
            tree: empty_tree(options),
            requests: RequestTally::new(rows.names.len())?,
            path: CriticalPath::default(),
            slowest,
            open: Vec::new(),
            shown: Vec::new(),
        })
    }

    pub fn add_trace(&mut self, spans: &[Span], family: &Family<'_>) -> Result<()> {
        self.path.begin_trace(spans, family.at(family.roots()))?;
        for &root in family.at(family.roots()) {
            let span = &spans[root as usize];
            // A request that has no end, or that the window cuts, would pass for a fast one.
            let is_within = self.window.start <= span.start && span.end <= self.window.end;
            if is_within && !span.flags.has(SpanFlags::UNCLOSED) {
                self.requests.begin(self.rows.by_symbol[span.symbol].0.row());
            }
            self.enter(root, self.options.filters.focus.is_empty(), spans, family)?;
            let duration = self.shown.first().and_then(|root| root.duration).unwrap_or(0);
            self.take_descendants(spans, family)?;
            self.requests
                .end(duration, |row| [self.sums[row].self_time, self.totals[row].time()])?;
        }
        Ok(())
    }

    fn take_descendants(&mut self, spans: &[Span], family: &Family<'_>) -> Result<()> {
        while let Some(top) = self.open.last_mut() {
            if let Some(&child) = family.at(top.children.clone()).first() {
                top.children.start += 1;
                let is_under_focus = top.is_in_focus;
                self.enter(child, is_under_focus, spans, family)?;
            } else if self.open.pop().is_some_and(|it| it.is_shown) {
                self.leave(spans)?;
            }
        }
        Ok(())
    }

    fn enter(
        &mut self,
        index: u32,
        is_under_focus: bool,
        spans: &[Span],
        family: &Family<'_>,
    ) -> Result<()> {
        let (span, places) = (&spans[index as usize], family.children_of(index));
        let (children, (filtered, is_kept)) =
            (family.at(places.clone()), self.rows.by_symbol[span.symbol]);
        let critical = self.path.walk(index, spans, children, &self.window)?;
        let is_in_focus = is_under_focus || filtered.is_focused();
        let is_shown = is_kept && !filtered.is_hidden();
        limits::reserve(&mut self.open, 1)?;
        self.open.push(Open { children: places, is_in_focus, is_shown });
        if is_shown {
            let Range { start, end } = self.window;
            let is_counted =
                is_in_focus && span.start >= start && (span.start < end || end == u64::MAX);
            let duration = is_counted.then(|| times::within(span.start..span.end, &self.window));
            self.show(index, filtered.row(), duration)?;
        }
        if is_kept && is_in_focus {
            let own = match self.options.weight {
                Weight::Critical => critical,
                _ => times::self_time(span, spans, children, &self.window),
            };
            self.credit_top(own, critical)?;
        }
        Ok(())
    }

    fn show(&mut self, index: u32, row: RowId, duration: Option<u64>) -> Result<()> {
        let calls = u64::from(duration.is_some());
        let caller = self.shown.last();
        self.sums[row].calls += calls;
        if let Some(caller) = caller.filter(|_| self.options.extras.pauses) {
            self.sums[caller.row].pauses += calls;
        }
        let mut node = caller.map_or(NodeId::ROOT, |caller| caller.node);
        if let Some(tree) = &mut self.tree {
            node = tree.child(node, row)?;
            tree[node].calls += calls;
        }
        let so_far = [self.sums[row].self_time, self.totals[row].time()];
        let parent = caller.map_or(NodeId::ROOT, |caller| caller.request_node);
        let request_node = self.requests.enter(parent, row, calls, so_far)?;
        if let Some(outliers) = &mut self.outliers {
            if duration.is_some() && outliers.offer(row) {
                self.outlier_span = Some(index);
            }
            outliers.add(row, 0, calls);
        }
        self.totals[row].start(self.clock);
        limits::reserve(&mut self.shown, 1)?;
        self.shown.push(Shown { index, row, node, request_node, self_time: 0, duration });
        Ok(())
    }

    fn credit_top(&mut self, own: u64, critical: u64) -> Result<()> {
        let Some(top) = self.shown.last_mut() else {
            return Ok(());
        };
        self.clock = limits::add(self.clock, own)?;
        top.self_time += own;
        if let Some(outliers) = &mut self.outliers {
            outliers.add(top.row, own, 0);
        }
        self.sums[top.row].self_time += own;
        self.critical[top.row] = limits::add(self.critical[top.row], critical)?;
        if let Some(tree) = &mut self.tree {
            tree[top.node].self_time += own;
            tree.add_critical(top.node, critical)?;
        }
        if let Some(tree) = self.requests.tree() {
            tree[top.request_node].self_time += own;
            tree.add_critical(top.request_node, critical)?;
        }
        Ok(())
    }

    fn leave(&mut self, spans: &[Span]) -> Result<()> {
        let Some(Shown { index, row, self_time, duration, .. }) = self.shown.pop() else {
            return Ok(());
        };
        self.totals[row].end(self.clock);
        if let Some((spreads, duration)) = self.spreads.as_mut().zip(duration) {
            spreads[row].add(self_time, duration);
        }
        if let Some((outliers, duration)) = self.outliers.as_mut().zip(duration)
            && self.outlier_span.take_if(|open| *open == index).is_some()
        {
            outliers.close(duration)?;
        }
        if let Some((slowest, duration)) = self.slowest.as_mut().zip(duration) {
            slowest.offer(&spans[index as usize], row, duration, self_time)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Profile> {
        for (sums, total) in self.sums.iter_mut().zip(self.totals) {
            sums.total = total.time();
        }
        let mut names = self.rows.names.clone();
        let outliers = self.outliers.map(|it| it.finish(&mut names)).transpose()?;
        let figures = without_rows(self.options).with_rows(names, self.sums)?;
        let details = Details::default()
            .with_tree(self.tree)
            .with_requests(Some(self.requests.finish(&self.rows.names)?))
            .with_spreads(self.spreads)
            .with_outliers(outliers.into())
            .with_calls(self.slowest.map(|slowest| slowest.calls).into());
        Ok(Profile::new(figures.with_critical(self.critical), details))
    }
}
