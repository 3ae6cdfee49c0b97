//! The nodes and samples of one thread, as V8 records them.

use crate::samples::{Map, hold, index, symbol};
use crate::scan::json;
use selftime_core::base::error::{Position, Result};
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::{Samples, StackEntry, StackTable, SymbolTable};
use selftime_core::profile::Tally;

const IDLE_LEFT_OUT: NoteKind = NoteKind {
    name: "idle-left-out",
    words: |note| format!("left out {} sample(s) in which V8 was idle", note.count).into(),
};

#[derive(Default)]
pub(super) struct CallFrame {
    pub function_name: String,
    pub url: String,
    /// From 0.
    pub line_number: i64,
}

/// A `.cpuprofile` names each node's children, and a trace each node's parent.
#[derive(Default)]
pub(super) struct Node {
    pub id: u32,
    pub call_frame: CallFrame,
    pub parent: Option<u32>,
    pub children: Vec<u32>,
}

impl Node {
    /// `None` if the token is no object, or one of its ids is no number.
    pub fn of(token: &[u8]) -> Option<Self> {
        let [id, frame, parent, children] =
            json::pick(token, ["id", "callFrame", "parent", "children"]);
        let [name, url, line] = json::pick(frame, ["functionName", "url", "lineNumber"]);
        let call_frame = CallFrame {
            function_name: json::text(name).into_owned(),
            url: json::text(url).into_owned(),
            line_number: json::text(line).parse().unwrap_or(0),
        };
        let parent = if parent == b"null" { None } else { Some(index(parent)?) };
        let children = json::items(children).map(index).collect::<Option<_>>()?;
        Some(Self { id: index(id)?, call_frame, parent, children })
    }
}

#[derive(Default)]
pub(super) struct Recording {
    /// By id: the index in `entries`. An id can be known before its node is.
    indices: Map<u32, u32>,
    entries: Vec<StackEntry>,
    /// By index.
    kinds: Vec<Kind>,
    /// Each with its time and the id of its node.
    samples: Vec<(i64, Option<u32>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Unknown,
    Idle,
    /// It stands for no code, and so has no caller.
    Alone,
    Function,
}

impl Recording {
    fn index_of(&mut self, id: u32) -> Result<usize> {
        let next = self.entries.len() as u32;
        let index = *self.indices.entry(id).or_insert(next);
        if index == next {
            hold(&mut self.entries, StackEntry::default())?;
            hold(&mut self.kinds, Kind::Unknown)?;
        }
        Ok(index as usize)
    }

    pub fn add_node(&mut self, node: &Node, symbols: &SymbolTable) -> Result<()> {
        let CallFrame { function_name, url, line_number } = &node.call_frame;
        let line = line_number.saturating_add(1).to_string();
        let name = match (function_name.as_str(), url.rsplit('/').next()) {
            ("", Some(file)) if !url.is_empty() => &format!("(anonymous) {file}:{line}"),
            ("", _) => "(anonymous)",
            (name, _) => name,
        };
        let index = self.index_of(node.id)?;
        self.kinds[index] = match name {
            "(idle)" => Kind::Idle,
            "(program)" | "(garbage collector)" => Kind::Alone,
            _ => Kind::Function,
        };
        if name != "(root)" {
            let line = if url.is_empty() { "" } else { &line };
            let arguments = [("file", url.as_bytes()), ("line", line.as_bytes())];
            self.entries[index].symbol = Some(symbol(symbols, name.as_bytes(), &arguments)?);
        }
        if let Some(parent) = node.parent {
            self.entries[index].parent = Some(self.index_of(parent)? as u32);
        }
        for &child in &node.children {
            let child = self.index_of(child)?;
            self.entries[child].parent = Some(index as u32);
        }
        Ok(())
    }

    pub fn add_sample(&mut self, time: i64, node: Option<u32>) -> Result<()> {
        hold(&mut self.samples, (time, node))
    }

    pub fn first_time(&self) -> Option<i64> {
        self.samples.iter().map(|&(time, _)| time).min()
    }

    /// A sample lasts until the next, so the last weighs nothing. `first` is the time of the file's
    /// first sample, and `place` is where its samples begin.
    pub fn finish(mut self, to: &mut Samples<'_>, first: i64, place: Position) -> Result<()> {
        self.samples.sort_by_key(|&(time, _)| time);
        let alone = self.entries.iter_mut().zip(&self.kinds).filter(|it| *it.1 == Kind::Alone);
        alone.for_each(|(entry, _)| entry.parent = None);
        let (mut table, mut idle) = (StackTable::new(&self.entries), 0);
        for (at, &(time, node)) in self.samples.iter().enumerate() {
            let next = self.samples.get(at + 1).map_or(time, |&(next, _)| next);
            let index = node.and_then(|id| self.indices.get(&id).copied());
            match index.map_or(Kind::Unknown, |index| self.kinds[index as usize]) {
                Kind::Unknown => to.problems.report(ProblemKind::InvalidEvent, place),
                _ if !to.is_in_window(time, first) => {}
                Kind::Idle => idle += 1,
                _ => table.add(to, index, Tally::of_one(next.abs_diff(time)))?,
            }
        }
        to.notes.add(IDLE_LEFT_OUT, idle);
        Ok(())
    }
}
