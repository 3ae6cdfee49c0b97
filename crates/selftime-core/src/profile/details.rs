//! The parts of a profile that are gathered only on request.

use std::sync::Arc;

use super::{
    Call, CallsByDuration, Gathered, Profile, Requests, SlowestCalls, Spread, Steps, Sums, Track,
    Tree,
};
use crate::base::error::Result;
use crate::base::ids::{Id, RowId};
use crate::base::limits;

use crate::base::options::Options;

/// A sum of profiles has a detail only if every part has it.
#[derive(Clone, Default)]
pub struct Details {
    tree: Option<Tree>,
    /// By row.
    spreads: Option<Vec<Spread>>,
    /// By row, the sum of the squared weights of the samples in its self time. It may end early.
    squares: Option<Vec<u128>>,
    /// By row, the part of its sums that a GPU ran. It may end early.
    on_device: Vec<Sums>,
    steps: Option<Steps>,
    /// In no particular order.
    tracks: Gathered<Vec<Track>>,
    calls: Gathered<SlowestCalls>,
    outliers: Gathered<CallsByDuration>,
    /// Every profile of spans has them.
    requests: Option<Requests>,
    has_pauses: bool,
    /// The `n` that an event log states, or else its highest id + 1.
    list_length: u64,
    /// Where the one input is a paste with several examples: each of them alone.
    examples: Vec<Profile>,
}

impl Details {
    pub fn with_tree(self, tree: Option<Tree>) -> Self {
        Self { tree, ..self }
    }

    /// `spreads` is by row.
    pub fn with_spreads(self, spreads: Option<Vec<Spread>>) -> Self {
        Self { spreads, ..self }
    }

    pub fn with_squares(self, squares: Option<Vec<u128>>) -> Self {
        Self { squares, ..self }
    }

    pub fn with_device(self, on_device: Vec<Sums>) -> Self {
        Self { on_device, ..self }
    }

    pub fn with_steps(self, steps: Option<Steps>) -> Self {
        Self { steps, ..self }
    }

    pub fn with_tracks(self, tracks: Gathered<Vec<Track>>) -> Self {
        Self { tracks, ..self }
    }

    pub fn with_calls(self, calls: Gathered<SlowestCalls>) -> Self {
        Self { calls, ..self }
    }

    pub fn with_outliers(self, outliers: Gathered<CallsByDuration>) -> Self {
        Self { outliers, ..self }
    }

    pub fn with_requests(self, requests: Option<Requests>) -> Self {
        Self { requests, ..self }
    }

    pub fn with_pauses(self, has_pauses: bool) -> Self {
        Self { has_pauses, ..self }
    }

    pub fn with_list_length(self, list_length: u64) -> Self {
        Self { list_length, ..self }
    }

    pub fn with_examples(self, examples: Vec<Profile>) -> Self {
        Self { examples, ..self }
    }

    /// Records what was asked for, so that an error can tell a detail that nobody has asked for
    /// from one that the inputs lack.
    pub fn ask(&mut self, options: &Options) {
        self.has_pauses = options.extras.pauses;
        self.tracks.ask(options.extras.tracks);
        self.calls.ask(options.slowest_calls.is_some());
        self.outliers.ask(options.outliers.is_some());
    }

    /// The tree, even if it has outgrown its limit; `Profile::call_tree` checks that.
    pub fn tree(&self) -> Option<&Tree> {
        self.tree.as_ref()
    }

    pub fn take_tree(&mut self) -> Option<Tree> {
        self.tree.take()
    }

    pub(super) fn set_tree(&mut self, tree: Tree) {
        self.tree = Some(tree);
    }

    /// Frees the paths of a tree that has outgrown its limit.
    pub fn shed_tree(&mut self) {
        self.tree.iter_mut().for_each(Tree::shed);
    }

    pub fn spreads(&self) -> Option<&[Spread]> {
        self.spreads.as_deref()
    }

    pub fn drop_spreads(&mut self) {
        self.spreads = None;
    }

    pub(super) fn squares(&self) -> Option<&[u128]> {
        self.squares.as_deref()
    }

    pub(super) fn on_device(&self) -> &[Sums] {
        &self.on_device
    }

    /// Drops what cannot follow time that filters move between rows, or leave out.
    pub(super) fn drop_parts_of_rows(&mut self) {
        (self.squares, self.on_device) = Default::default();
    }

    pub(super) fn forget_calls(&mut self) {
        if let Some(tree) = &mut self.tree {
            tree.ids().for_each(|id| tree[id].calls = 0);
        }
        self.tracks.as_mut().into_iter().flatten().for_each(|track| track.calls = 0);
    }

    pub(super) fn steps(&self) -> Option<&Steps> {
        self.steps.as_ref()
    }

    pub fn steps_mut(&mut self) -> Option<&mut Steps> {
        self.steps.as_mut()
    }

    pub(super) fn tracks(&self) -> &Gathered<Vec<Track>> {
        &self.tracks
    }

    pub(super) fn calls(&self) -> &Gathered<SlowestCalls> {
        &self.calls
    }

    /// The slowest calls, if there are any, to complete them.
    pub fn calls_mut(&mut self) -> &mut [Call] {
        self.calls.as_mut().map_or(&mut [], SlowestCalls::kept_mut)
    }

    /// Says which input the slowest calls come from.
    pub fn set_file_of_calls(&mut self, file: &str) {
        let file = Arc::from(file);
        self.calls_mut().iter_mut().for_each(|call| call.file = Arc::clone(&file));
    }

    pub(super) fn outliers(&self) -> &Gathered<CallsByDuration> {
        &self.outliers
    }

    pub fn requests(&self) -> Option<&Requests> {
        self.requests.as_ref()
    }

    pub(super) fn requests_mut(&mut self) -> Option<&mut Requests> {
        self.requests.as_mut()
    }

    pub fn has_pauses(&self) -> bool {
        self.has_pauses
    }

    pub(super) fn list_length(&self) -> u64 {
        self.list_length
    }

    pub(super) fn examples(&self) -> &[Profile] {
        &self.examples
    }

    pub(super) fn examples_mut(&mut self) -> &mut [Profile] {
        &mut self.examples
    }

    /// Adds the details of `other`, whose rows `row_here` translates. The sum has `rows` rows.
    pub(super) fn merge(mut self, other: Self, row_here: &[RowId], rows: usize) -> Result<Self> {
        match (&mut self.spreads, &other.spreads) {
            (Some(ours), Some(theirs)) => add_spreads(ours, theirs, row_here, rows)?,
            _ => self.spreads = None,
        }
        match (&mut self.squares, &other.squares) {
            (Some(ours), Some(theirs)) => add_squares(ours, theirs, row_here)?,
            _ => self.squares = None,
        }
        add_sums(&mut self.on_device, &other.on_device, row_here)?;
        match (&mut self.requests, &other.requests) {
            (Some(ours), Some(theirs)) => ours.merge(theirs)?,
            _ => self.requests = None,
        }
        match (&mut self.tree, &other.tree) {
            (Some(ours), Some(theirs)) => drop(ours.absorb(theirs, row_here)?),
            _ => self.tree = None,
        }
        Ok(Self {
            tracks: self.tracks.merge(other.tracks, |ours, theirs| {
                limits::reserve(ours, theirs.len()).map(|()| ours.extend(theirs))
            })?,
            calls: self.calls.merge(other.calls, SlowestCalls::merge)?,
            outliers: self
                .outliers
                .merge(other.outliers, |ours, theirs| ours.merge(theirs, row_here))?,
            has_pauses: self.has_pauses && other.has_pauses,
            list_length: self.list_length.max(other.list_length),
            steps: None,
            examples: Vec::new(),
            ..self
        })
    }

    /// Moves what is by row to `new_rows[row]`, of which there are `rows`. The tree is left to the
    /// caller, since filters reshape it.
    pub(super) fn move_rows(&mut self, new_rows: &[RowId], rows: usize) -> Result<()> {
        if let Some(old) = self.squares.take() {
            add_squares(self.squares.insert(Vec::new()), &old, new_rows)?;
        }
        let old = std::mem::take(&mut self.on_device);
        add_sums(&mut self.on_device, &old, new_rows)?;
        if let Some(outliers) = self.outliers.as_mut() {
            outliers.move_rows(new_rows);
        }
        if let Some(old) = self.spreads.take() {
            add_spreads(self.spreads.insert(Vec::new()), &old, new_rows, rows)?;
        }
        for step in self.steps.iter_mut().flat_map(|steps| &mut steps.kept) {
            step.row = new_rows[step.row];
        }
        Ok(())
    }

    /// Tracks and calls know their rows by name.
    pub(super) fn rename_rows<'a>(&mut self, renamed: &dyn Fn(&str) -> Option<&'a str>) {
        for track in self.tracks.as_mut().into_iter().flatten() {
            track.top = renamed(&track.top).unwrap_or(&track.top).to_owned();
        }
        for call in self.calls_mut() {
            call.name = renamed(&call.name).unwrap_or(&call.name).into();
        }
    }
}

fn add_squares(sums: &mut Vec<u128>, more: &[u128], row_here: &[RowId]) -> Result<()> {
    for (&row, &squares) in row_here.iter().zip(more) {
        limits::lengthen(sums, row.index() + 1, 0)?;
        sums[row] = sums[row].saturating_add(squares);
    }
    Ok(())
}

fn add_sums(sums: &mut Vec<Sums>, more: &[Sums], row_here: &[RowId]) -> Result<()> {
    for (&row, &more) in row_here.iter().zip(more) {
        limits::lengthen(sums, row.index() + 1, Sums::default())?;
        sums[row] = sums[row].combine(more, u64::saturating_add);
    }
    Ok(())
}

fn add_spreads(
    sums: &mut Vec<Spread>,
    more: &[Spread],
    row_here: &[RowId],
    rows: usize,
) -> Result<()> {
    limits::lengthen(sums, rows, Spread::default())?;
    row_here.iter().zip(more).try_for_each(|(&row, spread)| sums[row].merge(spread))
}
