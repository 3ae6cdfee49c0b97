//! The calls that have begun and not ended, searchable by name.

use hashbrown::HashMap;

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::limits::{self, DEPTH};

#[derive(Clone, Copy)]
pub struct OpenCall<T> {
    pub name: SymbolId,
    pub start: i64,
    pub position: u64,
    pub handle: T,
    /// The time in unclosed calls when this one was pushed.
    unclosed_before: u64,
}

impl<T> OpenCall<T> {
    #[inline(always)]
    pub fn new(name: SymbolId, start: i64, position: u64, handle: T) -> Self {
        Self { name, start, position, handle, unclosed_before: 0 }
    }
}

/// A sound trace only ever looks at the top, so the index by name is built when an end first fails
/// to match, and then extended on demand. Each call enters it once, which keeps a flood of stray
/// ends on a deep stack linear.
pub struct OpenCalls<T> {
    calls: Vec<OpenCall<T>>,
    /// By name: the depth of its innermost indexed call.
    innermost: HashMap<SymbolId, u32, foldhash::fast::RandomState>,
    /// By depth, for the indexed calls: the next call of the same name further out.
    outer: Vec<Option<u32>>,
    /// The time so far in which some unclosed call was open.
    unclosed_time: u64,
}

impl<T> Default for OpenCalls<T> {
    fn default() -> Self {
        Self {
            calls: Vec::new(),
            innermost: HashMap::default(),
            outer: Vec::new(),
            unclosed_time: 0,
        }
    }
}

impl<T> OpenCalls<T> {
    pub fn len(&self) -> usize {
        self.calls.len()
    }

    #[inline(always)]
    pub fn top(&self) -> Option<&OpenCall<T>> {
        self.calls.last()
    }

    #[inline(always)]
    pub fn push(&mut self, call: OpenCall<T>) -> Result<()> {
        DEPTH.check(self.calls.len() + 1)?;
        limits::reserve(&mut self.calls, 1)?;
        self.calls.push(OpenCall { unclosed_before: self.unclosed_time, ..call });
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<OpenCall<T>> {
        let call = self.calls.pop()?;
        if self.outer.len() > self.calls.len() {
            self.forget(call.name);
        }
        Some(call)
    }

    /// Counts the top call as unclosed until `now`, and gives the time that this adds. The unclosed
    /// calls inside it are counted already.
    pub fn count_top_as_unclosed(&mut self, now: i64) -> u64 {
        let Some(top) = self.calls.last() else { return 0 };
        let time = top.unclosed_before.saturating_add(now.abs_diff(top.start));
        time.saturating_sub(std::mem::replace(&mut self.unclosed_time, time))
    }

    /// Outermost first. Their names must stay.
    #[inline(always)]
    pub fn as_mut_slice(&mut self) -> &mut [OpenCall<T>] {
        &mut self.calls
    }

    pub fn handles(&self) -> impl Iterator<Item = &T> {
        self.calls.iter().map(|call| &call.handle)
    }

    #[cold]
    fn forget(&mut self, name: SymbolId) {
        match self.outer.pop().flatten() {
            Some(outer) => self.innermost.insert(name, outer),
            None => self.innermost.remove(&name),
        };
    }

    /// The calls at the top for which `test` holds, outermost first.
    pub fn innermost_while(&mut self, test: impl Fn(&OpenCall<T>) -> bool) -> &mut [OpenCall<T>] {
        let first = self.calls.iter().rposition(|call| !test(call)).map_or(0, |last| last + 1);
        &mut self.calls[first..]
    }

    /// The depths of the calls of this name, innermost first.
    pub fn depths_of(&mut self, name: SymbolId) -> impl Iterator<Item = usize> {
        for (depth, call) in self.calls.iter().enumerate().skip(self.outer.len()) {
            self.outer.push(self.innermost.insert(call.name, depth as u32));
        }
        let innermost = self.innermost.get(&name).copied();
        std::iter::successors(innermost, |&depth| self.outer[depth as usize])
            .map(|depth| depth as usize)
    }
}
