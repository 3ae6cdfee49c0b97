//! uftrace's directories.

use std::fs;

use crate::peers::{differences, uftrace_report};
use crate::support::{PROJECT, Run, Sandbox, chrome, pick};

/// Each recording, with the rows in which we differ from `uftrace report`, on purpose.
const CASES: [(&str, &[&str]); 9] = [
    ("threads", &[]),
    ("arguments", &[]),
    ("shop", &[]),
    ("quits", &[]),
    ("stripped", &[]),
    // A stub and the function that it calls have one name, and uftrace counts their time twice.
    ("libraries", &["total of in_library"]),
    // uftrace takes the calls that a child starts inside of for recursion.
    ("fork", &["total of fork", "total of forks"]),
    // It leaves out calls that never return. This one has no time.
    ("exec", &["execl"]),
    // It gives the time of the calls that `longjmp` leaves to `setjmp`.
    ("jumps", &["_setjmp", "fall", "longjmp"]),
];

impl Sandbox {
    /// Copies a recording in as `to`.
    fn with_recording(self, name: &str, to: &str) -> Self {
        for file in fs::read_dir(format!("{PROJECT}/tests/data/native/{name}.data")).unwrap() {
            let file = file.unwrap();
            self.write(
                &format!("{to}/{}", file.file_name().display()),
                fs::read(file.path()).unwrap(),
            );
        }
        self
    }

    /// The name of the first thread's file.
    fn records(&self, directory: &str) -> String {
        let tasks = self.text(&format!("{directory}/task.txt"));
        let tid = tasks.split_once("tid=").unwrap().1.split(' ').next().unwrap();
        format!("{directory}/{tid}.dat")
    }
}

#[track_caller]
fn assert_agrees(run: &Run, report: &str, excused: &[&str]) {
    let mut differing = differences(&run.answer(), &uftrace_report(report));
    differing.retain(|name| !excused.contains(&&**name));
    assert!(differing.is_empty(), "{differing:?} in\n{report}\n{:?}", run.answer());
    assert_eq!(run.problems(), "");
}

#[test]
fn recordings_agree_with_their_reports() {
    for (name, excused) in CASES {
        let report = fs::read_to_string(format!("{PROJECT}/tests/data/native/{name}.txt")).unwrap();
        let sandbox = Sandbox::new().with_recording(name, "uftrace.data");
        assert_agrees(&sandbox.run("uftrace.data --format json"), &report, excused);
    }
}

#[test]
fn calls_that_never_return_count_too() {
    let sandbox = Sandbox::new().with_recording("exec", "exec").with_recording("jumps", "jumps");
    assert_eq!(sandbox.answer("exec")["execl"], [1, 0, 0]);
    let jumps = sandbox.answer("jumps");
    assert_eq!(["_setjmp", "fall", "longjmp"].map(|name| jumps[name][0]), [2, 3, 1]);
    assert_eq!(jumps["fall"][2], jumps["fall"][1] + jumps["longjmp"][1]);
}

#[test]
#[ignore = "needs cc, c++ and uftrace"]
fn fresh_recordings_agree_with_uftrace() {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("'{PROJECT}/tests/programs/record' uftrace")).ok();
    let run = |name: &str| sandbox.run(&format!("{name}.data --format json"));
    let report = |name: &str| sandbox.text(&format!("{name}.txt"));
    let more: [(_, &[_]); 4] =
        [("many", &[]), ("many-auto", &[]), ("short", &[]), ("libraries-auto", CASES[5].1)];
    for (name, excused) in CASES.into_iter().chain(more) {
        assert_agrees(&run(name), &report(name), excused);
    }

    // Not every uftrace demangles what every rustc writes.
    let (ours, theirs) = (run("rust").answer(), uftrace_report(&report("rust")));
    let [calls, own, total] = ours["shop::shop::pay"];
    let (_, row) = theirs.iter().find(|(name, _)| name.ends_with("pay")).unwrap();
    assert!(calls == 2 && row.calls == 2 && row.self_time.matches(own) && row.total.matches(total));
    assert_eq!(ours.len(), theirs.len());

    // After a loss uftrace's own times contradict each other, but it counts the exits rightly.
    let dump = sandbox.shell("uftrace dump -d lost.data");
    let marks =
        dump.ok().lines().filter_map(|line| line.split_once("[lost ] <")?.1.split_once('>'));
    let lost: u64 = marks.map(|(count, _)| u64::from_str_radix(count, 16).unwrap()).sum();
    assert!(lost > 0 && run("lost").problems().contains(&format!("lost-events {lost}")));
    let [calls, ..] = run("lost").answer()["spin"];
    let (exits, gaps) =
        (dump.ok().matches("[exit ] spin").count(), dump.ok().matches("[lost ]").count());
    assert!((exits..=exits + gaps).contains(&(calls as usize)), "{calls} of {exits}");

    // The recording knows where the position-independent program lay.
    assert_eq!(
        sandbox.run("stripped.data --symbols cases --format json").is_quiet().answer()["fib"][0],
        25
    );
}

#[test]
fn threads_and_processes_can_be_told_apart() {
    let sandbox =
        Sandbox::new().with_recording("threads", "threads").with_recording("exec", "exec");
    assert_eq!(sandbox.answer("./threads --by thread").len(), 7);
    let other = sandbox.answer("exec --process other");
    assert!(other["fib"][0] == 25 && !other.contains_key("wait"));
    // Without the pauses, their time is that of the calls around them.
    let hidden = sandbox.answer("./threads --hide ^linux:schedule");
    assert_eq!(hidden["spin"][1], hidden["spin"][2]);
}

#[test]
fn lost_records_are_a_problem_and_the_rest_counts() {
    let sandbox = Sandbox::new().with_recording("quits", "data");
    let (file, whole) = (sandbox.records("data"), sandbox.answer("data"));
    let mut records = sandbox.read(&file);
    // In the place of an entry and its exit, three calls of `fib` deep.
    let mark = [0, 2 << 16 | 5 << 3 | 2].map(u64::to_le_bytes).concat();
    records.splice(4 * 16..6 * 16, mark);
    let run = sandbox.write(&file, records).run("data --format json");
    assert_eq!(run.problems(), "lost-events 2");
    assert_eq!(run.answer()["fib"][0], 4);
    assert_eq!(run.answer()["main"], whole["main"]);
    assert_eq!(run.json()["problems"][0]["first"]["file"], file["data/".len()..]);
    sandbox.run("data --strict").refuses(&[&file["data/".len()..], "byte 64", "lost-events"]);
}

#[test]
fn a_damaged_recording_gives_what_is_whole() {
    let damaged = |damage: &dyn Fn(&Sandbox)| {
        let sandbox = Sandbox::new().with_recording("shop", "data");
        damage(&sandbox);
        sandbox.run("data --format json")
    };
    let whole = damaged(&|_| ()).answer();
    let cut = damaged(&|it| {
        it.write(&it.records("data"), &it.read(&it.records("data"))[..100]);
    });
    assert_eq!(cut.problems(), "unclosed-call 2, truncated 1");
    assert_eq!(cut.answer()["shop::Cart::Cart"], whole["shop::Cart::Cart"]);

    let garbled = damaged(&|it| {
        let mut records = it.read(&it.records("data"));
        records[16..48].fill(0xEE);
        it.write(&it.records("data"), records);
    });
    assert_eq!(garbled.problems(), "invalid-event 1");
    assert_eq!(garbled.answer()["shop::price"], whole["shop::price"]);

    // As a recorder leaves it that was killed.
    let killed = damaged(&|it| fs::remove_file(it.path("data/info")).unwrap());
    assert_eq!((killed.problems(), killed.answer()), ("truncated 1".into(), whole));
    damaged(&|it| fs::remove_file(it.path("data/shop.sym")).unwrap()).says(&["--symbols"]);
    damaged(&|it| fs::remove_file(it.path(&it.records("data"))).unwrap())
        .refuses(&["no calls", "have no records"]);
}

#[test]
fn what_cannot_be_read_is_refused() {
    let sandbox = Sandbox::new().with_recording("shop", "data");
    let info = sandbox.read("data/info");
    for (offset, byte, cause) in
        [(8, 3, "version 3"), (14, 2, "big-endian"), (16, 3, "old uftrace")]
    {
        let mut changed = info.clone();
        changed[offset] = byte;
        sandbox.write("data/info", changed).run("data").refuses(&[cause, "uftrace dump --chrome"]);
    }
    sandbox.pipe("", info).refuses(&["name the directory"]);
}

#[test]
fn a_directory_with_recordings_and_a_conversion_is_refused() {
    let sandbox = Sandbox::new().with_recording("shop", "all/a").with_recording("quits", "all/b/c");
    let recordings = sandbox.run("all --format json").is_quiet().answer();
    assert_eq!(recordings["main"][0], 2);
    assert_eq!(pick(&sandbox.json("all --by file --sort name"), "functions", &["name"])[0][0], "a");

    sandbox.write("all/a/trace.json", chrome(&[("main", 0, 7)]));
    sandbox.run("all").refuses(&["1 chrome", "2 uftrace (such as all/a)", "--from"]);
    assert_eq!(sandbox.answer("all --from uftrace"), recordings);
    assert_eq!(sandbox.answer("all/a all/b"), recordings);
}

#[test]
fn each_recording_is_a_run() {
    let mut sandbox = Sandbox::new();
    for run in ["old/1", "old/2", "old/3", "new/1", "new/2/uftrace.data"] {
        sandbox = sandbox.with_recording("shop", run);
    }
    let runs = || sandbox.run("diff old new --runs --by file,name").ok().to_owned();
    assert!(runs().contains("3 and 2 runs"), "{}", runs());
    sandbox.write("old/4.json", chrome(&[("main", 0, 7)]));
    sandbox.run("diff old new --runs").refuses(&["1 chrome", "3 uftrace", "--from"]);
}

#[test]
fn the_gate_refuses_a_side_that_has_lost_a_thread() {
    let sides = ["whole", "deleted", "emptied"].into_iter();
    let sandbox = sides.fold(Sandbox::new(), |it, side| it.with_recording("threads", side));
    fs::remove_file(sandbox.path(&sandbox.records("deleted"))).unwrap();
    sandbox.write(&sandbox.records("emptied"), "");
    for side in ["deleted", "emptied"] {
        sandbox.run(&format!("export {side} -o saved.selftime")).says(&["1 thread(s) have no"]);
        for new in [side, "saved.selftime"] {
            let run = sandbox.run(&format!("diff whole {new} --fail-over 20%"));
            run.refuses(&["leaves out more", "1 thread(s) have no"]);
        }
    }
    sandbox.run("diff deleted emptied --fail-over 20%").exits(0);
}

#[test]
fn a_cut_symbol_file_is_a_problem_and_gives_no_wrong_name() {
    let sandbox = Sandbox::new().with_recording("shop", "data");
    let (whole, symbols) = (sandbox.answer("data"), sandbox.text("data/shop.sym"));
    let name = symbols.find(" T main\n").unwrap() + " T ".len();
    for length in [0, 20, symbols.len() / 3, name + "ma".len(), name + "main\n".len()] {
        let run = sandbox.write("data/shop.sym", &symbols[..length]).run("data --format json");
        assert_eq!(run.says(&["shop.sym"]).problems(), "truncated 1");
        for (name, [calls, ..]) in run.answer().into_iter().filter(|it| !it.0.starts_with("0x")) {
            assert!(whole.get(&name).is_some_and(|it| calls <= it[0]), "{name} at {length}");
        }
        sandbox.run("data --strict").refuses(&["shop.sym", "truncated"]);
    }
}
