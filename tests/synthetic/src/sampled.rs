//! Writes the same samples in each sampled format.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::protobuf::{Message, message, nested, numbers};

/// The functions' numbers, outermost first, and the weight in microseconds.
pub type Sample = (Vec<usize>, u64);

/// As long as real ones, with what a parser could trip over.
pub fn name(function: usize) -> String {
    let shapes = ["step", "net/http.(*conn).serve", "tree::Range<int (*)(a, b)>::operator()"];
    format!("{}{function}", shapes[function % shapes.len()])
}

pub fn folded(samples: &[Sample]) -> String {
    let line = |(stack, weight): &Sample| {
        format!(
            "{} {}\n",
            stack.iter().map(|&it| name(it)).collect::<Vec<_>>().join(";"),
            weight * 1000
        )
    };
    samples.iter().map(line).collect()
}

/// Each function calls from a few places of its own.
pub fn perf_script(samples: &[Sample]) -> String {
    let mut text = String::new();
    for (at, (stack, weight)) in samples.iter().enumerate() {
        let (thread, period) = (at % 3, weight * 1000);
        text += &format!(
            "worker {thread} {:5} {:5}.{:06}: {period:10} cpu-clock: \n",
            700 + thread,
            at / 1000,
            at % 1000 * 1000
        );
        let mut offset = at % 61;
        for &function in stack.iter().rev() {
            text += &format!(
                "\t{:16x} {}+{offset:#x} (/opt/shop/bin/server)\n",
                0x40_0000 + 256 * function + offset,
                name(function)
            );
            offset = 64 + function % 4;
        }
        text.push('\n');
    }
    text
}

/// As Go writes it: short lists are not packed, and the strings come last. Ids are no indices.
pub fn pprof(samples: &[Sample], functions: usize) -> Vec<u8> {
    let id = |function: usize| 3 * function as u64 + 2;
    let mut out =
        [(1, 2), (3, 4)].map(|(kind, unit)| nested(1, &numbers(&[(1, kind), (2, unit)]))).concat();
    for (stack, weight) in samples {
        let ids = stack.iter().rev().map(|&it| id(it));
        let locations = if stack.len() > 2 {
            nested(1, &ids.fold(message(), Message::varint).0)
        } else {
            numbers(&ids.map(|id| (1, id)).collect::<Vec<_>>())
        };
        out.extend(nested(2, &[locations, numbers(&[(2, 1), (2, weight * 1000)])].concat()));
    }
    for function in 0..functions {
        let line = nested(4, &numbers(&[(1, id(function))]));
        out.extend(nested(4, &[numbers(&[(1, id(function))]), line].concat()));
        out.extend(nested(5, &numbers(&[(1, id(function)), (2, 5 + function as u64)])));
    }
    let strings = ["", "samples", "count", "cpu", "nanoseconds"].map(String::from).into_iter();
    out.extend(strings.chain((0..functions).map(name)).flat_map(|it| nested(6, it.as_bytes())));
    out
}

pub fn speedscope(samples: &[Sample], functions: usize) -> String {
    let profiles = samples.chunks(7).map(|samples| {
        let (stacks, weights): (Vec<_>, Vec<_>) = samples.iter().cloned().unzip();
        json!({"type": "sampled", "unit": "microseconds", "samples": stacks, "weights": weights})
    });
    let frames: Value = (0..functions).map(|it| json!({"name": name(it)})).collect();
    json!({"profiles": profiles.collect::<Value>(), "shared": {"frames": frames}}).to_string()
}

/// Each different stack with its parent and its last function, and then each sample's stack.
type StackTable = (Vec<(Option<usize>, usize)>, Vec<Option<usize>>);

fn stack_table(samples: &[Sample]) -> StackTable {
    let (mut entries, mut known) = (Vec::new(), BTreeMap::new());
    let stacks = samples.iter().map(|(stack, _)| {
        stack.iter().fold(None, |parent, &function| {
            Some(*known.entry((parent, function)).or_insert_with(|| {
                entries.push((parent, function));
                entries.len() - 1
            }))
        })
    });
    let stacks = stacks.collect();
    (entries, stacks)
}

pub fn firefox(samples: &[Sample], functions: usize) -> String {
    let (entries, stacks) = stack_table(samples);
    let (prefixes, frames): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
    let (all, weights) =
        (Vec::from_iter(0..functions), Vec::from_iter(samples.iter().map(|it| it.1)));
    let thread = json!({
        "stringArray": Vec::from_iter((0..functions).map(name)),
        "funcTable": {"name": all}, "frameTable": {"func": all},
        "stackTable": {"prefix": prefixes, "frame": frames},
        "samples": {"stack": stacks, "weight": weights, "weightType": "samples"}
    });
    json!({"meta": {"interval": 0.001, "preprocessedProfileVersion": 49}, "threads": [thread]})
        .to_string()
}

/// V8's nodes, children first, and its samples and deltas. One more sample ends the last.
fn v8(samples: &[Sample]) -> (Vec<Value>, Vec<usize>, Vec<u64>) {
    let (entries, stacks) = stack_table(samples);
    let id = |stack: Option<usize>| stack.map_or(1, |it| it + 2);
    let nodes = entries.iter().enumerate().rev().map(|(at, &(parent, function))| {
        json!({"id": id(Some(at)), "parent": id(parent), "callFrame": {"functionName": name(function)}})
    });
    let root = json!({"id": 1, "callFrame": {"functionName": "(root)"}});
    let deltas = [5].into_iter().chain(samples.iter().map(|it| it.1));
    (
        nodes.chain([root]).collect(),
        stacks.into_iter().chain([None]).map(id).collect(),
        deltas.collect(),
    )
}

pub fn cpuprofile(samples: &[Sample]) -> String {
    let (nodes, ids, deltas) = v8(samples);
    json!({"nodes": nodes, "samples": ids, "timeDeltas": deltas}).to_string()
}

/// The chunks come in reverse.
pub fn devtools(samples: &[Sample]) -> String {
    let (nodes, ids, deltas) = v8(samples);
    let chunk = |ts, data| json!({"name": "ProfileChunk", "ph": "P", "pid": 1, "id": "0x1", "ts": ts, "args": {"data": data}});
    let chunks = ids.chunks(5).zip(deltas.chunks(5)).enumerate().rev();
    let chunks = chunks.map(|(ts, (ids, deltas))| {
        chunk(ts, json!({"cpuProfile": {"samples": ids}, "timeDeltas": deltas}))
    });
    [chunk(0, json!({"cpuProfile": {"nodes": nodes}}))]
        .into_iter()
        .chain(chunks)
        .collect::<Value>()
        .to_string()
}
