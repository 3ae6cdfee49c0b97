//! A chunk's constant pools, through which an event names its stack and its thread.

use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::base::limits::{self, DEPTH, SAMPLES_HELD};
use selftime_core::collect::{Frame, SymbolTable};

use super::encoding::{Text, count, number, text};
use super::metadata::{Classes, Selection};
use crate::Fault;
use crate::samples::Map;

/// The pools that lead to names.
#[derive(Clone, Copy)]
enum Pool {
    Stack,
    Method,
    Class,
    Symbol,
    Thread,
    String,
}

/// The class of each [`Pool`].
const POOLS: [&str; 6] = [
    "jdk.types.StackTrace",
    "jdk.types.Method",
    "java.lang.Class",
    "jdk.types.Symbol",
    "java.lang.Thread",
    "java.lang.String",
];

/// Java's own limit for the name of a class or a method, in bytes.
const LONGEST_NAME: usize = 65_535;

pub(super) struct Constants<'c> {
    classes: &'c Classes,
    /// By [`Pool`] and key. Only what a sample needs is ever decoded.
    pools: [Map<u64, &'c [u8]>; POOLS.len()],
    stack: Selection<'c, 2>,
    frame: Selection<'c, 2>,
    method: Selection<'c, 2>,
    class: Selection<'c, 1>,
    thread: Selection<'c, 4>,
    /// By method and running line.
    symbols: Map<(u64, u32), SymbolId>,
}

pub(super) struct Thread {
    pub id: u64,
    pub name: String,
}

fn number_in(mut field: &[u8]) -> Option<u64> {
    number(&mut field)
}

impl<'c> Constants<'c> {
    pub fn new(classes: &'c Classes) -> Self {
        let class = |pool: Pool| POOLS[pool as usize];
        let of_thread = ["osThreadId", "osName", "javaThreadId", "javaName"];
        Self {
            classes,
            pools: Default::default(),
            stack: classes.select(class(Pool::Stack), ["truncated", "frames"]),
            frame: classes.select("jdk.types.StackFrame", ["method", "lineNumber"]),
            method: classes.select(class(Pool::Method), ["type", "name"]),
            class: classes.select(class(Pool::Class), ["name"]),
            thread: classes.select(class(Pool::Thread), of_thread),
            symbols: Map::default(),
        }
    }

    /// Takes the constants of one event, up to any damage.
    pub fn add(&mut self, mut event: &'c [u8]) -> Result<(), Fault> {
        const GARBLED: Fault = Fault::Unusable(());
        let bytes = &mut event;
        // Its start, its duration, the way to the previous such event, and its purpose.
        (0..4).try_for_each(|_| number(bytes).map(drop)).ok_or(GARBLED)?;
        for _ in 0..count(bytes).ok_or(GARBLED)? {
            let class = number(bytes).and_then(|id| self.classes.get(id)).ok_or(GARBLED)?;
            let pool = POOLS.iter().position(|&name| name == class.name);
            for _ in 0..count(bytes).ok_or(GARBLED)? {
                let (key, before) = (number(bytes).ok_or(GARBLED)?, *bytes);
                self.classes.skip_constant(class, bytes).ok_or(GARBLED)?;
                if let Some(pool) = pool.map(|index| &mut self.pools[index]) {
                    SAMPLES_HELD.check(pool.len() + 1)?;
                    pool.try_reserve(1).map_err(|_| limits::out_of_memory())?;
                    pool.insert(key, &before[..before.len() - bytes.len()]);
                }
            }
        }
        Ok(())
    }

    fn get(&self, pool: Pool, key: u64) -> Option<&'c [u8]> {
        self.pools[pool as usize].get(&key).copied()
    }

    fn string(&self, mut field: &[u8]) -> Option<String> {
        let decode = |text: Text<'_>| text.decode().filter(|it| it.len() <= LONGEST_NAME);
        match text(&mut field)? {
            Text::Pooled(key) => decode(text(&mut self.get(Pool::String, key)?)?),
            inline => decode(inline),
        }
    }

    /// A symbol's only field is its string.
    fn symbol(&self, field: &[u8]) -> Option<String> {
        self.string(self.get(Pool::Symbol, number_in(field)?)?)
    }

    /// Such as `java.util.HashMap.get`.
    fn method_name(&self, key: u64) -> Option<String> {
        let [class, name] = self.method.take(&mut self.get(Pool::Method, key)?)?;
        let [class] = self.class.take(&mut self.get(Pool::Class, number_in(class)?)?)?;
        let (class, name) = (self.symbol(class)?.replace('/', "."), self.symbol(name)?);
        Some(if class.is_empty() { name } else { format!("{class}.{name}") })
    }

    /// Fills `stack`, innermost first, and says whether Java has cut off its outer frames.
    pub fn stack(
        &mut self,
        key: u64,
        symbols: &SymbolTable,
        stack: &mut Vec<SymbolId>,
    ) -> Result<bool, Fault> {
        const MISSING: Fault = Fault::Unusable(());
        stack.clear();
        if key == 0 {
            return Ok(false);
        }
        let fields = self.get(Pool::Stack, key).and_then(|mut it| self.stack.take(&mut it));
        let [is_truncated, mut frames] = fields.ok_or(MISSING)?;
        let depth = count(&mut frames).ok_or(MISSING)?;
        DEPTH.check(depth)?;
        for _ in 0..depth {
            let [method, line] = self.frame.take(&mut frames).ok_or(MISSING)?;
            let method = number_in(method).ok_or(MISSING)?;
            // A frame without a line has -1.
            let line = number_in(line).filter(|_| symbols.wants_lines());
            let line = line.map_or(0, |line| (line as i32).max(0).unsigned_abs());
            let symbol = match self.symbols.get(&(method, line)) {
                Some(&known) => known,
                None => {
                    let name = self.method_name(method).ok_or(MISSING)?;
                    let source = source_of(&name);
                    let [name, line_file] = [&name, &source].map(|text| text.as_bytes());
                    let frame = Frame { name, line, line_file, ..Frame::default() };
                    *self.symbols.entry((method, line)).or_insert(symbols.of_frame(&frame)?)
                }
            };
            stack.push(symbol);
        }
        Ok(is_truncated == [1])
    }

    pub fn thread(&self, key: u64) -> Option<Thread> {
        let [os_id, os_name, java_id, java_name] =
            self.thread.take(&mut self.get(Pool::Thread, key)?)?;
        // A virtual thread has no id in the system, and a thread of the JVM itself no name in Java.
        let id = number_in(os_id).filter(|&id| id != 0).or_else(|| number_in(java_id))?;
        let name = self.string(java_name).filter(|name| !name.is_empty());
        Some(Thread { id, name: name.or_else(|| self.string(os_name)).unwrap_or_default() })
    }
}

/// A recording has no names of files, so the outermost class stands for a method's: `demo/Words`.
fn source_of(method: &str) -> String {
    let class = method.split_once('$').or(method.rsplit_once('.')).map_or(method, |it| it.0);
    class.replace('.', "/")
}
