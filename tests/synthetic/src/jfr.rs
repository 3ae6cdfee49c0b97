//! Writes stacks as a chunk of Java Flight Recorder, with the fewest classes that a reader needs.

use crate::protobuf::Message;
use crate::sampled::Sample;

/// Each with its fields. A field is a name and a class; `*` marks a key and `[` an array.
const CLASSES: [(&str, &[(&str, &str)]); 10] = [
    ("long", &[]),
    ("boolean", &[]),
    ("java.lang.String", &[]),
    ("jdk.types.Symbol", &[("string", "java.lang.String")]),
    ("java.lang.Class", &[("name", "*jdk.types.Symbol")]),
    ("jdk.types.Method", &[("type", "*java.lang.Class"), ("name", "*jdk.types.Symbol")]),
    ("jdk.types.StackFrame", &[("method", "*jdk.types.Method"), ("lineNumber", "long")]),
    ("jdk.types.StackTrace", &[("truncated", "boolean"), ("frames", "[jdk.types.StackFrame")]),
    ("java.lang.Thread", &[("osThreadId", "long"), ("javaName", "java.lang.String")]),
    (
        "jdk.ExecutionSample",
        &[
            ("startTime", "long"),
            ("sampledThread", "*java.lang.Thread"),
            ("stackTrace", "*jdk.types.StackTrace"),
        ],
    ),
];

/// 0 and 1 are the types of the metadata and of the constants.
fn id(class: &str) -> usize {
    2 + CLASSES.iter().position(|it| it.0 == class).unwrap()
}

pub fn name(function: usize) -> String {
    format!("shop.Cart.step{function}")
}

fn numbers(values: &[usize]) -> Vec<u8> {
    values.iter().fold(Message::default(), |bytes, &value| bytes.varint(value as u64)).0
}

fn string(text: &str) -> Vec<u8> {
    [numbers(&[3, text.len()]), text.into()].concat()
}

/// Its size takes four bytes, as Java pads it.
fn event(parts: &[Vec<u8>]) -> Vec<u8> {
    let size = 4 + parts.iter().map(Vec::len).sum::<usize>();
    let size = [0, 7, 14, 21].map(|shift| (size >> shift) as u8 & 0x7F | u8::from(shift < 21) << 7);
    [size.to_vec(), parts.concat()].concat()
}

fn metadata() -> Vec<u8> {
    let (mut strings, mut tree) = (Vec::<String>::new(), Vec::new());
    let mut element = |name: &str, attributes: &[(&str, &str)], children: usize| {
        let mut index = |text: &str| {
            strings.iter().position(|it| it == text).unwrap_or_else(|| {
                strings.push(text.to_owned());
                strings.len() - 1
            })
        };
        tree.extend([index(name), attributes.len()]);
        tree.extend(attributes.iter().flat_map(|(key, value)| [index(key), index(value)]));
        tree.push(children);
    };
    element("root", &[], 1);
    element("metadata", &[], CLASSES.len());
    for (class, fields) in CLASSES {
        element("class", &[("name", class), ("id", &id(class).to_string())], fields.len());
        for (name, class) in fields {
            let id = id(class.trim_start_matches(['*', '['])).to_string();
            let mut attributes = vec![("name", *name), ("class", &id)];
            attributes.extend(class.starts_with('*').then_some(("constantPool", "true")));
            attributes.extend(class.starts_with('[').then_some(("dimension", "1")));
            element("field", &attributes, 0);
        }
    }
    let table = strings.iter().flat_map(|it| string(it)).collect();
    event(&[numbers(&[0, 0, 0, 0, strings.len()]), table, numbers(&tree)])
}

/// An event with one pool, whose keys count from 1.
fn pool(class: &str, values: Vec<Vec<u8>>) -> Vec<u8> {
    let header = numbers(&[1, 0, 0, 0, 0, 1, id(class), values.len()]);
    let keyed = (1..).zip(values).flat_map(|(key, value)| [numbers(&[key]), value].concat());
    event(&[header, keyed.collect()])
}

/// The chunk begins at `start_second`. Stack `i` is sampled as often as its weight says, `i` ms
/// later, on the thread `worker {i % 2}`. A function runs in the line of its depth, and a stack
/// of 64 frames has been cut there.
pub fn chunk(samples: &[Sample], functions: usize, start_second: u64) -> Vec<u8> {
    let stack = |(stack, _): &Sample| {
        let frames = stack.iter().enumerate().rev().flat_map(|(depth, it)| [it + 1, depth + 1]);
        numbers(&[vec![usize::from(stack.len() == 64), stack.len()], frames.collect()].concat())
    };
    let symbols = (0..functions).map(|it| format!("step{it}")).chain(["shop/Cart".to_owned()]);
    let thread = |it: usize| [numbers(&[700 + it]), string(&format!("worker {it}"))].concat();
    let mut events = vec![
        metadata(),
        pool("jdk.types.Symbol", symbols.map(|it| string(&it)).collect()),
        pool("java.lang.Class", vec![numbers(&[functions + 1])]),
        pool("jdk.types.Method", (1..=functions).map(|it| numbers(&[1, it])).collect()),
        pool("java.lang.Thread", vec![thread(0), thread(1)]),
        pool("jdk.types.StackTrace", samples.iter().map(stack).collect()),
    ];
    for (index, &(_, weight)) in samples.iter().enumerate() {
        let fields = numbers(&[id("jdk.ExecutionSample"), index, 1 + index % 2, 1 + index]);
        events.push(event(&[fields]).repeat(weight as usize));
    }
    let events = events.concat();
    let longs = [68 + events.len() as u64, 0, 68, start_second * 1_000_000_000, 0, 0, 1000];
    [b"FLR\0\0\x02\0\x01", &longs.map(u64::to_be_bytes).concat()[..], &[0, 0, 0, 1], &events]
        .concat()
}
