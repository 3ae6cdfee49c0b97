//! Sampled profiles and cProfile's sums, as real tools write them.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::answers::{data, public_traces};
use crate::support::{CLASSIC, Run, Sandbox, chrome, pick, rows, top};

/// Each recording, with its unit and its number of samples.
const RECORDINGS: [(&str, &str, Option<u64>); 10] = [
    ("node-maze.cpuprofile", "ns", Some(1271)),
    ("chromium-maze.trace.gz --samples", "ns", Some(1987)),
    ("go-routes.pb.gz", "ns", Some(145)),
    ("pyspy-raw-board.folded", "samples", Some(1590)),
    ("pyspy-board.speedscope.json", "ns", Some(362)),
    ("perf-graph-sorts.txt.gz", "ns", Some(266)),
    ("perf-flat-sorts.txt", "ns", Some(538)),
    ("perf-dwarf-sorts.txt.gz", "ns", Some(119)),
    ("samply-sorts.profile.gz", "ns", Some(266)),
    ("cprofile-board.pstats", "ns", None),
];

pub fn with_recordings() -> Sandbox {
    let sandbox = Sandbox::new();
    for (arguments, ..) in RECORDINGS {
        let name = arguments.split(' ').next().unwrap();
        sandbox.write(name, fs::read(data("sampled").join(name)).unwrap());
    }
    sandbox
}

fn figures(document: &Value) -> Value {
    pick(document, "functions", &["name", "calls", "self", "total"])
}

/// By falling self time: name, self and total.
pub fn times(run: &Run) -> Value {
    pick(&run.json(), "functions", &["name", "self", "total"])
}

fn expected(recording: &str) -> Vec<Value> {
    let stem = recording.split('.').next().unwrap();
    let text = fs::read_to_string(data(&format!("sampled/{stem}.answer.tsv"))).unwrap();
    let row = |line: &str| {
        let cells: Vec<_> = line.split('\t').collect();
        let calls = if cells[1].is_empty() { "null" } else { cells[1] };
        serde_json::from_str(&format!("[\"{}\",{calls},{},{}]", cells[0], cells[2], cells[3]))
            .unwrap()
    };
    let mut rows: Vec<Value> = text.lines().skip(1).map(row).collect();
    rows.sort_by_key(|row| {
        (std::cmp::Reverse(row[2].as_u64()), row[0].as_str().map(str::to_owned))
    });
    rows
}

/// The self times of rows as `figures` gives them, added up under what `merged` makes of their names.
fn self_times(rows: &Value, merged: impl Fn(&str) -> String) -> BTreeMap<String, u64> {
    let mut sums = BTreeMap::new();
    for row in rows.as_array().unwrap() {
        *sums.entry(merged(row[0].as_str().unwrap())).or_default() += row[2].as_u64().unwrap();
    }
    sums
}

/// `work (a.py)` of `work (a.py:3)`.
fn without_line(name: &str) -> String {
    name.rsplit_once(':').map_or(name.to_owned(), |(rest, _)| format!("{rest})"))
}

#[test]
fn every_recording_gives_its_answer_and_so_does_its_saved_profile() {
    let sandbox = with_recordings();
    for (input, unit, samples) in RECORDINGS {
        let found = sandbox.json(input);
        // The answers go by name alone, and the functions that a rename matches lose their places.
        let by_name = sandbox.json(&format!(r"{input} --rename ^(\[unknown\]|.+).*=>$1"));
        match input {
            _ if input.starts_with("pyspy-raw") => assert_eq!(
                self_times(&figures(&by_name), without_line),
                self_times(&json!(expected(input)), without_line)
            ),
            // The C library has names if this machine has the one that was recorded.
            _ if input.starts_with("samply") => {
                let answer = expected(input);
                let is_in_answer = |name: &str| answer.iter().any(|row| row[0] == name);
                let known = |name: &str| {
                    if is_in_answer(name) && !name.starts_with("0x") {
                        name.to_owned()
                    } else {
                        String::new()
                    }
                };
                assert_eq!(
                    self_times(&figures(&by_name), known),
                    self_times(&json!(answer), known)
                );
            }
            _ => assert_eq!(figures(&by_name), json!(expected(input)), "{input}"),
        }
        assert_eq!((&found["unit"], found["samples"].as_u64()), (&json!(unit), samples), "{input}");
        assert_eq!(found["problems"], json!([]), "{input}");
        assert_eq!(sandbox.json(&format!("{input} --jobs 1 --memory 1KB")), found, "{input}");
        sandbox.run(&format!("export {input} -o saved.selftime")).ok();
        assert_eq!(sandbox.json("saved.selftime"), found, "{input}");
    }
}

#[test]
fn our_exports_read_back_to_the_same_times() {
    let sandbox = with_recordings()
        .with("trace", chrome(&[("main", 0, 90), ("f", 10, 40), ("f", 20, 30), ("g", 50, 51)]))
        .with("flat", chrome(&[("f", 0, 9), ("g", 10, 12)]))
        .with("log", CLASSIC);
    for input in [
        "trace",
        "flat",
        "log",
        "node-maze.cpuprofile",
        "go-routes.pb.gz",
        "pyspy-raw-board.folded",
    ] {
        let original = sandbox.run(&format!("{input} --format json"));
        for kind in ["folded", "pb.gz"] {
            sandbox.run(&format!("export {input} -o out.{kind}")).ok();
            let back = sandbox.run(&format!("out.{kind} --format json"));
            assert_eq!(times(&back), times(&original), "{input} as {kind}");
            for key in ["unit", "measure"] {
                assert_eq!(back.json()[key], original.json()[key], "{input} as {kind}");
            }
        }
    }
    assert_eq!(sandbox.json("out.pb.gz")["samples"], sandbox.json("out.folded")["samples"]);
}

#[test]
fn a_table_of_samples_without_stacks_has_no_totals() {
    let sandbox = Sandbox::new().with("flat", "f 3\ng 1\n").with("deep", "g;f 3\n");
    assert!(!sandbox.run("flat --from folded").ok().contains("total"));
    sandbox.run("deep").prints(&["total"]);
}

#[test]
fn unknown_calls_are_null_for_programs_and_absent_for_people() {
    let sandbox = Sandbox::new().with("a", "main;f 3\nmain 1\n").with("b", "main;f 4\n");
    for view in ["a", "tree a", "tree a --inverted", "callers f a", "diff a b"] {
        for format in ["table", "markdown"] {
            let text =
                sandbox.run(&format!("{view} --format {format}")).ok().replace("Nothing calls", "");
            assert!(
                text.contains('3') && !text.contains("call ") && !text.contains("calls"),
                "{text}"
            );
        }
        let text = sandbox.json(view).to_string();
        let values = text.split("\"calls").skip(1).map(|rest| rest.split_once(':').unwrap().1);
        assert!(values.clone().count() > 0 && values.into_iter().all(|it| it.starts_with("null")));
    }
    assert_eq!(sandbox.run("a --format csv").ok(), "name,calls,self,total\nf,,3,3\nmain,,1,4\n");
    sandbox.run("a").prints(&["\n4 samples in 2 functions.\n"]);
    sandbox.run("export a -o a.svg").ok();
    assert!(sandbox.text("a.svg").contains("f: total 3 samples (75.0%), self 3 samples</title>"));
}

#[test]
fn an_option_that_needs_what_the_input_lacks_says_so() {
    let sandbox = with_recordings();
    sandbox.run("export go-routes.pb.gz -o saved.selftime").ok();
    for (arguments, parts) in [
        ("go-routes.pb.gz --since 1ms", ["--since", "timestamps"]),
        ("pyspy-raw-board.folded --thread 1", ["--thread", "threads"]),
        ("node-maze.cpuprofile --by thread", ["--by", "threads"]),
        ("perf-flat-sorts.txt --columns p99", ["percentile", "single calls"]),
        ("saved.selftime --columns pauses", ["pauses", "single calls"]),
        ("perf-flat-sorts.txt --sort calls", ["`calls`", "samples"]),
        ("perf-flat-sorts.txt --category cpu", ["--category", "categories"]),
        ("calls step perf-flat-sorts.txt", ["samples", "single calls"]),
        ("explain perf-flat-sorts.txt", ["samples", "starts and ends"]),
        ("threads perf-flat-sorts.txt", ["samples", "timeline"]),
        ("go-routes.pb.gz --sample-type heap", ["`heap`", "`samples`, `cpu`"]),
        ("perf-flat-sorts.txt --sample-type cycles", ["`cycles`", "`cpu-clock`"]),
        ("saved.selftime --sample-type delay", ["--sample-type", "saved profile"]),
        ("node-maze.cpuprofile --sample-type cpu", ["--sample-type", "no types"]),
        ("tree cprofile-board.pstats", ["callers", "no call tree"]),
        ("export cprofile-board.pstats -o a.svg", ["callers", "no call tree"]),
        ("cprofile-board.pstats --hide safe", ["--hide", "whole stacks"]),
    ] {
        sandbox.run(arguments).refuses(&parts);
    }
    top("--samples", CLASSIC).refuses(&["--samples", "no samples"]);
    top("--samples", chrome(&[("f", 0, 1)])).refuses(&["--samples", "no samples"]);
}

#[test]
fn a_heap_profile_of_v8_is_not_taken_for_a_cpu_profile() {
    let heap =
        r#"{"head":{"callFrame":{"functionName":"(root)"},"selfSize":0,"id":1},"samples":[]}"#;
    top("", heap).refuses(&["heap profile", "--cpu-prof"]);
}

#[test]
fn pprof_profiles_that_are_joined_in_one_file_are_refused() {
    let profile = fs::read(data("sampled/go-routes.pb.gz")).unwrap();
    top("", profile.repeat(2)).refuses(&["joined", "a file of its own"]);
}

#[test]
fn samples_are_neither_added_to_other_figures_nor_compared_with_them() {
    let cycles = "app 1 1.5: 900 cycles:u: 1f f+0x1 (/app)\n";
    let sandbox = with_recordings().with("cycles", cycles).with("trace", chrome(&[("f", 0, 1)]));
    for (pair, parts) in [
        ("trace node-maze.cpuprofile", ["traced wall time", "samples"]),
        ("trace cprofile-board.pstats", ["traced wall time", "sums by function"]),
        ("pyspy-raw-board.folded go-routes.pb.gz", ["units differ", "ns and samples"]),
        ("pyspy-raw-board.folded cycles", ["running time", "`cycles`"]),
    ] {
        sandbox.run(pair).refuses(&parts);
        sandbox.run(&format!("diff {pair}")).refuses(&parts);
    }
    let slices = sandbox.run("chromium-maze.trace.gz --format json");
    assert_eq!(slices.says(&["--samples counts them"]).json()["measure"], "wall-time");
    sandbox.run("cycles").prints(&["900 cycles in 1 function, from 1 sample."]);
}

#[test]
fn threads_and_windows_part_the_samples() {
    let sandbox = with_recordings();
    let covered = |arguments: String| sandbox.json(&arguments)["covered"].as_u64().unwrap();
    for (input, thread) in [
        ("perf-graph-sorts.txt.gz", "prime~worker~1"),
        ("samply-sorts.profile.gz", "prime~worker~1"),
        ("chromium-maze.trace.gz --samples", "3493"),
        ("pyspy-board.speedscope.json", "1"),
    ] {
        let (all, one) = (covered(input.into()), covered(format!("{input} --thread {thread}")));
        let threads = sandbox.json(&format!("{input} --by thread"));
        assert!(0 < one && one < all && threads["covered"] == all, "{input}");
        assert!(rows(&threads, "functions").iter().any(|row| row["self"] == one), "{input}");
        let [early, late] = ["until", "since"].map(|end| covered(format!("{input} --{end} 200ms")));
        assert!(early > 0 && late > 0 && early + late == all, "{input}");
    }
    let keyed = sandbox.json("perf-graph-sorts.txt.gz --by thread,name");
    assert_eq!(keyed["functions"][0]["by"]["name"], "step");
    let objects = sandbox.run("perf-flat-sorts.txt --by arg:object");
    objects.prints(&["/opt/demo/sorts", "[kernel.kallsyms]"]);
}

#[test]
fn perf_counts_one_event() {
    let text = "# header\na 1/1 [0] 0.0: PERF_RECORD_COMM: a:1/1\na 1/1 [0] 1.0: 5 cycles:\n\t1 f+0x1 (/a)\n\t2 main (/a)\n\n\
        a 1/2 [0] 1.1: 7 instructions:\n\t2 main (/a)\n\na 1/1 [1] 1.2: 6 cycles:\n\t2 main (/a)\n\n";
    let first = top("", text);
    assert_eq!(
        times(first.says(&["1 sample(s) of `instructions`"])),
        json!([["main", 6, 11], ["f", 5, 5]])
    );
    assert_eq!(times(&top("--sample-type instructions", text)), json!([["main", 7, 7]]));
    assert_eq!(top("--sample-type instructions --since 50ms", text).json()["covered"], 7);
    assert_eq!(top("--process a", text).json()["sample_type"], "cycles");
    let cut = top("", &text[..text.len() - 4]);
    assert_eq!((cut.problems(), &cut.json()["covered"]), ("truncated 1".into(), &json!(5)));
    let counted = top("", "a 1 1.0: cpu-clock: 1 f (/a)\na 1 1.1: cpu-clock: 1 f (/a)").json();
    assert_eq!((&counted["unit"], &counted["covered"]), (&json!("samples"), &json!(2)));
}

#[test]
fn perf_counts_an_event_on_every_kind_of_core() {
    let text = "a 1 1.0: 5 cpu_atom/cycles/P: 1 f (/a)\na 1 1.1: 7 cpu_core/cycles/P: 1 f (/a)\n\
        a 1 1.2: 9 cpu_core/instructions/P: 1 f (/a)\n";
    let all = top("", text).says(&["1 sample(s) of `cpu_core/instructions/P`"]).json();
    assert_eq!((&all["covered"], &all["sample_type"]), (&json!(12), &json!("cycles")));
    for (event, covered) in [("cycles", 12), ("cpu_atom/cycles/P", 5), ("instructions", 9)] {
        assert_eq!(top(&format!("--sample-type {event}"), text).json()["covered"], covered);
    }
}

#[test]
fn perf_may_sample_a_worker_before_its_main_thread() {
    let text =
        "work 5/6 1.0: 1 e: 1 f (/a)\napp 5/5 1.1: 2 e: 1 f (/a)\nwork 5/6 1.2: 4 e: 1 g (/a)\n";
    assert_eq!(times(&top("--by process", text)), json!([["pid 5", 7, 7]]));
    assert_eq!(top("--process app", text).says(&["left out 1 sample", "pid"]).json()["covered"], 6);
    let by_id = top("--process 5", text);
    assert!(by_id.json()["covered"] == 7 && !by_id.err.contains("left out"));
}

#[test]
fn symbols_name_only_the_addresses_of_their_own_library() {
    let nm = "0000000000000000 T everything\n0000000000f00000 T end\n";
    let sandbox = with_recordings().with("any.txt", nm).with("libc.so.6.nm", nm);
    let own = |symbols: &str| {
        let found =
            sandbox.json(&format!("samply-sorts.profile.gz {symbols} --by arg:object,name"));
        let names = rows(&found, "functions").iter().map(|row| row["name"].as_str().unwrap());
        names.filter(|name| name.ends_with(": everything")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(own(""), "");
    assert_eq!(own("--symbols any.txt"), "sorts: everything");
    assert_eq!(own("--symbols libc.so.6.nm"), "libc.so.6: everything");
}

#[test]
fn firefox_may_share_its_tables_and_weigh_bytes() {
    let file = json!({
        "meta": {"preprocessedProfileVersion": 60, "interval": 1},
        "shared": {"stringArray": ["main", "f"], "funcTable": {"name": [0, 1]},
            "frameTable": {"func": [0, 1]}, "stackTable": {"prefix": [null, 0], "frame": [0, 1]}},
        "threads": [{"samples": {"stack": [1, null, 0], "weight": [2048, 1, 1024], "weightType": "bytes"}}]
    });
    let run = Sandbox::new().pipe("", file.to_string());
    run.prints(&["2.00 KiB", "3.00 KiB in 2 functions, from an unknown number"])
        .says(&["no stack"]);
}

#[test]
fn cprofile_has_callers_and_can_be_renamed() {
    let sandbox = with_recordings();
    sandbox.run("export cprofile-board.pstats -o saved.selftime").ok();
    let callers = ["cprofile-board.pstats", "saved.selftime"].map(|input| {
        let renamed = sandbox.run(&format!("callers safe {input} --rename ~\\(.*=> --format json"));
        renamed.is_quiet().json()
    });
    assert_eq!(callers[0], callers[1]);
    assert_eq!(
        pick(&callers[0], "callers", &["name", "calls", "time"]),
        json!([["<listcomp>", 15720, 102_710_870]])
    );
    let filters = "--rename safe=>x";
    sandbox.run("export cprofile-board.pstats --by file,name -o keyed.selftime").ok();
    assert_eq!(
        sandbox.json(&format!("keyed.selftime {filters}")),
        sandbox.json(&format!("cprofile-board.pstats --by file,name {filters}"))
    );
    let twice = sandbox.json("callers safe~( cprofile-board.pstats saved.selftime");
    assert_eq!(twice["callers"][0]["calls"], 2 * 15720);
}

#[test]
fn a_second_cprofile_in_one_file_is_not_dropped() {
    let one = fs::read(data("sampled/cprofile-board.pstats")).unwrap();
    top("", one.repeat(2)).refuses(&["goes on after its end", "a file of its own"]);
    assert_eq!(top("", [&one[..], b"\n"].concat()).json(), top("", &one).json());
}

#[test]
fn speedscope_reports_stacks_without_weights_and_weights_without_stacks() {
    let whole = json!({"type": "sampled", "unit": "none", "samples": [[0]], "weights": [3]});
    for damaged in [
        json!({"type": "sampled", "unit": "none", "samples": [[0], [0]]}),
        json!({"type": "sampled", "unit": "none", "samples": [], "weights": [4, 5]}),
    ] {
        let file = json!({"shared": {"frames": [{"name": "f"}]}, "profiles": [whole, damaged]});
        let run = top("", file.to_string());
        assert_eq!(times(&run), json!([["f", 3, 3]]));
        assert_eq!(run.problems(), "invalid-event 2");
    }
}

#[test]
fn joined_folded_files_may_each_have_a_byte_order_mark() {
    let run = top("", "\u{FEFF}main;f 2\n".repeat(2));
    assert_eq!(times(&run), json!([["f", 4, 4], ["main", 0, 4]]));
}

#[test]
fn a_directory_with_traces_and_sampled_profiles_needs_a_format() {
    let sandbox = with_recordings();
    sandbox.shell("mkdir all; mv *.* all; rm all/chromium*").ok();
    sandbox.write("all/trace.json", chrome(&[("f", 0, 7)]));
    sandbox.run("all").refuses(&["1 chrome", "3 perf", "1 pprof", "--from"]);
    assert_eq!(figures(&sandbox.json("all --from pprof")), json!(expected("go-routes")));
    sandbox.shell("mkdir perf; mv all/perf* perf").ok();
    assert_eq!(sandbox.json("perf")["measure"], "samples");
}

#[test]
#[ignore = "needs the public traces"]
fn public_sampled_profiles_are_read() {
    let folder = public_traces();
    let run =
        |name: &str, flags| top(flags, fs::read(folder.join("speedscope").join(name)).unwrap());
    let simple = json!([["b", 5, 14], ["c", 5, 5], ["d", 4, 4], ["a", 0, 14]]);
    for ending in ["", "-crlf", "-utf16-le", "-utf16-be", "-with-invalids"] {
        assert_eq!(times(&run(&format!("stackcollapse/simple{ending}.txt"), "")), simple);
    }
    for (name, flags, first, problems) in [
        ("stackcollapse/simple-with-invalids.txt", "", "b", "invalid-event 2"),
        ("stackcollapse/recursion.txt", "", "b", ""),
        ("speedscope/0.1.2/simple-sampled.speedscope.json", "", "b", ""),
        ("speedscope/0.6.0/two-sampled.speedscope.json", "", "b", ""),
        ("node/10.11.0/example.cpuprofile", "", "d", ""),
        ("Chrome/65/simple.cpuprofile", "", "d", ""),
        ("Chrome/69/simple.json.gz", "--samples", "gamma", ""),
        ("Chrome/116/Trace-20230603T221323.json.gz", "--samples", "(program)", ""),
        ("Chrome/141/no-arg-data.json", "--samples", "(program)", "invalid-event 5"),
        ("trace-event/simple-with-samples.json", "--samples", "function1", ""),
    ] {
        let run = run(name, flags);
        assert!(times(&run)[0][0].as_str().unwrap().starts_with(first), "{name}: {}", run.out);
        assert_eq!(run.problems(), problems, "{name}");
    }
}
