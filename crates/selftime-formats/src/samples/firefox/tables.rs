//! The tables of a thread. Later versions of the format move them to `shared`, one after another.

use crate::samples::{index, read_list};
use crate::scan::json::{self, Step};
use selftime_core::base::time::{self, MILLISECONDS};
use selftime_core::input::Source;

type Indices = Vec<Option<u32>>;

#[derive(Default)]
pub(super) struct Tables {
    pub name: String,
    pub process_name: String,
    pub pid: String,
    pub tid: String,
    pub strings: Vec<String>,
    /// By stack.
    pub prefixes: Indices,
    pub frames: Indices,
    /// By frame.
    pub functions: Indices,
    /// By function.
    pub names: Indices,
    pub resources: Indices,
    /// By resource.
    pub resource_names: Indices,
    /// By sample.
    pub stacks: Indices,
    /// In millionths.
    pub weights: Vec<Option<i64>>,
    pub weight_type: String,
    pub times: Vec<Option<i64>>,
    pub are_times_deltas: bool,
    /// Where the samples begin.
    pub offset: u64,
}

fn millionths(text: &[u8]) -> Option<i64> {
    time::decimal(text, MILLISECONDS)
}

impl Tables {
    pub fn read(source: &mut Source<'_>) -> Step<Self> {
        let mut it = Self::default();
        json::object(source, |source, key| {
            let text = match key {
                "name" => &mut it.name,
                "processName" => &mut it.process_name,
                "pid" => &mut it.pid,
                "tid" => &mut it.tid,
                "stringArray" => {
                    return read_list(source, &mut it.strings, |it| json::text(it).into_owned());
                }
                "stackTable" | "frameTable" | "funcTable" | "resourceTable" | "samples" => {
                    return json::object(source, |source, column| {
                        it.read_column(source, key, column)
                    });
                }
                _ => return json::skip(source),
            };
            *text = json::string(source)?;
            Ok(())
        })?;
        if it.are_times_deltas {
            let mut now = Some(0i64);
            for time in &mut it.times {
                now = now.zip(*time).and_then(|(now, delta)| now.checked_add(delta));
                *time = now;
            }
        }
        Ok(it)
    }

    fn read_column(&mut self, source: &mut Source<'_>, table: &str, column: &str) -> Step<()> {
        let indices = match (table, column) {
            ("stackTable", "prefix") => &mut self.prefixes,
            ("stackTable", "frame") => &mut self.frames,
            ("frameTable", "func") => &mut self.functions,
            ("funcTable", "name") => &mut self.names,
            ("funcTable", "resource") => &mut self.resources,
            ("resourceTable", "name") => &mut self.resource_names,
            ("samples", "stack") => {
                self.offset = source.offset();
                &mut self.stacks
            }
            ("samples", "weight") => return read_list(source, &mut self.weights, millionths),
            ("samples", "time" | "timeDeltas") if self.times.is_empty() => {
                self.are_times_deltas = column == "timeDeltas";
                return read_list(source, &mut self.times, millionths);
            }
            ("samples", "weightType") => {
                self.weight_type = json::string(source)?;
                return Ok(());
            }
            _ => return json::skip(source),
        };
        read_list(source, indices, index)
    }
}
