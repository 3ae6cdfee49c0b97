//! Moves the spans of a trace to where they must have been. No span changes its length.
//!
//! Each span is placed within its parent and takes its descendants along, so only the relation
//! between a parent and its children is ever judged.

use super::family::Family;
use super::milliseconds::{self, Layout};
use selftime_core::base::error::Result;
use selftime_core::base::limits;
use selftime_core::base::note::NoteKind;
use selftime_core::order::{Span, SpanKind};
use selftime_core::profile::Diagnostics;

const CLOCK_SKEW: NoteKind = NoteKind {
    name: "clock-skew",
    words: |note| {
        let count = note.count;
        format!(
            "{count} server span(s) have another clock than their client, and are moved into it"
        )
        .into()
    },
};

const STARTS_ESTIMATED: NoteKind = NoteKind {
    name: "starts-estimated",
    words: |note| {
        let cause = "have starts cut to the millisecond, and are placed in a row where they fit";
        format!("{} span(s) {cause}", note.count).into()
    },
};

#[derive(Default)]
pub(super) struct Clocks {
    /// The spans that have been placed while their children have not, with their recorded starts.
    parents: Vec<(u32, u64)>,
    layout: Layout,
    skewed: u64,
    estimated: u64,
}

impl Clocks {
    /// Says whether any span may have moved.
    pub fn correct(&mut self, spans: &mut [Span], family: &Family<'_>) -> Result<bool> {
        let may_move = |(index, span): (usize, &Span)| {
            milliseconds::may_be_cut(span)
                || (span.is_server()
                    && family.parent_of(index).is_some_and(|it| is_skewed(span, &spans[it])))
        };
        if !spans.iter().enumerate().any(may_move) {
            return Ok(false);
        }
        limits::reserve(&mut self.parents, spans.len())?;
        let roots = family.at(family.roots()).iter();
        self.parents.extend(roots.map(|&root| (root, spans[root as usize].start)));
        while let Some((parent, start)) = self.parents.pop() {
            let (parent, children) =
                (spans[parent as usize], family.at(family.children_of(parent)));
            if children.is_empty() {
                continue;
            }
            let recorded = parent.at(start);
            for &(index, delay) in self.layout.delays(&recorded, spans, children)? {
                let child = &mut spans[index as usize];
                let recorded_child = *child;
                self.parents.push((index, child.start));
                self.estimated += u64::from(delay != 0);
                let shift = i128::from(parent.start) - i128::from(start) + i128::from(delay);
                let moved = (i128::from(child.start) + shift).clamp(0, u64::MAX.into());
                *child = child.at(moved as u64);
                if is_skewed(child, &parent) {
                    // The way there and the way back are taken to be equally long.
                    let one_way = parent.duration().saturating_sub(child.duration()) / 2;
                    *child = child.at(parent.start + one_way);
                    self.skewed +=
                        u64::from(!milliseconds::starts_within_cut(&recorded_child, &recorded));
                }
            }
        }
        Ok(true)
    }

    pub fn add_notes(&self, diagnostics: &mut Diagnostics) {
        diagnostics.note(CLOCK_SKEW, self.skewed);
        diagnostics.note(STARTS_ESTIMATED, self.estimated);
    }
}

/// A server cannot begin before its client has asked, nor after that has its answer. One that only
/// ends late has timed out.
fn is_skewed(server: &Span, client: &Span) -> bool {
    let has_ended = client.end > client.start;
    server.is_server()
        && (client.kind == SpanKind::CLIENT || client.id == server.id)
        && (server.start < client.start || (has_ended && server.start > client.end))
}
