//! Several inputs and directories.

use serde_json::json;

use crate::support::{CLASSIC, Sandbox, answer, chrome, gzip};

fn build() -> Sandbox {
    Sandbox::new()
        .with("build/a.json", chrome(&[("main", 0, 100), ("f", 10, 40)]))
        .with("build/deep/er/b.json.gz", gzip(chrome(&[("g", 20, 30)])))
        .with(
            "build/compile_commands.json",
            r#"[{"directory":".","command":"cc a.c","file":"a.c"}]"#,
        )
        .with("build/a.o", b"\x7fELF\x02\x01\x01\0\0\0")
        .with("build/Makefile", "all:\n\tcc a.c\n")
}

#[test]
fn files_add_up_and_their_tracks_never_mix() {
    let figures = [("main", [1, 70, 100]), ("f", [1, 30, 30]), ("g", [1, 10, 10])];
    let sandbox = build();
    sandbox.run("build --format json").gives(&figures, "").says(&["skipped 3 file(s)"]);
    sandbox.run("build/a.json build/deep --format json").gives(&figures, "").is_quiet();
    let piped = sandbox.pipe("- build/deep --format json", sandbox.read("build/a.json"));
    assert_eq!(piped.answer(), answer(&figures));
}

#[test]
fn a_file_named_outright_must_be_a_trace() {
    let sandbox = build();
    sandbox.run("build/a.json build/a.o").refuses(&["a.o", "not a trace"]);
    sandbox.run("build/compile_commands.json").refuses(&["compile_commands.json"]);
    sandbox.write("empty/notes.txt", "nothing").run("empty").refuses(&["empty", "no trace"]);
}

#[test]
fn a_misplaced_word_gets_a_hint() {
    let sandbox = build();
    sandbox.run("build tree").refuses(&["`selftime tree`"]);
    sandbox.run("exprt build").refuses(&["`selftime export`"]);
    sandbox.run("callers build/a.json main").refuses(&["function first"]);
    sandbox.run("build -n 2").exits(0).says(&["--limit"]);
}

#[test]
fn a_damaged_trace_does_not_cost_the_rest() {
    let sandbox = build();
    let whole = chrome(&[("h", 0, 5), ("i", 6, 9)]);
    sandbox.write("build/cut.json", &whole[..whole.len() - 9]);
    sandbox.write("build/hopeless.json.gz", &gzip(&whole)[..14]);
    let run = sandbox.run("build --format json");
    assert_eq!(run.answer().keys().collect::<Vec<_>>(), ["f", "g", "h", "main"]);
    run.says(&["cut.json", "hopeless.json.gz"]);
    sandbox.run("build --strict").exits(2);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_cannot_be_read_is_named_for_what_it_is() {
    // Root may open any file, but nobody can read this one from its start.
    let unreadable = ("ln -s /proc/self/mem new/b.json", "Input/output error", "unreadable-file 1");
    for (make, cause, problems) in [
        unreadable,
        ("ln -s b.json new/b.json", "symbolic links", "unreadable-file 1"),
        ("ln -s absent new/b.json", "No such file", "unreadable-file 1"),
        (r"printf 'SELFTIME\77\0\0\0' > new/b.selftime", "format version 63", "unreadable-file 1"),
        ("touch new/b.json", "empty", "truncated 1"),
        ("gzip < new/a.json > z; head -c 14 z > new/b.json.gz", "cut off", "truncated 1"),
    ] {
        let sandbox = Sandbox::new().with("new/a.json", chrome(&[("f", 0, 9)]));
        sandbox.shell(make).exits(0);
        sandbox.run("new --format json").gives(&[("f", [1, 9, 9])], problems).says(&[cause]);
        sandbox.run("new --strict").refuses(&[cause]);
        sandbox.run("export new -o new.selftime").exits(0);
        assert_eq!(sandbox.run("new.selftime --format json").problems(), problems);
        for side in ["new", "new.selftime"] {
            sandbox.run(&format!("diff new/a.json {side} --fail-over 10%")).refuses(&["gate"]);
        }
    }
}

#[test]
fn ticks_and_nanoseconds_do_not_add_up() {
    let sandbox = build().with("calls.log", CLASSIC);
    sandbox.run("build/a.json calls.log").refuses(&["ticks", "calls.log", "a.json"]);
    sandbox.run(".").refuses(&["2 chrome", "1 log", "--from", "--time-unit"]);
    assert_eq!(sandbox.answer("build/a.json calls.log --time-unit us")["1"], [1, 4000, 4000]);
}

#[test]
fn a_directory_of_several_kinds_is_refused_with_a_list_of_them() {
    let sampled = json!({
        "$schema": "speedscope", "shared": {"frames": [{"name": "f"}]},
        "profiles": [{"type": "sampled", "unit": "none", "samples": [[0]], "weights": [1]}],
    });
    let spans = r#"[{"traceId":"1","id":"1","name":"get","timestamp":1,"duration":5}]"#;
    let sandbox = Sandbox::new().with("d/a", sampled.to_string()).with("d/b", "main;f 2\n");
    assert_eq!(sandbox.json("d")["covered"], 3);
    sandbox.write("d/c", spans).write("d/d", CLASSIC).write("d/e", CLASSIC);
    let list = "1 folded (d/b), 2 log (such as d/d), 1 speedscope (d/a), 1 zipkin (d/c)";
    // Samples would refuse that column by themselves.
    for arguments in ["d --jobs 1", "d --jobs 4", "d --columns p50", "diff d d --runs"] {
        sandbox.run(arguments).refuses(&[list, "--from"]);
    }
    for (format, covered) in [("folded", 2), ("zipkin", 5000), ("log", 14)] {
        assert_eq!(sandbox.json(&format!("d --from {format}"))["covered"], covered);
    }
    sandbox.write("e/a", sampled.to_string()).write("e/b", CLASSIC);
    sandbox.run("e").refuses(&["1 log (e/b), 1 speedscope (e/a)", "--from"]);
}

#[test]
fn many_files_give_the_same_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    for file in 0..200 {
        let name = format!("f{}", file % 7);
        sandbox.write(&format!("{file}.json"), chrome(&[("a", 0, 10), (&name, 5, 12 + file)]));
    }
    let one = sandbox.json(". --jobs 1");
    assert_eq!(one["covered"], (12..212).sum::<u64>());
    assert_eq!(one["problems"][0]["first"]["file"], "0.json");
    assert_eq!(sandbox.json(". --jobs 5"), one);
}

#[test]
fn recordings_that_are_not_read_say_what_to_do() {
    let sandbox = Sandbox::new().with("trace.dat", "\x17\x08\x44tracing6\0");
    sandbox.run("trace.dat").refuses(&["trace.dat", "trace-cmd report"]);
}
