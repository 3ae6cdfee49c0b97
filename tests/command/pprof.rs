//! pprof profiles with labels, negative values and frames to drop, and those that blow up.

use serde_json::{Value, json};

use crate::sampled::times;
use crate::support::{Sandbox, top};
use crate::synthetic::protobuf::{nested, numbers};

/// Builds `profile.proto`, with `cpu` in nanoseconds as its first sample type.
pub struct Pprof {
    fields: Vec<u8>,
    strings: Vec<String>,
}

impl Pprof {
    pub fn new() -> Self {
        let mut profile = Self { fields: Vec::new(), strings: vec![String::new()] };
        profile.sample_type("cpu", "nanoseconds");
        profile
    }

    pub fn string(&mut self, text: &str) -> u64 {
        self.strings.push(text.to_owned());
        self.strings.len() as u64 - 1
    }

    fn sample_type(&mut self, name: &str, unit: &str) {
        let fields = numbers(&[(1, self.string(name)), (2, self.string(unit))]);
        self.fields.extend(nested(1, &fields));
    }

    pub fn function(&mut self, id: u64, name: u64, first_line: u64) {
        self.fields.extend(nested(5, &numbers(&[(1, id), (2, name), (5, first_line)])));
    }

    /// `functions` are ids, innermost first.
    pub fn location(&mut self, id: u64, functions: &[u64]) {
        let lines = functions.iter().flat_map(|&function| nested(4, &numbers(&[(1, function)])));
        self.fields.extend(nested(4, &[numbers(&[(1, id)]), lines.collect()].concat()));
    }

    /// A function and a location for each name, with ids from 1.
    fn with_functions(mut self, names: &[&str]) -> Self {
        for (id, name) in (1..).zip(names) {
            let name = self.string(name);
            self.function(id, name, 0);
            self.location(id, &[id]);
        }
        self
    }

    /// `locations` are ids, innermost first. Each label is its fields.
    pub fn sample(&mut self, locations: &[u64], values: &[i64], labels: &[&[(u64, u64)]]) {
        let locations = locations.iter().map(|&id| (1, id));
        let values = values.iter().map(|value| (2, value.cast_unsigned()));
        let mut sample = numbers(&locations.chain(values).collect::<Vec<_>>());
        sample.extend(labels.iter().flat_map(|label| nested(3, &numbers(label))));
        self.fields.extend(nested(2, &sample));
    }

    pub fn bytes(&self) -> Vec<u8> {
        let strings = self.strings.iter().flat_map(|text| nested(6, text.as_bytes()));
        self.fields.iter().copied().chain(strings).collect()
    }
}

#[test]
fn negative_values_are_taken_from_the_same_function_wherever_it_is_called() {
    let mut profile = Pprof::new().with_functions(&["f", "old", "new", "shrunk"]);
    profile.location(5, &[1]);
    profile.sample(&[1, 3], &[90], &[]);
    profile.sample(&[5, 3], &[-10], &[]);
    profile.sample(&[1, 2], &[-30], &[]);
    profile.sample(&[4], &[-7], &[]);
    let run = top("", profile.bytes());
    assert_eq!(times(&run), json!([["f", 50, 50], ["new", 0, 50]]));
    assert_eq!(run.says(&["1 function(s) add up to less than nothing"]).problems(), "");
}

/// `grab` is inlined into `load` at location 5, and one stack begins with a frame to drop.
fn with_frames_to_drop() -> Vec<u8> {
    let mut profile = Pprof::new().with_functions(&["main", "load", "grab(int)", "grab_kept"]);
    profile.location(5, &[3, 2]);
    profile.sample(&[4, 3, 2, 1], &[1], &[]);
    profile.sample(&[5, 1], &[20], &[]);
    profile.sample(&[4, 1], &[300], &[]);
    profile.sample(&[2, 3], &[4000], &[]);
    let patterns = numbers(&[(7, profile.string("grab.*")), (8, profile.string(".*kept"))]);
    profile.fields.extend(patterns);
    profile.bytes()
}

#[test]
fn frames_are_dropped_below_the_first_that_is_kept() {
    let run = top("", with_frames_to_drop());
    assert_eq!(
        times(run.says(&["2 stack(s)", "drop_frames"])),
        json!([
            ["load", 4021, 4021],
            ["grab_kept", 300, 300],
            ["grab(int)", 0, 4000],
            ["main", 0, 321]
        ])
    );
}

#[test]
fn labels_are_arguments_beside_the_name() {
    let mut profile = Pprof::new().with_functions(&["f", "main"]);
    let [route, cart, size] = ["route", "/cart", "size"].map(|text| profile.string(text));
    profile.sample(&[1, 2], &[5], &[&[(1, route), (2, cart)], &[(1, size), (3, 64)]]);
    profile.sample(&[1, 2], &[3], &[]);
    let by = |keys: &str| top(&format!("--by {keys}"), profile.bytes());
    assert_eq!(times(&by("arg:size")), json!([["64", 5, 5], ["(none)", 3, 3]]));
    let both = times(&by("arg:route,name"));
    assert_eq!((&both[0], &both[2]), (&json!(["/cart: f", 5, 5]), &json!(["/cart: main", 0, 5])));
    by("arg:rout").says(&["matches nothing", "arg:route"]);
}

#[test]
fn a_type_whose_values_are_all_zero_is_shown_only_on_request() {
    let mut profile = Pprof::new().with_functions(&["f"]);
    profile.sample_type("delay", "nanoseconds");
    profile.sample(&[1], &[5, 0], &[]);
    assert_eq!(
        times(top("", profile.bytes()).says(&["`delay` is 0", "`cpu`"])),
        json!([["f", 5, 5]])
    );
    let asked = Sandbox::new().pipe("--sample-type delay", profile.bytes());
    assert!(!asked.says(&["every sample weighs 0"]).err.contains("filters"));
}

#[test]
#[ignore = "needs Go"]
fn pprof_drops_and_subtracts_the_same() {
    let negative = std::fs::read(crate::answers::data("sample-writers/negative.pb.gz")).unwrap();
    for bytes in [with_frames_to_drop(), negative] {
        let sandbox = Sandbox::new().with("p", &bytes);
        let theirs = sandbox.shell("go tool pprof -top -nodefraction=0 -symbolize=none -unit=ns p");
        let rows = theirs.ok().lines().skip_while(|line| !line.contains("flat%")).skip(1);
        let row = |line: &str| {
            let cells: Vec<_> = line.split_whitespace().collect();
            let time = |at: usize| cells[at].trim_end_matches("ns").parse::<u64>().unwrap();
            json!([cells[5], time(0), time(3)])
        };
        assert_eq!(times(&top("", &bytes)), rows.map(row).collect::<Value>());
    }
}
