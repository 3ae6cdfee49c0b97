//! Several inputs and directories.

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
    assert_eq!(sandbox.answer("build/a.json calls.log --time-unit us")["1"], [1, 4000, 4000]);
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
    let sandbox = Sandbox::new().with("perf.data", "PERFILE2h\0\0\0");
    sandbox.run("perf.data").refuses(&["perf.data", "perf script"]);
}
