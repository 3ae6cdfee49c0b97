//! What was wrong with a trace, counted by kind.

use std::fmt;
use std::path::Path;

use crate::base::error::{Error, Position, quoted};
use crate::base::text;
use crate::base::time::Unit;

/// A kind of damage that reading repairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ProblemKind {
    /// An end with no open call; it is ignored.
    UnmatchedEnd,
    /// A call with no end of its own; it ends with its caller or with its track.
    UnclosedCall,
    /// Two calls of a track cross; the later one owns the shared time.
    Overlap,
    /// The file or its compression stops in mid-event or mid-object.
    Truncated,
    /// An event that cannot be read or lacks a field; it is left out.
    InvalidEvent,
    /// The tracer says that it dropped events.
    LostEvents,
    /// A file in a directory cannot be opened or decoded; it is left out, and a note says why.
    UnreadableFile,
    /// A span names a parent that no input holds; it becomes a root.
    MissingParent,
    /// A span has the ids of another; only one counts.
    DuplicateSpan,
    /// Spans are each other's ancestors; the first of them becomes a root.
    ParentCycle,
    /// Sampled stacks end before their outermost call. Self times are right, and totals too low.
    BrokenStacks,
    /// Time steps back a little on a stack of a log, as when its clock is corrected; the step counts
    /// as no time.
    TimeBackwards,
}

impl ProblemKind {
    /// A kind's place in this list is its number in a saved profile of version 1.
    #[doc(hidden)]
    pub const ALL: [Self; 12] = [
        Self::UnmatchedEnd,
        Self::UnclosedCall,
        Self::Overlap,
        Self::Truncated,
        Self::InvalidEvent,
        Self::LostEvents,
        Self::UnreadableFile,
        Self::MissingParent,
        Self::DuplicateSpan,
        Self::ParentCycle,
        Self::BrokenStacks,
        Self::TimeBackwards,
    ];

    /// The name, what happened, and what the repair does.
    fn texts(self) -> [&'static str; 3] {
        match self {
            Self::UnmatchedEnd => ["unmatched-end", "an end has no open call", "it is ignored"],
            Self::UnclosedCall => [
                "unclosed-call",
                "a call has no end of its own",
                "it ends with its caller or its track",
            ],
            Self::Overlap => {
                ["overlap", "two calls of a track cross", "the later one owns the shared time"]
            }
            Self::Truncated => ["truncated", "the input is cut off", "what is whole is counted"],
            Self::InvalidEvent => ["invalid-event", "an event cannot be read", "it is left out"],
            Self::UnreadableFile => ["unreadable-file", "a file cannot be read", "it is left out"],
            Self::MissingParent => {
                ["missing-parent", "a span's parent is in no input", "the span is a root"]
            }
            Self::DuplicateSpan => {
                ["duplicate-span", "a span is there more than once", "it counts once"]
            }
            Self::ParentCycle => {
                ["parent-cycle", "a span is its own ancestor", "the cycle's first span is a root"]
            }
            Self::LostEvents => [
                "lost-events",
                "the tracer dropped events",
                "their time is missing, or the self time of their parents is overstated",
            ],
            Self::TimeBackwards => {
                ["time-backwards", "the clock steps back on a stack", "the step counts as no time"]
            }
            Self::BrokenStacks => {
                ["broken-stacks", "a stack does not reach its callers", "their totals are too low"]
            }
        }
    }
}

impl fmt::Display for ProblemKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.texts()[0])
    }
}

/// All the damage of one kind in a `Profile`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    #[doc(hidden)]
    pub kind: ProblemKind,
    #[doc(hidden)]
    pub count: u64,
    #[doc(hidden)]
    pub file: String,
    #[doc(hidden)]
    pub position: Position,
    #[doc(hidden)]
    pub time: Option<u64>,
    /// The number of samples of which `count` is a share, where that tells more than the count.
    #[doc(hidden)]
    pub out_of: Option<u64>,
    /// The functions of the first overlap: the one that ends first, and the one that outlasts it.
    #[doc(hidden)]
    pub crossing: Option<[String; 2]>,
}

impl Problem {
    #[doc(hidden)]
    pub fn new(kind: ProblemKind, position: Position, count: u64) -> Self {
        Self {
            kind,
            count,
            file: String::new(),
            position,
            time: None,
            out_of: None,
            crossing: None,
        }
    }

    /// What happened.
    pub fn kind(&self) -> ProblemKind {
        self.kind
    }

    /// How often it happened.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The name, without directories, of the file with the first case. Of several files, the one
    /// with the least name is first.
    pub fn file(&self) -> &str {
        Path::new(&self.file).file_name().and_then(|name| name.to_str()).unwrap_or(&self.file)
    }

    /// The place of the first case in that file.
    pub fn position(&self) -> Position {
        self.position
    }

    /// The time affected, where it can be known: that in which an unclosed call is open, or that
    /// overlapping calls share. Each instant of a track counts once.
    pub fn time(&self) -> Option<u64> {
        self.time
    }

    /// The sentence that it prints, and in that the [time affected](Self::time), which counts
    /// `unit`.
    pub fn describe(&self, unit: Unit) -> String {
        self.sentence(self.time.map(|time| text::time_with_unit(time, unit)))
    }

    fn sentence(&self, time: Option<String>) -> String {
        let [name, what, repair] = self.kind.texts();
        let count = match self.out_of {
            Some(all) if self.count < all / 100 => format!("{} of {all} samples", self.count),
            Some(all) => format!(
                "{:.0}% of {}",
                text::percent(self.count, all),
                text::counted(all, "sample")
            ),
            None => text::counted(self.count, "time"),
        };
        let time = time.map(|time| format!(", affecting {time}")).unwrap_or_default();
        let file = if self.file.is_empty() { String::new() } else { format!(" in {}", self.file) };
        let names = self.crossing.as_ref().map(|names| names.each_ref().map(quoted));
        let names =
            names.map(|[first, second]| format!(", as {second} starts in {first} and outlasts it"));
        let (position, names) = (self.position, names.unwrap_or_default());
        format!("{name} ({count}{time}, first{file} at {position}): {what}{names}; {repair}")
    }

    /// The problem as strict reading reports it.
    #[doc(hidden)]
    pub fn refusal(&self) -> Error {
        let [name, what, repair] = self.kind.texts();
        let error = Error::malformed(format!("{name}: {what}"))
            .at(self.position)
            .with_fix(format!("mend the trace; without strict reading {repair}"));
        if self.file.is_empty() { error } else { error.in_file(&self.file) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::printable(&self.sentence(None)))
    }
}

/// At most one [`Problem`] of each kind, in the order of the kinds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problems(Vec<Problem>);

impl Problems {
    pub fn as_slice(&self) -> &[Problem] {
        &self.0
    }

    pub fn has(&self, kind: ProblemKind) -> bool {
        self.0.iter().any(|problem| problem.kind == kind)
    }

    pub fn count(&self, kind: ProblemKind) -> u64 {
        self.0.iter().find(|problem| problem.kind == kind).map_or(0, Problem::count)
    }

    pub fn first(&self) -> Option<&Problem> {
        self.0.iter().min_by_key(|problem| (problem.file(), problem.position))
    }

    pub fn report(&mut self, kind: ProblemKind, position: Position) {
        self.report_many(kind, position, 1);
    }

    pub fn report_many(&mut self, kind: ProblemKind, position: Position, count: u64) {
        self.add(Problem::new(kind, position, count));
    }

    pub fn report_timed(&mut self, kind: ProblemKind, position: Position, time: u64) {
        self.add(Problem { time: Some(time), ..Problem::new(kind, position, 1) });
    }

    /// It concerns `count` of `all` samples.
    pub fn report_share(&mut self, kind: ProblemKind, position: Position, count: u64, all: u64) {
        self.add(Problem { out_of: Some(all), ..Problem::new(kind, position, count) });
    }

    /// `names` is asked only if this overlap is the first so far.
    pub fn report_overlap(
        &mut self,
        position: Position,
        time: u64,
        names: impl FnOnce() -> [String; 2],
    ) {
        self.report_timed(ProblemKind::Overlap, position, time);
        let is_this =
            |it: &&mut Problem| it.kind == ProblemKind::Overlap && it.position == position;
        if let Some(first) = self.0.iter_mut().find(is_this) {
            first.crossing = Some(names());
        }
    }

    /// A file is cut off once, however many layers notice it.
    pub fn report_truncation(&mut self, position: Position) {
        if !self.has(ProblemKind::Truncated) {
            self.report(ProblemKind::Truncated, position);
        }
    }

    #[cold]
    pub fn add(&mut self, new: Problem) {
        let old = match self.0.binary_search_by_key(&new.kind, |problem| problem.kind) {
            Ok(index) => &mut self.0[index],
            Err(index) => return self.0.insert(index, new),
        };
        // These figures describe damage and enter no result, so they stop at the largest value.
        old.count = old.count.saturating_add(new.count);
        old.out_of = old.out_of.zip(new.out_of).map(|(old, new)| old.saturating_add(new));
        old.time = [old.time, new.time].into_iter().flatten().reduce(u64::saturating_add);
        // Directories come last, since a saved profile does not keep them.
        let new_place = (new.file(), new.position, &new.crossing, &new.file);
        if new_place < (old.file(), old.position, &old.crossing, &old.file) {
            (old.file, old.position, old.crossing) = (new.file, new.position, new.crossing);
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|problem| self.add(problem));
    }

    /// For those that have none yet.
    pub fn set_file(&mut self, file: &str) {
        let unplaced = self.0.iter_mut().filter(|problem| problem.file.is_empty());
        unplaced.for_each(|problem| file.clone_into(&mut problem.file));
    }
}
