//! The threads of a file and their tables. Later versions of the format move the tables to
//! `shared`, one after another.

use crate::samples::{index, read_list};
use crate::scan::json::{self, Step};
use selftime_core::base::time::{self, MILLISECONDS};
use selftime_core::input::Source;

pub(super) type Indices = Vec<Option<u32>>;

#[derive(Default)]
pub(super) struct Tables {
    pub strings: Vec<String>,
    /// By stack.
    pub prefixes: Indices,
    pub frames: Indices,
    /// By frame.
    pub functions: Indices,
    pub running_lines: Indices,
    /// By function. Its file is a string or, in later versions, a source.
    pub names: Indices,
    pub resources: Indices,
    pub files: Indices,
    pub sources: Indices,
    pub first_lines: Indices,
    pub columns: Indices,
    /// By resource.
    pub resource_names: Indices,
    pub libraries: Indices,
    /// By source.
    pub source_files: Indices,
    /// In the place of `prefixes` since version 66: how far before each stack its prefix is.
    prefix_offsets: Indices,
    /// By function, since version 73: which of its columns hold a value.
    flags: Indices,
}

#[derive(Default)]
pub(super) struct Thread {
    pub name: String,
    pub process_name: String,
    pub pid: String,
    pub tid: String,
    pub tables: Option<Box<Tables>>,
    /// By sample.
    pub stacks: Indices,
    /// In millionths, as the next two are.
    pub weights: Vec<Option<i64>>,
    pub times: Vec<Option<i64>>,
    pub cpu_times: Vec<Option<i64>>,
    pub weight_type: String,
    /// Where the samples begin.
    pub offset: u64,
}

fn millionths(text: &[u8]) -> Option<i64> {
    time::decimal(text, MILLISECONDS)
}

impl Tables {
    const KEYS: [&str; 6] =
        ["stringArray", "stackTable", "frameTable", "funcTable", "resourceTable", "sources"];

    pub fn read(source: &mut Source<'_>) -> Step<Self> {
        let mut tables = Self::default();
        json::object(source, |source, key| tables.read_table(source, key))?;
        tables.upgrade();
        Ok(tables)
    }

    fn read_table(&mut self, source: &mut Source<'_>, table: &str) -> Step {
        if table == "stringArray" {
            return read_list(source, &mut self.strings, |it| json::text(it).into_owned());
        }
        if !Self::KEYS.contains(&table) || json::next_byte(source)? != b'{' {
            return json::skip(source);
        }
        json::object(source, |source, column| {
            let indices = match (table, column) {
                ("stackTable", "prefix") => &mut self.prefixes,
                ("stackTable", "prefixOffset") => &mut self.prefix_offsets,
                ("stackTable", "frame") => &mut self.frames,
                ("frameTable", "func") => &mut self.functions,
                ("frameTable", "line") => &mut self.running_lines,
                ("funcTable", "name") => &mut self.names,
                ("funcTable", "resource") => &mut self.resources,
                ("funcTable", "fileName") => &mut self.files,
                ("funcTable", "source") => &mut self.sources,
                ("funcTable", "lineNumber") => &mut self.first_lines,
                ("funcTable", "columnNumber") => &mut self.columns,
                ("funcTable", "flags") => &mut self.flags,
                ("resourceTable", "name") => &mut self.resource_names,
                ("resourceTable", "lib") => &mut self.libraries,
                ("sources", "filename") => &mut self.source_files,
                _ => return json::skip(source),
            };
            read_list(source, indices, index)
        })
    }

    /// Spells out what later versions pack.
    fn upgrade(&mut self) {
        const HAS_RESOURCE: u32 = 1 << 2;
        const HAS_SOURCE: u32 = 1 << 3;
        const HAS_LINE: u32 = 1 << 4;
        const HAS_COLUMN: u32 = 1 << 5;
        if self.prefixes.is_empty() {
            self.prefixes = std::mem::take(&mut self.prefix_offsets);
            for (stack, prefix) in (0u32..).zip(&mut self.prefixes) {
                *prefix = prefix.filter(|&it| it > 0).and_then(|offset| stack.checked_sub(offset));
            }
        }
        for (flag, column) in [
            (HAS_RESOURCE, &mut self.resources),
            (HAS_SOURCE, &mut self.sources),
            (HAS_LINE, &mut self.first_lines),
            (HAS_COLUMN, &mut self.columns),
        ] {
            for (value, flags) in column.iter_mut().zip(&self.flags) {
                value.take_if(|_| flags.is_some_and(|flags| flags & flag == 0));
            }
        }
    }
}

impl Thread {
    pub fn read(source: &mut Source<'_>) -> Step<Self> {
        let mut thread = Self::default();
        json::object(source, |source, key| {
            let text = match key {
                "name" => &mut thread.name,
                "processName" => &mut thread.process_name,
                "pid" => &mut thread.pid,
                "tid" => &mut thread.tid,
                "samples" => return thread.read_samples(source),
                _ if Tables::KEYS.contains(&key) => {
                    return thread.tables.get_or_insert_default().read_table(source, key);
                }
                _ => return json::skip(source),
            };
            *text = json::string(source)?;
            Ok(())
        })?;
        thread.tables.iter_mut().for_each(|tables| tables.upgrade());
        Ok(thread)
    }

    fn read_samples(&mut self, source: &mut Source<'_>) -> Step {
        json::object(source, |source, column| match column {
            "stack" => {
                self.offset = source.offset();
                // What is neither `null` nor an index lies past the end of every table.
                let stack = |it: &[u8]| index(it).or((it != b"null").then_some(u32::MAX));
                read_list(source, &mut self.stacks, stack)
            }
            "weight" => read_list(source, &mut self.weights, millionths),
            "weightType" => json::string(source).map(|it| self.weight_type = it),
            "threadCPUDelta" => read_list(source, &mut self.cpu_times, millionths),
            "time" if self.times.is_empty() => read_list(source, &mut self.times, millionths),
            "timeDeltas" if self.times.is_empty() => {
                read_list(source, &mut self.times, millionths)?;
                let mut now = Some(0i64);
                for time in &mut self.times {
                    now = now.zip(*time).and_then(|(now, delta)| now.checked_add(delta));
                    *time = now;
                }
                Ok(())
            }
            _ => json::skip(source),
        })
    }
}
