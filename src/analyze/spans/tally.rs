//! Adds the spans of trace after trace to their rows.
//!
//! It takes each tree depth first, on a clock that only self time moves. So parallel spans are laid
//! end to end, and totals count recursion once just as they do on a stack.

use std::ops::Range;

use super::family::Family;
use super::rows::{Rows, with_usual_rows};
use super::slowest::Slowest;
use super::times::{self, CriticalPath};
use selftime_core::base::error::Result;
use selftime_core::base::ids::RowId;
use selftime_core::base::limits;
use selftime_core::base::names::Names;
use selftime_core::base::options::{Options, Weight};
use selftime_core::base::time::Unit;
use selftime_core::order::Span;
use selftime_core::profile::{
    Figures, Measure, NodeId, Profile, SlowestCalls, Spread, Total, Tree,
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
    /// With that of its hidden descendants.
    self_time: u64,
    /// `None` unless it counts as a call.
    duration: Option<u64>,
}

pub(super) struct Tally<'a> {
    options: &'a Options,
    rows: &'a Rows,
    window: Range<u64>,
    /// Its covered time is the clock.
    profile: Profile,
    totals: Vec<Total>,
    path: CriticalPath,
    slowest: Option<Slowest<'a>>,
    open: Vec<Open>,
    shown: Vec<Shown>,
}

pub(super) fn empty_profile(options: &Options, names: Names<RowId>) -> Result<Profile> {
    let grouping = with_usual_rows(&options.filters).grouping();
    let (mut profile, rows) = (Profile::empty(Unit::Nanoseconds, grouping), names.len());
    profile.measure = match options.weight {
        Weight::Critical => Measure::CriticalPath,
        _ => Measure::Spans,
    };
    profile.names = names;
    limits::lengthen(&mut profile.figures, rows, Figures::default())?;
    limits::lengthen(&mut profile.critical, rows, 0)?;
    if options.extras.spread {
        limits::lengthen(profile.spreads.insert(Vec::new()), rows, Spread::default())?;
    }
    profile.tree = options.extras.tree.then(|| Tree::new(options.extras.tree_is_optional));
    profile.calls = options.slowest_calls.as_ref().map(SlowestCalls::new).into();
    Ok(profile)
}

impl<'a> Tally<'a> {
    pub fn new(
        options: &'a Options,
        rows: &'a Rows,
        window: Range<u64>,
        slowest: Option<Slowest<'a>>,
    ) -> Result<Self> {
        let (path, open, shown, mut totals) = Default::default();
        limits::lengthen(&mut totals, rows.names.len(), Total::default())?;
        let profile = empty_profile(options, rows.names.clone())?;
        Ok(Self { options, rows, window, profile, totals, path, slowest, open, shown })
    }

    pub fn add_trace(&mut self, spans: &[Span], family: &Family<'_>) -> Result<()> {
        self.path.begin_trace(spans, family.at(family.roots()))?;
        let is_in_focus = self.options.filters.focus.is_empty();
        self.open.push(Open { children: family.roots(), is_in_focus, is_shown: false });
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
        let (profile, calls) = (&mut self.profile, u64::from(duration.is_some()));
        let caller = self.shown.last();
        profile.figures[row].calls += calls;
        if let Some(caller) = caller.filter(|_| self.options.extras.pauses) {
            profile.figures[caller.row].pauses += calls;
        }
        let mut node = caller.map_or(NodeId::ROOT, |caller| caller.node);
        if let Some(tree) = &mut profile.tree {
            node = tree.child(node, row)?;
            tree[node].calls += calls;
        }
        self.totals[row].start(profile.covered);
        limits::reserve(&mut self.shown, 1)?;
        self.shown.push(Shown { index, row, node, self_time: 0, duration });
        Ok(())
    }

    fn credit_top(&mut self, own: u64, critical: u64) -> Result<()> {
        let (Some(top), profile) = (self.shown.last_mut(), &mut self.profile) else {
            return Ok(());
        };
        profile.covered = limits::add(profile.covered, own)?;
        top.self_time += own;
        profile.figures[top.row].self_time += own;
        profile.critical[top.row] = limits::add(profile.critical[top.row], critical)?;
        if let Some(tree) = &mut profile.tree {
            tree[top.node].self_time += own;
            tree.add_critical(top.node, critical)?;
        }
        Ok(())
    }

    fn leave(&mut self, spans: &[Span]) -> Result<()> {
        let Some(Shown { index, row, self_time, duration, .. }) = self.shown.pop() else {
            return Ok(());
        };
        self.totals[row].end(self.profile.covered);
        if let Some((spreads, duration)) = self.profile.spreads.as_mut().zip(duration) {
            spreads[row].add(self_time, duration);
        }
        if let Some((slowest, duration)) = self.slowest.as_mut().zip(duration) {
            slowest.offer(&spans[index as usize], row, duration, self_time)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Profile {
        for (figures, total) in self.profile.figures.iter_mut().zip(self.totals) {
            figures.total = total.time();
        }
        self.profile.calls = self.slowest.map(|slowest| slowest.calls).into();
        self.profile
    }
}
