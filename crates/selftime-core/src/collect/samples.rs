//! Collects the samples of one file: each is a stack and a weight.
//!
//! A sample is added up as it comes, so memory grows with the functions or, if the call tree is
//! asked for, with the different stacks.

use std::ops::Range;

use super::needs::{self, Has};
use super::{FileLabel, SymbolTable, Tracks};
use crate::base::error::{Error, ErrorKind, Position, Result, quoted};
use crate::base::ids::{Id, SymbolId, TrackId};
use crate::base::limits;
use crate::base::message::{Setting, message};
use crate::base::note::{NoteKind, Notes};
use crate::base::options::Options;
use crate::base::problem::{ProblemKind, Problems};
use crate::base::time::Unit;
use crate::profile::{
    Details, Figures, FilteredRow, Labels, Measure, NodeId, Profile, Sampling, Stamp, Sums, Tally,
    Tree,
};

const EMPTY_STACKS: NoteKind = NoteKind {
    name: "empty-stacks",
    words: |note| format!("{} sample(s) have no stack and belong to nobody", note.count).into(),
};

const WEIGHTS_ARE_EVENTS: NoteKind = NoteKind {
    name: "weights-are-events",
    words: |note| message!["the figures count ", note.subject.clone(), ", not samples or time"],
};

const WEIGHTLESS: NoteKind =
    NoteKind { name: "weightless", words: |_| "every sample weighs 0".into() };

const STACKS_CURE: NoteKind = NoteKind { name: "stacks-cure", words: |note| note.subject.clone() };

/// Up to one stack in so many may seem broken: those of a process that is being loaded always do.
const TOLERATED_BROKEN: u64 = 10;

/// A stack as the filters leave it.
#[derive(Clone, Copy)]
pub(super) struct Path {
    node: NodeId,
    is_kept: bool,
    /// Whether it had a frame before the filters.
    has_frames: bool,
    is_top_hidden: bool,
}

pub struct Samples<'a> {
    pub unit: Unit,
    /// What the weights are of, unless that is running time or the samples themselves.
    pub kind: Option<String>,
    /// Whether the input tells how many samples lie behind its weights.
    pub has_counts: bool,
    measure: Measure,
    /// Whether the stacks are those of a trace, and a weight's number of samples is its calls.
    has_calls: bool,
    pub symbols: SymbolTable,
    pub tracks: Tracks,
    pub problems: Problems,
    pub notes: Notes,
    options: &'a Options,
    file: FileLabel<'a>,
    labels: Labels,
    /// By symbol: its row, and the track for which that was worked out.
    rows: Vec<(FilteredRow, TrackId)>,
    /// The rows on other tracks, where they differ.
    rows_by_track:
        hashbrown::HashMap<(TrackId, SymbolId), FilteredRow, foldhash::fast::RandomState>,
    pub(super) track: TrackId,
    /// Without a tree, stacks go straight to `figures`.
    tree: Option<Tree>,
    figures: Vec<Sums>,
    /// By row: the number of the latest stack that it was on, so that recursion counts once.
    latest_stack: Vec<u64>,
    stacks: u64,
    /// By row: the squared weights of the samples that have it on top.
    squares: Vec<u128>,
    /// Whether some stack has more than one frame.
    has_stacks: bool,
    /// Whether the file has a sample, though the filters may leave none.
    has_any: bool,
    /// Nanoseconds from the first sample.
    window: Range<i128>,
    weight: Tally,
    without_stack: u64,
    /// The first sample with a broken stack, the cure, and how many samples have one.
    broken: Option<(Position, &'static str, u64)>,
    /// Whether the input marks its broken stacks, so that even one is a problem.
    pub marks_broken_stacks: bool,
}

impl<'a> Samples<'a> {
    /// `input` is what an error calls the format, in the plural.
    pub fn new(options: &'a Options, file: FileLabel<'a>, input: &str, has: Has) -> Result<Self> {
        needs::check(options, input, has)?;
        let filters = &options.filters;
        let [since, until] = [(filters.since, Setting::Since), (filters.until, Setting::Until)]
            .map(|(time, setting)| time.map(|it| it.in_unit(Unit::Nanoseconds, setting)));
        let mut labels = Labels::new(filters);
        labels.origin = file.origin();
        Ok(Self {
            unit: Unit::Nanoseconds,
            kind: None,
            has_counts: true,
            measure: Measure::Samples,
            has_calls: false,
            symbols: SymbolTable::new(filters),
            tracks: Tracks::default(),
            problems: Problems::default(),
            notes: Notes::default(),
            options,
            file,
            labels,
            rows: Vec::new(),
            rows_by_track: hashbrown::HashMap::default(),
            track: TrackId(0),
            // Only a tree has the right totals where a renamed row joins a function of its new name.
            tree: (options.extras.tree || !filters.renames.is_empty()).then(Tree::default),
            figures: Vec::new(),
            latest_stack: Vec::new(),
            stacks: 0,
            squares: Vec::new(),
            has_stacks: false,
            has_any: false,
            window: since.transpose()?.map_or(i128::MIN, i128::from)
                ..until.transpose()?.map_or(i128::MAX, i128::from),
            weight: Tally::default(),
            without_stack: 0,
            broken: None,
            marks_broken_stacks: false,
        })
    }

    /// For one of our own exports, before its first stack. With `has_calls`, the number of samples
    /// in a weight stands for the calls of its stack.
    pub fn adopt(&mut self, Stamp { unit, measure, kind }: Stamp, has_calls: bool) {
        (self.unit, self.measure, self.kind, self.has_calls) = (unit, measure, kind, has_calls);
        self.has_counts &= measure == Measure::Samples;
        if has_calls {
            self.tree.get_or_insert_default();
        }
    }

    /// Whether it matters which thread a sample is of.
    pub fn minds_tracks(&self) -> bool {
        self.options.filters.selects_tracks() || self.labels.depend_on_track()
    }

    /// Says whose the next samples are. False if the filters leave them out.
    pub fn turn_to(&mut self, track: TrackId) -> bool {
        self.has_any = true;
        if self.labels.depend_on_track() {
            (self.track, self.labels.origin) = (track, self.tracks.origin(track, self.file));
        }
        self.tracks.is_selected(track, &self.options.filters, &mut self.labels.matches)
    }

    /// Whether the filters keep a sample at `time`, in a file whose first sample is at `first`.
    pub fn is_in_window(&mut self, time: i64, first: i64) -> bool {
        self.has_any = true;
        self.window.contains(&(i128::from(time) - i128::from(first)))
    }

    /// Says that the stack of a sample that counts does not reach its outermost call. `cure` tells
    /// how to record whole ones.
    pub fn report_broken_stack(&mut self, position: Position, cure: &'static str) {
        self.broken.get_or_insert((position, cure, 0)).2 += 1;
    }

    /// Takes a stack, outermost function first.
    #[inline]
    pub fn add(
        &mut self,
        stack: impl ExactSizeIterator<Item = SymbolId>,
        weight: Tally,
    ) -> Result<()> {
        let mut path = self.root();
        if self.tree.is_some() {
            for symbol in stack {
                path = self.enter(path, symbol)?;
            }
            return self.credit(path, weight);
        }
        self.stacks += 1;
        // No figure exceeds the sum of all weights, so its check for overflow covers them.
        self.count(stack.len() > 0, weight)?;
        self.has_stacks |= stack.len() > 1;
        let (mut top, mut shown) = (None, Vec::new());
        for symbol in stack {
            let filtered = self.row_of(symbol)?;
            path.is_kept |= filtered.is_focused();
            if filtered.is_hidden() {
                continue;
            }
            let row = *top.insert(filtered.row());
            if std::mem::replace(&mut self.latest_stack[row], self.stacks) != self.stacks {
                match path.is_kept {
                    true => self.figures[row].total += weight.sum,
                    false => shown.push(row),
                }
            }
        }
        if let Some(top) = top.filter(|_| path.is_kept) {
            // The callers of the function in focus.
            shown.into_iter().for_each(|row| self.figures[row].total += weight.sum);
            self.figures[top].self_time += weight.sum;
            self.squares[top] += weight.squares;
        }
        Ok(())
    }

    /// The empty stack.
    pub(super) fn root(&self) -> Path {
        Path {
            node: NodeId::ROOT,
            is_kept: self.options.filters.focus.is_empty(),
            has_frames: false,
            is_top_hidden: false,
        }
    }

    /// Extends `path` by `symbol`. This starts a tree, which would lack what [`add`](Self::add) has
    /// summed without one, so a file must not use that first.
    pub(super) fn enter(&mut self, path: Path, symbol: SymbolId) -> Result<Path> {
        let filtered = self.row_of(symbol)?;
        self.has_stacks |= path.has_frames;
        let node = match filtered.is_hidden() {
            true => path.node,
            false => self.tree.get_or_insert_default().child(path.node, filtered.row())?,
        };
        let is_kept = path.is_kept || filtered.is_focused();
        Ok(Path { node, is_kept, has_frames: true, is_top_hidden: filtered.is_hidden() })
    }

    pub(super) fn credit(&mut self, path: Path, weight: Tally) -> Result<()> {
        self.count(path.has_frames, weight)?;
        match &mut self.tree {
            Some(tree) if path.is_kept && path.node != NodeId::ROOT => {
                self.squares[tree[path.node].row] += weight.squares;
                let calls = if self.has_calls && !path.is_top_hidden { weight.samples } else { 0 };
                tree.add_to(path.node, calls, weight.sum)
            }
            _ => Ok(()),
        }
    }

    fn count(&mut self, has_frames: bool, weight: Tally) -> Result<()> {
        self.has_any = true;
        if has_frames {
            return self.weight.add(weight);
        }
        self.without_stack = self.without_stack.saturating_add(weight.samples);
        Ok(())
    }

    #[inline(always)]
    fn row_of(&mut self, symbol: SymbolId) -> Result<FilteredRow> {
        match self.rows.get(symbol.index()) {
            Some(&(row, track)) if row != FilteredRow::UNKNOWN && track == self.track => Ok(row),
            _ => self.find_row(symbol),
        }
    }

    #[cold]
    fn find_row(&mut self, symbol: SymbolId) -> Result<FilteredRow> {
        let row = match self.rows_by_track.get(&(self.track, symbol)) {
            Some(&row) => row,
            None => self.labels.filtered_row(self.symbols.names.lock().bytes(symbol))?,
        };
        if self.labels.depend_on_track() {
            self.rows_by_track.try_reserve(1).map_err(|_| limits::out_of_memory())?;
            self.rows_by_track.insert((self.track, symbol), row);
        }
        limits::lengthen(&mut self.rows, symbol.index() + 1, (FilteredRow::UNKNOWN, self.track))?;
        self.rows[symbol] = (row, self.track);
        let rows = row.row().index() + 1;
        limits::lengthen(&mut self.figures, rows, Sums::default())?;
        limits::lengthen(&mut self.squares, rows, 0)?;
        limits::lengthen(&mut self.latest_stack, rows, 0)?;
        Ok(row)
    }

    pub fn finish(mut self) -> Result<Profile> {
        if !self.has_any {
            return Err(self.no_samples());
        }
        if let Some((first, cure, count)) = self.broken
            && (self.marks_broken_stacks || count > self.weight.samples / TOLERATED_BROKEN)
        {
            self.problems.report_share(
                ProblemKind::BrokenStacks,
                first,
                count,
                self.weight.samples,
            );
            self.notes.add_about(STACKS_CURE, cure, 1);
        }
        self.notes.add(WEIGHTLESS, (!self.rows.is_empty() && self.weight.sum == 0).into());
        self.notes.add(EMPTY_STACKS, self.without_stack);
        if let Some(kind) = self.kind.as_ref().filter(|_| self.unit == Unit::Samples) {
            self.notes.add_about(WEIGHTS_ARE_EVENTS, quoted(kind), 1);
        }
        let is_traced = self.measure != Measure::Samples;
        let sampling = Sampling {
            kind: self.kind,
            weight: self.has_counts.then_some(self.weight),
            lacks_stacks: !self.has_stacks && !is_traced,
            is_disguised: is_traced && !self.has_calls,
        };
        let figures = Figures::new(self.unit, self.measure, self.options.filters.grouping())
            .with_sampling(sampling)
            .with_rows(self.labels.take_names(), self.figures)?;
        let mut profile = match self.tree {
            Some(tree) => Profile::of_tree(figures, tree)?,
            None => Profile::new(figures, Details::default()),
        };
        profile.details = profile.details.with_squares(self.has_counts.then_some(self.squares));
        if !self.options.extras.tree {
            profile.details.take_tree();
        }
        profile.diagnostics.add_matches(&self.labels.matches);
        profile.diagnostics.add_matches(&self.symbols.matches.lock());
        profile.diagnostics.add_problems(self.problems);
        profile.diagnostics.add_notes(self.notes);
        Ok(profile)
    }

    fn no_samples(&self) -> Error {
        let Some(problem) = self.problems.first() else {
            return Error::new(ErrorKind::NoCalls, "the profile has no samples")
                .with_fix("record for longer, or at a higher rate");
        };
        let is_cut_off = self.problems.has(ProblemKind::Truncated);
        let cause = if is_cut_off { "is cut off before" } else { "cannot be read up to" };
        Error::malformed(format!("the profile {cause} its first whole sample"))
            .at(problem.position)
            .cut_off(is_cut_off)
            .with_fix("record or copy it again")
    }
}
