//! What a Rust programmer would write without selftime.

use std::borrow::Cow;
use std::fs::File;
use std::hint::black_box;
use std::io::{BufRead, BufReader};

use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};

use crate::Result;

pub fn textbook(path: &str) -> Result<()> {
    let (mut times, mut stack, mut previous) = (Vec::<u64>::new(), Vec::<usize>::new(), 0);
    for line in BufReader::new(File::open(path)?).lines() {
        let line = line?;
        let mut parts = line.split(':');
        let mut part = || parts.next().ok_or("too few parts");
        let (id, kind, time): (usize, _, u64) = (part()?.parse()?, part()?, part()?.parse()?);
        if id >= times.len() {
            times.resize(id + 1, 0);
        }
        if kind == "start" {
            if let Some(&top) = stack.last() {
                times[top] += time - previous;
            }
            stack.push(id);
            previous = time;
        } else {
            times[stack.pop().ok_or("an end without a start")?] += time - previous + 1;
            previous = time + 1;
        }
    }
    println!("{times:?}");
    Ok(())
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "only the parsing is timed")]
struct Event<Name> {
    name: Name,
    ph: char,
    ts: f64,
    dur: Option<f64>,
    pid: u32,
    tid: u32,
}

#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

/// Parses each event of an array and keeps none.
struct Count<Name>(fn(&Name) -> usize);

impl<'a, Name: Deserialize<'a>> Visitor<'a> for Count<Name> {
    type Value = u64;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an array of events")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut events: A) -> std::result::Result<u64, A::Error> {
        let mut count = 0;
        while let Some(event) = events.next_element::<Event<Name>>()? {
            black_box(self.0(&black_box(event).name));
            count += 1;
        }
        Ok(count)
    }
}

/// In bounded memory.
pub fn serde_from_reader(path: &str) -> Result<()> {
    let mut parser = serde_json::Deserializer::from_reader(BufReader::new(File::open(path)?));
    println!("{}", parser.deserialize_seq(Count(String::len))?);
    Ok(())
}

/// With the whole file in memory and the names borrowed from it.
pub fn serde_from_slice(path: &str) -> Result<()> {
    let text = std::fs::read_to_string(path)?;
    println!(
        "{}",
        serde_json::Deserializer::from_str(&text)
            .deserialize_seq(Count(|name: &Borrowed<'_>| name.0.len()))?
    );
    Ok(())
}
