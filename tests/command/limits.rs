//! The stated limits hold, and past them the refusal is clear. All of it runs in an address space
//! of 1 GB. A quadratic algorithm would keep these tests from ending.
#![cfg(target_os = "linux")]

use crate::pprof::Pprof;
use crate::support::{Run, Sandbox, chrome_of, gzip, rows, workload};

fn capped(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    Sandbox::new().with("input", input).shell(&format!("ulimit -v 1000000; selftime {arguments}"))
}

fn top(input: impl AsRef<[u8]>) -> Run {
    capped("input --format json --limit 3", input)
}

fn each(count: u64, text: impl Fn(u64) -> String) -> String {
    (0..count).map(text).collect()
}

fn edge(phase: char, name: &str, time: u64) -> String {
    format!(r#"{{"ph":"{phase}","name":"{name}","ts":{time}}},"#)
}

#[test]
fn a_million_calls_deep() {
    const DEPTH: u64 = 1_000_000;
    let log = each(DEPTH, |at| format!("{}:start:{at}\n", at % 2))
        + &each(DEPTH, |at| format!("{}:end:{}\n", 1 - at % 2, DEPTH + at));
    top(&log).gives(
        &[("0", [DEPTH / 2, DEPTH, 2 * DEPTH]), ("1", [DEPTH / 2, DEPTH, 2 * DEPTH - 2])],
        "",
    );
    capped("tree input", &log).exits(0).prints(&["0 [500000 deep]"]);
    capped("tree input --inverted --depth 3", &log).exits(0);
    assert_eq!(
        capped("callers 1 input --format json", &log).json()["callers"][0]["time"],
        2 * DEPTH - 2
    );
    let exports = "export input -o a.html; selftime export input -o a.svg; \
        selftime export input -o a.selftime; selftime a.selftime --format list";
    assert_eq!(capped(exports, &log).ok(), "[1000000, 1000000]\n");
    capped("export input -o a.folded", &log).refuses(&["limit", "--rename"]);
}

#[test]
fn a_hundred_thousand_tracks() {
    let event = |tid| format!(r#"{{"ph":"X","name":"f","pid":1,"tid":{tid},"ts":0,"dur":1}},"#);
    top(format!("[{}", each(100_000, event)))
        .gives(&[("f", [100_000, 100_000_000, 100_000_000])], "");
}

#[test]
fn five_million_names() {
    let log = each(5_000_000, |id| format!("f{id}:start:{id}\nf{id}:end:{id}\n"));
    capped("input", log).exits(0).prints(&["in 5000000 functions"]);
}

#[test]
fn running_out_of_memory_is_an_error_wherever_it_happens() {
    let log = each(300_000, |id| format!("f{id}:start:{id}\nf{id}:end:{id}\n"));
    let sandbox = Sandbox::new().with("log", log);
    for job in ["tree log --inverted", "export log -o out.pb.gz", "diff log log"] {
        // Each step gets further before it fails.
        let fits = |megabytes: &u32| {
            let run = sandbox.shell(&format!("ulimit -v {megabytes}000; selftime {job}"));
            if run.code != Some(0) {
                run.refuses(&["memory"]);
                assert_eq!(sandbox.file_names(), ["log"]);
            }
            run.code == Some(0)
        };
        assert!((30..1000).step_by(15).find(fits).is_some_and(|needed| needed > 30), "{job}");
        sandbox.shell("rm -f out.pb.gz");
    }
}

#[test]
fn a_job_that_fits_does_so_on_any_number_of_threads() {
    let (calls, answer) = workload(3, 150_000);
    let sandbox = Sandbox::new().with("trace", chrome_of(&calls));
    for kilobytes in [100_000, 1_000_000] {
        let script = format!("ulimit -v {kilobytes}; cat trace | selftime -j32 --format json");
        assert_eq!(sandbox.shell(&script).answer(), answer);
    }
}

#[test]
fn one_event_of_64_megabytes_and_arguments_nested_200_deep() {
    let event = |argument: String| {
        format!(r#"[{{"ph":"X","name":"f","ts":0,"args":{{"a":{argument}}},"dur":1}}]"#)
    };
    let nested = format!("{}1{}", r#"[{"a":"#.repeat(100), "}]".repeat(100));
    for argument in [format!("\"{}\"", "x".repeat(64 << 20)), nested] {
        top(event(argument)).gives(&[("f", [1, 1000, 1000])], "");
    }
}

#[test]
fn stray_ends_on_a_deep_stack() {
    const COUNT: u64 = 300_000;
    let log = each(COUNT, |at| format!("0:start:{at}\n"))
        + &each(COUNT, |at| format!("1:end:{}\n", COUNT + at));
    let events =
        each(COUNT, |at| edge('B', "a", at)) + &each(COUNT, |at| edge('E', "b", COUNT + at / 2));
    for input in [log, format!("[{events}")] {
        assert_eq!(top(input).problems(), "unmatched-end 300000, unclosed-call 300000");
    }
}

#[test]
fn a_staircase_of_overlapping_calls() {
    const STEPS: u64 = 300_000;
    let event = |at| format!(r#"{{"ph":"X","name":"f{at}","ts":{at},"dur":{STEPS}}},"#);
    let result = top(format!("[{}", each(STEPS, event))).json();
    assert_eq!(result["covered"], (2 * STEPS - 1) * 1000);
    assert_eq!(rows(&result, "functions")[0]["self"], STEPS * 1000);
    assert_eq!(result["problems"][0]["kind"], "overlap");
}

#[test]
fn endless_input_is_refused() {
    for start in [
        "0:start:0\\n",
        "[{\"ph\":\"X\",\"name\":\"",
        "time,event,function\\n",
        "{\"traceEvents\":[],\"a\":\"",
    ] {
        let script =
            format!("ulimit -v 1000000; selftime < <(printf '{start}'; tr '\\0' x < /dev/zero)");
        Sandbox::new().shell(&script).refuses(&["limit"]);
    }
}

#[test]
fn five_million_brackets_are_refused() {
    let brackets = "[".repeat(5_000_000);
    top(&brackets).exits(2);
    top(format!(r#"[{{"ph":"X","ts":0,"args":{brackets}"#)).exits(2);
    top(format!(r#"{{"a":{brackets}"#)).exits(2);
}

#[test]
fn a_bomb_of_blanks_is_refused() {
    for (start, blank) in [
        ("", " "),
        ("[", " "),
        (r#"{"traceEvents":[],"a":["#, " "),
        ("0:start:0\n", "\n"),
        (r#"{"traceEvents":["#, "\n"),
    ] {
        let bomb = [gzip(start), gzip(blank.repeat(1 << 20)).repeat(4000)].concat();
        top(bomb).exits(2);
    }
}

#[test]
fn a_huge_id_is_refused_only_in_a_list() {
    let log = "4000000000:start:0\n4000000000:end:0\n";
    top(log).gives(&[("4000000000", [1, 1, 1])], "");
    capped("input --format list", log).refuses(&["limit", "--format"]);
    assert!(selftime::exclusive_time(usize::MAX, [""; 0]).is_err());
}

#[test]
fn a_sum_that_overflows_is_refused() {
    let event =
        |tid| format!(r#"{{"ph":"X","name":"f","tid":{tid},"ts":0,"dur":9000000000000000}},"#);
    top(format!("[{}", each(3, event))).refuses(&["overflow"]);
    let log = "0:start:0\n0:end:9000000000000000000\n";
    Sandbox::new().with("a", log).with("b", log).with("c", log).run("a b c").refuses(&["overflow"]);
}

#[test]
fn spilling_changes_nothing_and_leaves_nothing() {
    let (mut calls, answer) = workload(2, 60_000);
    fastrand::Rng::with_seed(1).shuffle(&mut calls);
    let sandbox = Sandbox::new().with("trace", chrome_of(&calls));
    let spill = "selftime --memory 1MB --format json";
    assert_eq!(sandbox.shell(&format!("cat trace | TMPDIR=. {spill}")).answer(), answer);
    // The files have no name, so no kind of exit can leave them.
    let killed = format!(
        "mkfifo pipe; TMPDIR=. {spill} < pipe & exec 3> pipe; head -c -9 trace >&3; \
        ls -l /proc/$!/fd | grep -c deleted; kill -KILL $!; rm pipe"
    );
    sandbox.shell(&killed).exits(0);
    assert_eq!(sandbox.file_names(), ["trace"]);

    sandbox.shell(&format!("TMPDIR=absent {spill} trace")).refuses(&["absent", "TMPDIR"]);
    let full = format!("trap '' XFSZ; ulimit -f 100; {spill} trace");
    sandbox.shell(&full).refuses(&["temporary", "TMPDIR"]);
}

#[test]
fn a_million_spans_in_a_chain_or_under_one_parent() {
    use crate::synthetic::spans::{EPOCH, Span, answer_in, otlp_protobuf};
    const COUNT: u64 = 1_000_000;
    let top = |span: &dyn Fn(u64) -> (u64, u64, u64)| {
        let span = |id| {
            let ((parent, start, end), name) = (span(id), (id > 1).into());
            let (start, end) = (EPOCH + start, EPOCH + end);
            Span { trace: 1, id, parent, name, start, end, ..Span::default() }
        };
        let bytes = otlp_protobuf(&(1..=COUNT + 1).rev().map(span).collect::<Vec<_>>());
        answer_in(&capped("input --format json --memory 8MB", bytes).json())["s0: op1"]
    };
    // The first span closes the chain to a cycle.
    let chain = top(&|id| (if id == 1 { COUNT + 1 } else { id - 1 }, id, 2 * COUNT + 3 - id));
    assert_eq!(chain, [COUNT, 2 * COUNT - 1, 2 * COUNT - 1, 2 * COUNT - 1]);
    // Each child overlaps the next by half, so every second one is on the critical path.
    let fan = top(&|id| if id == 1 { (0, 0, 4 * COUNT) } else { (1, 2 * id + 1, 2 * id + 5) });
    assert_eq!(fan, [COUNT, 4 * COUNT, 4 * COUNT, 2 * COUNT]);
}

#[test]
fn small_files_of_samples_that_unpack_to_much_meet_a_limit() {
    for (name, limit) in [("nest.pstats.zst", "values"), ("ids.pb.zst", "frames in one sample")] {
        let bytes = std::fs::read(crate::answers::data("limits").join(name)).unwrap();
        top(bytes).refuses(&["limit", limit]);
    }
}

#[test]
fn a_symbol_that_would_demangle_to_gigabytes_stays_mangled() {
    let [stacks, symbols] =
        ["addr.folded", "expands.nm"].map(|it| crate::answers::data("limits").join(it));
    let run = capped(
        &format!("input --symbols '{}' --format json", symbols.display()),
        std::fs::read(stacks).unwrap(),
    );
    assert!(rows(&run.json(), "functions")[0]["name"].as_str().unwrap().starts_with("_Z1f1PIiiE"));
}

#[test]
fn many_lines_of_pprof_name_one_long_string() {
    let with_first_lines = |first_line: fn(u64) -> u64| {
        let mut profile = Pprof::new();
        let name = profile.string(&"x".repeat(4 << 20));
        (1..=50_000).for_each(|id| profile.function(id, name, first_line(id)));
        (1..=50_000).for_each(|id| profile.location(id, &[id]));
        profile.sample(&[1], &[7], &[]);
        top(profile.bytes())
    };
    assert_eq!(with_first_lines(|_| 0).json()["covered"], 7);
    with_first_lines(|id| id).refuses(&["limit", "bytes"]);
}

#[test]
fn many_samples_of_pprof_share_a_location_of_many_lines() {
    const COUNT: u64 = 100_000;
    let with_callers = |caller: fn(u64) -> u64| {
        let mut profile = Pprof::new();
        let name = profile.string("f");
        profile.function(1, name, 0);
        profile.location(COUNT + 1, &[1; COUNT as usize]);
        (1..=COUNT).for_each(|id| profile.location(id, &[1]));
        (1..=COUNT).for_each(|at| profile.sample(&[COUNT + 1, caller(at)], &[1], &[]));
        top(profile.bytes())
    };
    assert_eq!(with_callers(|_| 1).json()["covered"], COUNT);
    with_callers(|at| at).refuses(&["limit", "inlined"]);
}

#[test]
fn many_threads_of_firefox_share_a_deep_stack() {
    const COUNT: usize = 50_000;
    let offsets = [vec![0], vec![1; COUNT - 1]].concat();
    let file = serde_json::json!({
        "meta": {"preprocessedProfileVersion": 66, "interval": 1},
        "shared": {"stringArray": ["f"], "funcTable": {"name": [0]}, "frameTable": {"func": [0]},
            "stackTable": {"prefixOffset": offsets, "frame": vec![0; COUNT]}},
        "threads": vec![serde_json::json!({"samples": {"stack": [COUNT - 1]}}); COUNT]
    });
    assert_eq!(top(file.to_string()).json()["samples"], COUNT);
}
