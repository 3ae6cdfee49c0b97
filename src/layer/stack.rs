//! One thread's entered spans, and the call tree that they have made so far.

use std::time::Instant;

use selftime_core::base::error::{Error, ErrorKind, Result};
use selftime_core::base::filters::Filters;
use selftime_core::base::ids::RowId;
use selftime_core::base::limits::{self, DEPTH};
use selftime_core::base::names::{Names, UNNAMED};
use selftime_core::base::time::Unit;
use selftime_core::profile::{Figures, Measure, NodeId, Profile, Tree};

#[derive(Clone, Copy)]
struct Entered {
    span: u64,
    node: NodeId,
}

#[derive(Clone, Default)]
pub(super) struct SpanStack {
    entered: Vec<Entered>,
    /// The time before this has been credited.
    previous: Option<Instant>,
    names: Names<RowId>,
    tree: Tree,
    /// The first limit that was passed. A layer has nobody to tell until a snapshot is taken.
    failure: Option<String>,
}

impl SpanStack {
    pub fn enter(&mut self, span: u64, name: &str, now: Instant) {
        self.credit_top(now);
        let name = if name.is_empty() { UNNAMED } else { name };
        let pushed = self.names.intern(name.as_bytes()).and_then(|row| self.push(span, row, 1));
        self.keep_failure(pushed);
    }

    /// Ends the latest entry of `span`; false if there is none.
    pub fn exit(&mut self, span: u64, now: Instant) -> bool {
        let Some(depth) = self.entered.iter().rposition(|entered| entered.span == span) else {
            return false;
        };
        self.credit_top(now);
        // What was entered later goes on, on a path without this span. Mostly that is nothing.
        let later = self.entered.split_off(depth + 1);
        self.entered.pop();
        for Entered { span, node } in later {
            let pushed = self.push(span, self.tree[node].row, 0);
            self.keep_failure(pushed);
        }
        true
    }

    /// Says how many spans were still entered.
    pub fn exit_all(&mut self, now: Instant) -> usize {
        self.credit_top(now);
        self.entered.drain(..).count()
    }

    pub fn into_profile(mut self, now: Instant) -> Result<Profile> {
        if let Some(failure) = self.failure {
            return Err(Error::new(ErrorKind::Limit, failure)
                .with_fix("give the layer a filter that lets fewer spans through"));
        }
        self.credit_top(now);
        profile_of(self.names, self.tree)
    }

    fn credit_top(&mut self, now: Instant) {
        if let (Some(top), Some(previous)) = (self.entered.last(), self.previous.replace(now)) {
            // 64 bits hold 584 years of nanoseconds.
            self.tree[top.node].self_time += (now - previous).as_nanos() as u64;
        }
    }

    fn push(&mut self, span: u64, row: RowId, calls: u64) -> Result<()> {
        DEPTH.check(self.entered.len() + 1)?;
        let parent = self.entered.last().map_or(NodeId::ROOT, |top| top.node);
        let node = self.tree.child(parent, row)?;
        self.tree[node].calls += calls;
        limits::reserve(&mut self.entered, 1)?;
        self.entered.push(Entered { span, node });
        Ok(())
    }

    fn keep_failure(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.failure.get_or_insert_with(|| error.headline().to_string());
        }
    }
}

pub(super) fn profile_of(names: Names<RowId>, tree: Tree) -> Result<Profile> {
    let figures = Figures::new(Unit::Nanoseconds, Measure::WallTime, Filters::default().grouping());
    let mut profile = Profile::of_tree(figures.with_rows(names, Vec::new())?, tree)?;
    profile.details = profile.details.with_pauses(true);
    Ok(profile)
}
