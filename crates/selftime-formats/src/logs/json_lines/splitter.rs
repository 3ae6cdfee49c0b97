//! From JSON lines to rows.

use std::ops::Range;

use super::fast_path::FastPath;
use super::keys::{self, Spare, Wanted};
use super::marks::CallMarks;
use super::plan::Plan;
use crate::logs::pattern::MessageMatcher;
use crate::logs::table::{Anchor, Layout, Row, Shape, Splitter, Vocabulary, Words};
use crate::logs::wrapping::prefix_length;
use crate::scan::cache::Cache;
use crate::scan::json;
use crate::scan::lines::{Findings, Line, Lines};
use selftime_core::base::error::Result;
use selftime_core::order::Kind;

/// Where the prefix of a pod is, and the object that the line is or was meant to be.
#[inline(always)]
fn parts(line: &Line<'_>) -> Option<[Range<usize>; 2]> {
    let line = line.without_byte_order_marks();
    let (prefix, text) = line.text().split_at(prefix_length(line.text()));
    let (start, object) = (line.end - text.trim_ascii_start().len(), text.trim_ascii());
    let pod =
        line.start + usize::from(!prefix.is_empty())..line.start + prefix.len().saturating_sub(2);
    object.starts_with(b"{").then_some([pod, start..start + object.len()])
}

pub(super) fn object<'a>(line: &Line<'a>) -> Option<&'a [u8]> {
    parts(line).map(|[_, object]| &line.block[object])
}

/// The cell of a key that the line lacks, unlike one whose value is `null`.
const ABSENT: Range<usize> = 1..1;

pub(super) struct JsonSplitter<'a> {
    layout: &'a Layout,
    words: Words<'a>,
    wanted: Wanted<'a>,
    /// With the column of the message that it searches.
    message: Option<(MessageMatcher, usize)>,
    /// Once the first calls are known.
    pub marks: Option<&'a CallMarks>,
    cells: Vec<Range<usize>>,
    /// What the cells are ranges of on the plain path.
    text: Vec<u8>,
    path: String,
    skipped: u64,
    fast_path: Option<FastPath>,
}

impl<'a> JsonSplitter<'a> {
    /// Fills the columns that have a role, and those that rows are `grouped` by.
    pub fn new(
        plan: &Plan,
        layout: &'a Layout,
        vocabulary: &'a Vocabulary,
        grouped: &[&str],
    ) -> Self {
        let is_grouped =
            |&it: &usize| grouped.iter().any(|key| key.eq_ignore_ascii_case(&layout.names[it]));
        let message = plan.message.as_ref().and_then(|(key, form)| {
            MessageMatcher::new(*form, vocabulary).zip(layout.names.iter().position(|it| it == key))
        });
        let said = message.as_ref().map(|it| it.1).or(Plan::message_column(layout));
        let others = (0..layout.names.len()).filter(is_grouped).chain(said);
        Self {
            layout,
            words: Words::new(vocabulary),
            wanted: Wanted {
                layout,
                others: others.collect(),
                spare: None,
                known: Cache::default(),
            },
            message,
            marks: None,
            cells: vec![0..0; layout.names.len()],
            text: Vec::new(),
            path: String::new(),
            skipped: 0,
            fast_path: None,
        }
    }

    pub fn for_whole_file(
        mut self,
        spare: Spare,
        marks: Option<&'a CallMarks>,
        has_fast_path: bool,
    ) -> Self {
        self.marks = marks;
        (self.wanted.spare, self.fast_path) = (Some(spare), has_fast_path.then(FastPath::new));
        self
    }

    /// Says whether the object is valid.
    #[inline(never)]
    fn pick_plain(&mut self, block: &[u8], [pod, object]: [Range<usize>; 2]) -> bool {
        let Self { wanted, cells, text, path, .. } = self;
        cells.fill(ABSENT);
        text.clear();
        text.extend(b"  ");
        let is_whole = keys::pick(&block[object], path, &mut |path, value| {
            if let Some(column) = wanted.column(path) {
                let start = text.len();
                text.extend(json::text(value).as_bytes());
                cells[column] = start..text.len();
            }
        });
        if let Some(spare) = wanted.spare.filter(|_| !pod.is_empty()) {
            cells[spare.host] = text.len()..text.len() + pod.len();
            text.extend(&block[pod]);
        }
        is_whole
    }

    /// `None` for a line that is about something else.
    #[inline(always)]
    pub fn row<'s>(&'s mut self, line: Line<'s>) -> Option<Row<'s>> {
        let Some([pod, object]) = parts(&line) else {
            self.skipped += u64::from(!line.is_blank());
            return None;
        };
        self.cells.fill(ABSENT);
        let pick = |it: &mut FastPath| {
            it.pick((line.block, object.clone()), &mut self.wanted, &mut self.cells)
        };
        let (is_whole, text) = if self.fast_path.as_mut().and_then(pick).is_some() {
            if let Some(spare) = self.wanted.spare.filter(|_| !pod.is_empty()) {
                self.cells[spare.host] = pod;
            }
            (true, line.block)
        } else {
            (self.pick_plain(line.block, [pod, object.clone()]), &self.text[..])
        };
        let (shape, function) = (self.layout.shape, self.layout.function);
        let telling = match shape {
            Shape::Events { event, .. } => event,
            Shape::CallsWithEnd { start, .. } => start.index,
            Shape::CallsWithDuration { duration, .. } => duration.index,
        };
        if let Some((matcher, column)) = &mut self.message
            && let Some(found) =
                matcher.find(text, self.cells[*column].clone(), self.marks.is_some())
        {
            [self.cells[function], self.cells[telling]] = found;
        }
        // A whole object has not been cut, whatever follows it.
        let is_ended = is_whole || line.is_ended();
        let mut row = Row::new(text, &self.cells, is_ended);
        let has = |column: usize| !row.cell(column).is_empty();
        let (is_ours, may_lack_name) = if let Shape::Events { event, .. } = shape {
            let kind = self.words.kind(text, row.range(event));
            (
                kind.is_some() || self.words.vocabulary.has(row.cell(event)),
                kind != Some(Kind::Begin),
            )
        } else {
            // Any line of a logger may have a time and a function, but only a call has a start.
            let [first, second] = shape.time_columns().map(|it| it.index);
            let has_start = shape.anchor() == Some(Anchor::Start) && has(first);
            (has(telling) || (has(function) && (has_start || self.cells[second] != ABSENT)), false)
        };
        if !is_whole {
            row.flaw = Some("it is not valid JSON");
        } else if !is_ours {
            let is_alike = |it: &CallMarks| it.holds_for(&row, &line.block[object], self.layout);
            // An event of another word is the program's own.
            if !has(function) || has(telling) || !self.marks.is_some_and(is_alike) {
                self.skipped += 1;
                return None;
            }
            row.flaw = Some("it is like a call's, and lacks its event or its duration");
        } else if !has(function) && !may_lack_name {
            row.flaw = Some("it names no function");
        }
        Some(row)
    }
}

impl Splitter for JsonSplitter<'_> {
    #[inline(always)]
    fn split<'s, 'a: 's>(
        &'s mut self,
        line: Line<'a>,
        _: &mut Lines<'a>,
        _: &mut Findings,
    ) -> Result<Option<Row<'s>>> {
        Ok(self.row(line))
    }

    fn end_block(&mut self) -> u64 {
        std::mem::take(&mut self.skipped)
    }
}
