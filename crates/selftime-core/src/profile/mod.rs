//! The one model that every report reads.

mod call_sums;
mod call_tree;
mod calls;
mod critical;
mod edges;
mod filtered_row;
mod function;
mod gathered;
mod inverted;
mod keys;
mod labels;
pub mod list;
mod measure;
mod merge;
mod print;
mod provenance;
mod rebuild;
pub mod replay;
mod sampling;
pub mod saved;
mod sketch;
mod stable_names;
mod steps;
mod storing;
pub mod summary;
mod total;
mod tracks;
mod tree;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use regex::Regex;

pub use call_tree::{CallPath, CallTree, TreeOptions};
pub use calls::Call;
pub use calls::SlowestCalls;
pub use critical::no_critical_path;
pub use edges::Edge;
pub use filtered_row::FilteredRow;
pub use function::{Distribution, Function};
pub use gathered::Gathered;
pub use labels::{Labels, Origin};
pub use measure::Measure;
pub use print::print_table;
pub use provenance::Provenance;
pub use sampling::{Sampling, Tally};
pub use sketch::{Sketch, Spread};
pub use stable_names::Groups;
pub use steps::{RecordedStep, Steps};
pub use storing::Exporter;
pub use total::Total;
pub use tracks::Track;
pub use tree::{HashedNode, NodeId, TrackPaths, Tree, Visit};

use self::call_sums::EdgeSums;
use crate::base::choices::Choices;
use crate::base::error::{Error, Result};
use crate::base::filters::Matches;
use crate::base::ids::{Id, RowId};
use crate::base::message::{Setting, message};
use crate::base::names::Names;
use crate::base::note::{Note, Notes};
use crate::base::problem::{Problem, Problems};
use crate::base::time::Unit;

/// The figures of every function in one or more traces, and what was wrong with those.
///
/// The self times always add up to [`covered`](Self::covered), and none exceeds its total.
#[derive(Clone)]
pub struct Profile {
    #[doc(hidden)]
    pub unit: Unit,
    #[doc(hidden)]
    pub measure: Measure,
    #[doc(hidden)]
    pub covered: u64,
    /// What a row is, as `--by` says it.
    #[doc(hidden)]
    pub grouping: String,
    /// `names`, `figures` and `spreads` are indexed by row.
    #[doc(hidden)]
    pub names: Names<RowId>,
    /// By row, where there are several keys: see [`keys`].
    #[doc(hidden)]
    pub keys: Option<Names<RowId>>,
    #[doc(hidden)]
    pub figures: Vec<Figures>,
    #[doc(hidden)]
    pub spreads: Option<Vec<Spread>>,
    /// By row, the time on the critical path. It may end early, and is empty without spans.
    #[doc(hidden)]
    pub critical: Vec<u64>,
    #[doc(hidden)]
    pub tree: Option<Tree>,
    /// Empty unless it is of call sums.
    #[doc(hidden)]
    pub edge_sums: EdgeSums,
    #[doc(hidden)]
    pub sampling: Sampling,
    #[doc(hidden)]
    pub steps: Option<Steps>,
    /// In no particular order.
    #[doc(hidden)]
    pub tracks: Gathered<Vec<Track>>,
    #[doc(hidden)]
    pub calls: Gathered<SlowestCalls>,
    #[doc(hidden)]
    pub problems: Problems,
    /// A trace stops in mid-run or could not be read whole, so no gate may pass on it.
    #[doc(hidden)]
    pub is_incomplete: bool,
    /// The options that were in force when the traces were read.
    #[doc(hidden)]
    pub counts_async: bool,
    #[doc(hidden)]
    pub has_exclusive_ends: bool,
    /// The `n` that an event log states, or else its highest id + 1.
    #[doc(hidden)]
    pub list_length: u64,
    /// Where the one input is a paste with several examples: each of them alone.
    #[doc(hidden)]
    pub examples: Vec<Profile>,
    /// `None` where a part was saved in version 1, which did not record it.
    #[doc(hidden)]
    pub provenance: Option<Provenance>,
    #[doc(hidden)]
    pub notes: Notes,
    #[doc(hidden)]
    pub matches: Matches,
    #[doc(hidden)]
    pub choices: Choices,
    /// The patterns that choose the rows to list. Empty: all.
    #[doc(hidden)]
    pub only: Vec<Regex>,
    #[doc(hidden)]
    pub has_pauses: bool,
    /// The inputs as they were given, for messages.
    #[doc(hidden)]
    pub inputs: Vec<String>,
    #[doc(hidden)]
    pub files: Vec<PathBuf>,
    /// Worked out by the first comparison: with the name of the file, and without.
    groups: [OnceLock<Groups>; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Figures {
    pub self_time: u64,
    pub total: u64,
    pub calls: u64,
    /// How many calls it made. Meaningful only with `Profile::has_pauses`.
    pub pauses: u64,
}

impl Profile {
    #[doc(hidden)]
    pub fn empty(unit: Unit, grouping: String) -> Self {
        Self {
            unit,
            measure: Measure::WallTime,
            covered: 0,
            grouping,
            names: Names::default(),
            keys: None,
            figures: Vec::new(),
            spreads: None,
            critical: Vec::new(),
            tree: None,
            edge_sums: EdgeSums::default(),
            sampling: Sampling::default(),
            steps: None,
            tracks: Gathered::Unasked,
            calls: Gathered::Unasked,
            problems: Problems::default(),
            is_incomplete: false,
            counts_async: false,
            has_exclusive_ends: false,
            list_length: 0,
            examples: Vec::new(),
            provenance: Some(Provenance::of_one_trace()),
            notes: Notes::default(),
            matches: Matches::default(),
            choices: Choices::default(),
            only: Vec::new(),
            has_pauses: false,
            inputs: Vec::new(),
            files: Vec::new(),
            groups: Default::default(),
        }
    }

    /// What the times count.
    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// What the figures measure.
    pub fn measure(&self) -> Measure {
        self.measure
    }

    /// The time in which some function ran, summed over tracks.
    pub fn covered(&self) -> u64 {
        self.covered
    }

    /// The functions by falling self time, equal ones by name. Each call of this sorts them.
    /// With `Analyzer::only`, only those that it chooses.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = Function<'_>> {
        self.functions_by(|function| function.self_time())
    }

    /// The functions by falling `figure`, equal ones by name. It takes far less memory than
    /// collecting and sorting them.
    pub fn functions_by<F: FnMut(Function<'_>) -> u64>(
        &self,
        mut figure: F,
    ) -> impl ExactSizeIterator<Item = Function<'_>> {
        let mut figures = vec![0; self.figures.len()];
        let mut rows: Vec<_> = self.rows().filter(|&row| self.has_chosen(row)).collect();
        rows.iter().for_each(|&row| figures[row] = figure(self.function_at(row)));
        self.sort_rows(&mut rows, |row| figures[row]);
        rows.into_iter().map(|row| self.function_at(row))
    }

    /// Whether `Analyzer::only` chooses the row of this name. Without
    /// that, all are chosen.
    pub fn is_chosen(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|pattern| pattern.is_match(name))
    }

    fn has_chosen(&self, row: RowId) -> bool {
        self.only.is_empty() || self.is_chosen(self.names.text(row))
    }

    /// Whether it has no function, as where the filters leave no call.
    pub fn is_empty(&self) -> bool {
        self.rows().next().is_none()
    }

    /// What a row is: the keys (`Key`) that it was grouped by, with commas between them.
    /// Mostly `name`.
    pub fn grouping(&self) -> &str {
        &self.grouping
    }

    /// The function of this name, if it was called.
    pub fn function(&self, name: &str) -> Option<Function<'_>> {
        let row = self.names.find(name.as_bytes()).filter(|&row| self.is_present(row))?;
        Some(self.function_at(row))
    }

    /// The damage that was repaired, at most one entry for each kind. A sound trace has none.
    pub fn problems(&self) -> &[Problem] {
        self.problems.as_slice()
    }

    /// What was left out or assumed, though nothing is wrong with the traces.
    pub fn notes(&self) -> impl ExactSizeIterator<Item = &Note> {
        self.notes.iter()
    }

    /// The filters that matched nothing, each with its value. Mostly they are misspelt.
    pub fn unmatched_filters(&self) -> impl Iterator<Item = (Setting, &str)> {
        self.matches.unmatched()
    }

    /// What there was for an [unmatched filter](Self::unmatched_filters) to match, by name: the
    /// functions for a pattern, and else up to 1,000 threads, processes, categories or `arg:KEY`s.
    pub fn choices(&self, setting: Setting) -> impl ExactSizeIterator<Item = &str> {
        let mut choices: Vec<_> = match setting {
            Setting::Focus | Setting::Hide | Setting::Rename | Setting::Only => {
                self.names.ids().map(|row| self.names.text(row)).collect()
            }
            _ => self.choices.of(setting).collect(),
        };
        choices.sort_unstable();
        choices.into_iter()
    }

    /// The files that were taken for traces or saved profiles, sound or not. A directory's other
    /// files are not among them, and nor are streams.
    pub fn files(&self) -> impl ExactSizeIterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    /// What a message calls it. Empty where its input has no name.
    #[doc(hidden)]
    pub fn name(&self) -> String {
        self.inputs.join(", ")
    }

    /// The options that change what a trace means, and whether each was given.
    #[doc(hidden)]
    pub fn reading(&self) -> [(Setting, bool); 2] {
        [
            (Setting::CountAsync, self.counts_async),
            (Setting::ExclusiveEnds, self.has_exclusive_ends),
        ]
    }

    /// A name can be known from a stray end, or lie outside the filters.
    #[doc(hidden)]
    pub fn is_present(&self, row: RowId) -> bool {
        let figures = self.figures[row];
        figures.calls > 0 || figures.total > 0 || self.critical_time(row) > Some(0)
    }

    /// The rows that have something to show, in no particular order.
    #[doc(hidden)]
    pub fn rows(&self) -> impl Iterator<Item = RowId> {
        RowId::all(self.figures.len()).filter(|&row| self.is_present(row))
    }

    /// The call tree of a profile for which it was asked.
    #[doc(hidden)]
    pub fn call_tree(&self) -> Result<&Tree> {
        if self.measure == Measure::CallSums {
            return Err(call_sums::no_tree().in_file(&self.name()));
        }
        self.tree.as_ref().ok_or_else(|| not_gathered("call tree", Setting::CallTree))?.whole()
    }

    pub(crate) fn ranking(&self) -> Vec<RowId> {
        let mut rows: Vec<_> = self.rows().collect();
        self.sort_rows(&mut rows, |row| self.figures[row].self_time);
        rows
    }

    /// By falling `figure`, then by name.
    pub(crate) fn sort_rows(&self, rows: &mut [RowId], figure: impl Fn(RowId) -> u64) {
        rows.sort_unstable_by(|&a, &b| {
            figure(b).cmp(&figure(a)).then_with(|| self.names.bytes(a).cmp(self.names.bytes(b)))
        });
    }

    pub(crate) fn function_at(&self, row: RowId) -> Function<'_> {
        Function {
            name: self.names.text(row),
            figures: self.figures[row],
            critical: self.critical_time(row),
            has_calls: self.measure.has_calls(),
            has_pauses: self.has_pauses,
            spread: self.spreads.as_ref().map(|spreads| &spreads[row]),
        }
    }
}

fn not_gathered(what: &str, setting: Setting) -> Error {
    Error::usage(format!("the profile has no {what}"))
        .with_fix(message!["ask for it with ", setting])
}
