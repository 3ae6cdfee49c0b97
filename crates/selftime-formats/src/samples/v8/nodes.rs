//! V8's tree of calls, whose nodes its samples refer to.

use crate::samples::{Map, hold, index};
use crate::scan::json;
use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::collect::{Frame, StackEntry, SymbolTable};

#[derive(Default)]
pub(super) struct CallFrame {
    pub function_name: String,
    pub url: String,
    /// From 1; 0 where it is unknown.
    pub line: u32,
    pub column: u32,
}

/// A `.cpuprofile` names each node's children, and a trace each node's parent.
#[derive(Default)]
pub(super) struct Node {
    pub id: u32,
    pub call_frame: CallFrame,
    pub parent: Option<u32>,
    pub children: Vec<u32>,
    pub hits: u32,
    /// The lines that were running in its hits, and in how many. Empty unless they are asked for.
    pub ticks: Vec<(u32, u32)>,
}

/// V8 counts lines and columns from 0, and writes -1 where there is none.
pub(super) fn from_one(token: &[u8]) -> u32 {
    index(token).map_or(0, |number| number.saturating_add(1))
}

impl Node {
    /// `None` if the token is no object, or one of its ids is no number.
    pub fn of(token: &[u8], wants_lines: bool) -> Option<Self> {
        let [id, frame, parent, children, hits, ticks] = json::pick(
            token,
            ["id", "callFrame", "parent", "children", "hitCount", "positionTicks"],
        );
        let [name, url, line, column] =
            json::pick(frame, ["functionName", "url", "lineNumber", "columnNumber"]);
        let call_frame = CallFrame {
            function_name: json::text(name).into_owned(),
            url: json::text(url).into_owned(),
            line: from_one(line),
            column: from_one(column),
        };
        let parent = if parent == b"null" { None } else { Some(index(parent)?) };
        let children = json::items(children).map(index).collect::<Option<_>>()?;
        let ticks = json::items(if wants_lines { ticks } else { b"[]" }).filter_map(|tick| {
            let [line, count] = json::pick(tick, ["line", "ticks"]).map(index);
            line.zip(count.filter(|&count| count > 0))
        });
        Some(Self {
            id: index(id)?,
            call_frame,
            parent,
            children,
            hits: index(hits).unwrap_or(0),
            ticks: ticks.collect(),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Idle,
    /// It stands for no code, and so has no caller.
    Alone,
    Function,
}

#[derive(Default)]
pub(super) struct Nodes {
    /// By id: the index in `entries`. An id can be known before its node is.
    indices: Map<u32, u32>,
    entries: Vec<StackEntry>,
    /// By index.
    kinds: Vec<Option<Kind>>,
    /// The nodes that were on top in some samples: each one's id, and in how many.
    pub hits: Vec<(u32, u32)>,
    /// By index: the lines of a node, each with its hits. Line 0 has those without one.
    pub ticks: Map<u32, Vec<(u32, u32)>>,
    /// Whether a node has the name that JavaScriptCore gives to a module's own code.
    pub has_module: bool,
}

impl Nodes {
    fn index_of(&mut self, id: u32) -> Result<usize> {
        let next = self.entries.len() as u32;
        let index = *self.indices.entry(id).or_insert(next);
        if index == next {
            hold(&mut self.entries, StackEntry::default())?;
            hold(&mut self.kinds, None)?;
        }
        Ok(index as usize)
    }

    pub fn add(&mut self, node: &Node, symbols: &SymbolTable) -> Result<()> {
        let index = self.index_of(node.id)?;
        let name = node.call_frame.function_name.as_str();
        self.has_module |= name == "(module)";
        self.kinds[index] = Some(match name {
            "(idle)" => Kind::Idle,
            "(program)" | "(garbage collector)" if node.call_frame.url.is_empty() => Kind::Alone,
            _ => Kind::Function,
        });
        if name != "(root)" {
            self.entries[index].symbol = Some(node.call_frame.symbol(symbols)?);
        }
        if node.hits > 0 {
            hold(&mut self.hits, (node.id, node.hits))?;
        }
        if !node.ticks.is_empty() {
            let rest = node.ticks.iter().fold(node.hits, |rest, it| rest.saturating_sub(it.1));
            self.ticks.insert(index as u32, [&node.ticks[..], &[(0, rest)]].concat());
        }
        if let Some(parent) = node.parent {
            self.link(parent, node.id)?;
        }
        node.children.iter().try_for_each(|&child| self.link(node.id, child))?;
        self.entries[index].parent.take_if(|_| self.kinds[index] == Some(Kind::Alone));
        Ok(())
    }

    fn link(&mut self, parent: u32, child: u32) -> Result<()> {
        let (parent, child) = (self.index_of(parent)?, self.index_of(child)?);
        if self.kinds[child] != Some(Kind::Alone) {
            self.entries[child].parent = Some(parent as u32);
        }
        Ok(())
    }

    pub fn entries(&self) -> &[StackEntry] {
        &self.entries
    }

    /// The index of a node among the [entries](Self::entries), and its kind.
    pub fn find(&self, id: u32) -> Option<(u32, Kind)> {
        let index = *self.indices.get(&id)?;
        Some((index, self.kinds[index as usize]?))
    }

    /// Whether some node is for time outside JavaScript.
    pub fn has_other_time(&self) -> bool {
        self.kinds.iter().any(|kind| matches!(kind, Some(Kind::Idle | Kind::Alone)))
    }
}

impl CallFrame {
    fn symbol(&self, symbols: &SymbolTable) -> Result<SymbolId> {
        let name = if self.function_name.is_empty() { "(anonymous)" } else { &self.function_name };
        let file = self.url.as_bytes();
        let (first_line, column) = if file.is_empty() { (0, 0) } else { (self.line, self.column) };
        let line = if file.is_empty() { String::new() } else { first_line.to_string() };
        symbols.of_frame(&Frame {
            name: name.as_bytes(),
            file,
            first_line,
            column,
            arguments: &[("file", file), ("line", line.as_bytes())],
            ..Frame::default()
        })
    }
}
