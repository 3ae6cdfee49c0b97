//! The one model that every report reads.

mod call_sums;
mod call_tree;
mod calls;
mod critical;
mod details;
mod device;
mod diagnostics;
mod edges;
mod figures;
mod filtered_row;
mod function;
mod gathered;
mod inverted;
mod joint_totals;
mod keys;
mod labels;
pub mod list;
mod mean_change;
mod measure;
mod merge;
mod outliers;
mod placeless;
mod places;
mod print;
mod provenance;
mod rebuild;
mod recursion;
pub mod replay;
mod requests;
mod roots;
mod sampling;
pub mod saved;
mod sketch;
mod stable_names;
mod stamp;
mod steps;
mod storing;
pub mod summary;
mod total;
mod tracks;
mod tree;

use std::path::Path;
use std::sync::OnceLock;

pub use call_tree::{CallPath, CallTree, TreeOptions, heaviest};
pub use calls::Call;
pub use calls::SlowestCalls;
pub use critical::no_critical_path;
pub use details::Details;
pub use device::HostAndDevice;
pub use diagnostics::Diagnostics;
pub use edges::Edge;
pub use figures::{Figures, Sums};
pub use filtered_row::FilteredRow;
pub use function::{Distribution, Function};
pub use gathered::Gathered;
pub use inverted::Inversion;
pub use keys::RowNames;
pub use labels::{Labels, Origin};
pub use mean_change::MeanChange;
pub use measure::Measure;
pub use outliers::{CallsByDuration, HISTOGRAM_BYTES, OutlierFinder, Outliers};
pub use print::print_table;
pub use provenance::Provenance;
pub use requests::{MOST_REQUEST_PATHS, PATHS_FOR_A_KIND, RequestKind, Requests};
pub use sampling::{Sampling, Tally};
pub use sketch::{Sketch, Spread};
pub use stable_names::Groups;
pub use stamp::Stamp;
pub use steps::{RecordedStep, Steps};
pub use storing::Exporter;
pub use total::Total;
pub use tracks::Track;
pub use tree::{HashedNode, Node, NodeId, TrackPaths, Tree, Visit};

use crate::base::error::{Error, Result};
use crate::base::sorting::IndirectSort;

use crate::base::ids::RowId;
use crate::base::message::{Setting, message};

use crate::base::note::Note;
use crate::base::problem::Problem;
use crate::base::time::Unit;

/// The figures of every function in one or more traces, and what was wrong with those.
///
/// The self times always add up to [`covered`](Self::covered), and none exceeds its total.
#[derive(Clone)]
pub struct Profile {
    #[doc(hidden)]
    pub figures: Figures,
    #[doc(hidden)]
    pub details: Details,
    #[doc(hidden)]
    pub diagnostics: Diagnostics,
    #[doc(hidden)]
    pub provenance: Provenance,
    /// Worked out by the first comparison: with the name of the file, and without.
    groups: [OnceLock<Groups>; 2],
}

impl Profile {
    /// The profile of one sound trace.
    #[doc(hidden)]
    pub fn new(figures: Figures, details: Details) -> Self {
        let (diagnostics, provenance, groups) = Default::default();
        Self { figures, details, diagnostics, provenance, groups }
    }

    /// What the times count.
    pub fn unit(&self) -> Unit {
        self.figures.unit()
    }

    /// The unit as it is printed: for [`Unit::Events`] the event's own name, such as `Ir`.
    pub fn unit_name(&self) -> String {
        let event = self.sample_type().filter(|_| self.unit() == Unit::Events);
        event.map_or_else(|| self.unit().to_string(), str::to_owned)
    }

    /// What the figures measure.
    pub fn measure(&self) -> Measure {
        self.figures.measure()
    }

    /// The time in which some function ran, summed over tracks.
    pub fn covered(&self) -> u64 {
        self.figures.covered()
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
        let mut figures = vec![0; self.figures.names().len()];
        let mut rows: Vec<_> =
            self.figures.rows().filter(|&row| self.figures.has_chosen(row)).collect();
        rows.iter().for_each(|&row| figures[row] = figure(self.function_at(row)));
        self.figures.sort_rows(&mut rows, &figures);
        rows.into_iter().map(|row| self.function_at(row))
    }

    /// Whether `Analyzer::only` chooses the row of this name. Without
    /// that, all are chosen.
    pub fn is_chosen(&self, name: &str) -> bool {
        self.figures.is_chosen(name)
    }

    /// Whether it has no function, as where the filters leave no call.
    pub fn is_empty(&self) -> bool {
        self.figures.rows().next().is_none()
    }

    /// What a row is: the keys (`Key`) that it was grouped by, with commas between them.
    /// Mostly `name`.
    pub fn grouping(&self) -> &str {
        self.figures.grouping()
    }

    /// The function of this name, if it was called.
    pub fn function(&self, name: &str) -> Option<Function<'_>> {
        self.figures.find(name).map(|row| self.function_at(row))
    }

    /// The damage that was repaired, at most one entry for each kind. A sound trace has none.
    pub fn problems(&self) -> &[Problem] {
        self.diagnostics.problems().as_slice()
    }

    /// What was left out or assumed, though nothing is wrong with the traces.
    pub fn notes(&self) -> impl ExactSizeIterator<Item = &Note> {
        self.diagnostics.notes()
    }

    /// False where a trace has only durations, and its calls have been laid back to back.
    #[doc(hidden)]
    pub fn has_starts(&self) -> bool {
        self.notes().all(|note| note.kind() != "starts-unknown")
    }

    /// The filters that matched nothing, each with its value. Mostly they are misspelt.
    pub fn unmatched_filters(&self) -> impl Iterator<Item = (Setting, &str)> {
        let filters = self.diagnostics.matches().filters();
        filters
            .filter_map(|(setting, value, has_matched)| (!has_matched).then_some((setting, value)))
    }

    /// What there was for an [unmatched filter](Self::unmatched_filters) to match, by name: the
    /// functions for a pattern, and else up to 1,000 threads, processes, categories or `arg:KEY`s.
    pub fn choices(&self, setting: Setting) -> impl ExactSizeIterator<Item = &str> {
        let mut choices: Vec<_> = match setting {
            Setting::Focus | Setting::Hide | Setting::Rename | Setting::Only => {
                self.figures.names().ids().map(|row| self.figures.label(row)).collect()
            }
            _ => {
                let all = self.diagnostics.matches().choices();
                all.filter(|it| it.0 == setting).map(|it| it.1).collect()
            }
        };
        choices.indirect_sort();
        choices.into_iter()
    }

    /// The files that were taken for traces or saved profiles, sound or not. A directory's other
    /// files are not among them, and nor are streams.
    pub fn files(&self) -> impl ExactSizeIterator<Item = &Path> {
        self.provenance.files().iter().map(|path| &**path)
    }

    /// The call tree of a profile for which it was asked.
    #[doc(hidden)]
    pub fn call_tree(&self) -> Result<&Tree> {
        if self.measure() == Measure::CallSums {
            return Err(call_sums::no_tree().in_file(&self.provenance.name()));
        }
        self.details.tree().ok_or_else(|| not_gathered("call tree", Setting::CallTree))?.whole()
    }

    #[doc(hidden)]
    pub fn function_at(&self, row: RowId) -> Function<'_> {
        Function {
            name: self.figures.label(row),
            key: self.figures.row_names().function_key(row),
            figures: self.figures[row],
            critical: self.figures.critical_time(row),
            has_calls: self.has_calls(),
            is_total_bounded: self.figures.bounded.rows.contains(&row),
            has_pauses: self.details.has_pauses(),
            spread: self.details.spreads().map(|spreads| &spreads[row]),
        }
    }
}

fn not_gathered(what: &str, setting: Setting) -> Error {
    Error::usage(format!("the profile has no {what}"))
        .with_fix(message!["ask for it with ", setting])
}
