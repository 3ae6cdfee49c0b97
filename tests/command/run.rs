//! `run`: first with a stand-in for perf, and then with each real recorder.

use std::process::{Command, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::support::{PROJECT, Run, SELFTIME, Sandbox, rows};

/// Runs the program, and leaves it to write the recording, whose path is in `$OUT`.
const STAND_IN: &str = r#"while [ "$1" != --output ]; do shift; done; export OUT="$2"; shift 3
exec "$@""#;

const RECORDS: &str = r#"echo 0:start:0 1:start:2 1:end:5 0:end:6 > "$OUT""#;

pub fn with_stand_in(program: &str) -> Sandbox {
    Sandbox::new().with_program("perf", STAND_IN).with_program("app", program)
}

/// Runs a script, and checks that no temporary file outlives it.
pub fn tidily(sandbox: &Sandbox, script: &str) -> Run {
    let run = sandbox.shell(&format!("mkdir -p 'a tmp'; export TMPDIR=\"$PWD/a tmp\"; {script}"));
    assert_eq!(sandbox.shell("ls -A 'a tmp'; rmdir 'a tmp'").ok(), "", "{}", run.err);
    run
}

/// Sends the signal once the program has made the file `started`.
pub fn signalled(sandbox: &Sandbox, signal: Signal, arguments: &[&str]) -> Run {
    sandbox.shell("mkdir -p tmp; rm -f started").exits(0);
    let paths = sandbox.shell("printf %s \"$PATH\"").out;
    let mut command = Command::new(SELFTIME);
    command.args(arguments).current_dir(sandbox.path("")).env("PATH", paths);
    command.env("TMPDIR", sandbox.path("tmp"));
    let [stdout, stderr] = [Stdio::piped(), Stdio::piped()];
    let mut child = command.stdin(Stdio::null()).stdout(stdout).stderr(stderr).spawn().unwrap();
    while !sandbox.path("started").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let _ = kill(Pid::from_raw(child.id() as i32), signal);
    let output = child.wait_with_output().unwrap();
    assert_eq!(sandbox.shell("ls -A tmp").ok(), "");
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Run { code: output.status.code(), out, err }
}

#[test]
fn the_program_gets_its_arguments_and_input_and_writes_to_standard_error() {
    let sandbox = with_stand_in(&format!(r#"printf '<%s>' "$@"; cat; {RECORDS}"#));
    let line = "echo in | selftime run --format list -- app 'a b' '*' '$HOME' '' --limit -- ';'";
    let run = tidily(&sandbox, line);
    assert_eq!((run.ok(), &*run.err), ("[3, 4]\n", "<a b><*><$HOME><><--limit><--><;>in\n"));
    assert_eq!(sandbox.run("run --hide 1 --format list app --hide 0").ok(), "[7, 0]\n");
    assert_eq!(sandbox.file_names(), ["bin"]);
}

#[test]
fn the_recording_is_kept_as_it_is_or_as_an_export() {
    let sandbox = with_stand_in(RECORDS);
    for name in ["kept", "kept", "kept.selftime"] {
        tidily(&sandbox, &format!("selftime run -o {name} app")).exits(0);
        assert_eq!(sandbox.run(&format!("{name} --format list")).ok(), "[3, 4]\n");
    }
    assert!(sandbox.text("kept").starts_with("0:start:0"));
    assert!(sandbox.read("kept.selftime").starts_with(b"SELFTIME"));

    let two = with_stand_in(&format!(r#"{RECORDS}; cp "$OUT" "$OUT-2"; touch ran"#));
    two.run("run -o absent/kept app").refuses(&["absent", "directory"]);
    two.run("run -o bin app").refuses(&["bin", "is a directory"]);
    two.run("run -o bin/app bin/app").refuses(&["overwrite"]);
    assert_eq!(two.file_names(), ["bin"]);
    assert_eq!(two.run("run -o both --format list app").ok(), "[6, 8]\n");
    assert_eq!(two.run("both --format list").ok(), "[6, 8]\n");
}

#[test]
fn an_export_that_the_recording_cannot_give_still_leaves_the_table() {
    let sandbox = with_stand_in(r#"printf 'events: Ir\nfn=work\n1 5\n' > "$OUT""#);
    let run = sandbox.run("run -o graph.svg app");
    assert!(run.says(&["no call tree"]).code == Some(2) && run.out.contains("work"), "{}", run.out);
    sandbox.run("bin/app").refuses(&["selftime run"]);
}

#[test]
fn a_program_that_fails_is_an_error_with_its_status() {
    for (end, words) in [("exit 3", "exit status 3"), ("kill -9 $$", "signal 9")] {
        let sandbox = with_stand_in(&format!("{RECORDS}; {end}"));
        tidily(&sandbox, "selftime run app x").refuses(&["`app x`", words]);
    }
    with_stand_in("").run("run ./absent").refuses(&["./absent", "no program"]);
}

#[test]
fn a_recorder_that_is_missing_or_forbidden_says_what_to_do() {
    let sandbox = Sandbox::new().with_program("app", "");
    for (with, package) in [("perf", "linux-perf"), ("py-spy", "pip"), ("callgrind", "valgrind")] {
        let line = format!(r#"PATH=bin "$(command -v selftime)" run --with {with} app"#);
        sandbox.shell(&line).refuses(&["not installed", package]);
    }
    let forbidden = sandbox.with_program("perf", "echo 'No permission' >&2; exit 255");
    tidily(&forbidden, "selftime run app").refuses(&["No permission", "perf_event_paranoid"]);
}

#[test]
fn the_recorder_follows_from_the_program_or_its_first_line() {
    let mut sandbox = with_stand_in("");
    for name in ["python3.13", "node", "java", "pythonic"] {
        sandbox = sandbox.with_program(name, "");
    }
    sandbox.shell("echo '#!/usr/bin/env python3.13' > bin/tool; chmod +x bin/tool").exits(0);
    for (program, recorder) in [
        ("python3.13", "cprofile"),
        ("tool", "cprofile"),
        ("bin/node", "node"),
        ("java", "jfr"),
        ("pythonic", "perf"),
    ] {
        sandbox
            .run(&format!("run {program}"))
            .refuses(&[&format!("{recorder} has recorded nothing")]);
    }
}

#[test]
fn ctrl_c_shows_what_was_recorded_and_termination_does_not() {
    let sandbox = with_stand_in(&format!("{RECORDS}; touch started; exec sleep 60"));
    let arguments = ["run", "--format=list", "app"];
    let run = signalled(&sandbox, Signal::SIGINT, &arguments);
    assert_eq!(run.says(&["interrupted"]).ok(), "[3, 4]\n");
    signalled(&sandbox, Signal::SIGTERM, &arguments).refuses(&["terminated"]);
}

/// Each program spins in `spin`, and exits with its argument. With `9` it goes on until it is stopped.
const C: &str = r#"#include <stdio.h>
#include <stdlib.h>
void spin(void) { for (volatile int i = 0; i < 30000000; i++) {} }
int main(int count, char **arguments) {
    int status = atoi(arguments[1]);
    for (spin(); status == 9; spin()) fclose(fopen("started", "w"));
    return status;
}"#;

const PYTHON: &str = "import sys
def spin():
    for _ in range(15_000_000): pass
spin()
while sys.argv[1] == '9':
    open('started', 'w').close()
    spin()
sys.exit(int(sys.argv[1]))";

const NODE: &str = "function spin() { for (let i = 0; i < 5e8; i++); }
for (spin(); process.argv[2] == 9; spin()) require('fs').writeFileSync('started', '');
process.exitCode = Number(process.argv[2]);";

const JAVA: &str = r#"class App {
    static long sum;
    static void spin() { for (long i = 1; i < 30_000_000; i++) sum += sum / i + i; }
    public static void main(String[] arguments) throws Exception {
        int status = Integer.parseInt(arguments[0]);
        for (spin(); status == 9; spin()) new java.io.File("started").createNewFile();
        System.exit(status);
    }
}"#;

/// Records a run that succeeds, one that fails and one that is interrupted.
fn check_recorder(sandbox: &Sandbox, command: &str) {
    let time_in_spin = |run: &Run| {
        let profile = run.json();
        // On a busy machine, uftrace's row for waiting may come first.
        let is_function = |row: &&Value| !row["name"].as_str().unwrap().starts_with("linux:");
        let top = rows(&profile, "functions").iter().find(is_function).unwrap();
        assert!(top["name"].as_str().unwrap().contains("spin"), "{top}\n{}", run.err);
        top["self"].clone()
    };
    let before = sandbox.file_names();
    let run = tidily(sandbox, &format!("selftime run --format json -o kept {command} 0"));
    assert_eq!(time_in_spin(&run), time_in_spin(&sandbox.run("kept --format json")));
    sandbox.shell("rm -r kept").exits(0);
    tidily(sandbox, &format!("selftime run {command} 3")).refuses(&["exit status 3"]);
    assert_eq!(sandbox.file_names(), before);

    let endless = format!("run --format json {command} 9");
    time_in_spin(&signalled(sandbox, Signal::SIGINT, &endless.split(' ').collect::<Vec<_>>()));
}

fn compiled(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new().with("app.c", C);
    sandbox.shell(&format!("cc {flags} app.c -o app")).exits(0);
    sandbox
}

#[test]
#[ignore = "needs perf and a C compiler"]
fn perf_records() {
    let sandbox = compiled("");
    check_recorder(&sandbox, "-- ./app");
    let leaves = sandbox.shell("mkdir home; HOME=$PWD/home selftime run ./app 0 >&2; ls -A home");
    assert_eq!(leaves.ok(), "");
}

#[test]
#[ignore = "needs uftrace and a C compiler"]
fn uftrace_records() {
    check_recorder(&compiled("-pg"), "--with uftrace -- ./app");
    compiled("").run("run --with uftrace ./app 0").refuses(&["-pg"]);
}

#[test]
#[ignore = "needs Valgrind and a C compiler"]
fn callgrind_records() {
    check_recorder(&compiled(""), "--with callgrind -- ./app");
}

#[test]
#[ignore = "needs Python"]
fn cprofile_records() {
    let sandbox = Sandbox::new().with("app.py", PYTHON);
    check_recorder(&sandbox, "-- python3 app.py");
    sandbox.write("own/sitecustomize.py", "print('customized')");
    let line = "PYTHONPATH=own selftime run --limit 0 python3 -c 'import sys; print(sys.argv)' a";
    sandbox.shell(line).says(&["customized\n['-c', 'a']\n"]).prints(&["builtins.print"]);
    let queens = format!("run python3 -I {PROJECT}/benches/programs/queens.py 1");
    sandbox.run(&queens).refuses(&["recorded nothing", "-I"]);
}

#[test]
#[ignore = "needs Python"]
fn cprofile_records_each_thread_and_each_fork_once() {
    let program = "import multiprocessing, os, sys, threading, time
def before(): pass
def pooled(_): pass
def short(): time.sleep(0.1)
def long(): time.sleep(0.3)
before()
with multiprocessing.get_context('fork').Pool(2) as pool: pool.map(pooled, range(8))
if os.fork() == 0: sys.exit()
os.wait()
for target in (short, long): threading.Thread(target=target).start()
short()";
    let run = Sandbox::new()
        .with("app.py", program)
        .run("run --rename ~\\(.*app.py.*=> --format json python3 app.py");
    let rows = run.answer();
    assert_eq!(["before", "pooled", "short", "long"].map(|name| rows[name][0]), [1, 8, 2, 1]);
    assert!(rows["short"][2] >= 200_000_000 && rows["long"][2] >= 300_000_000, "{rows:?}");
}

#[test]
#[ignore = "needs py-spy"]
fn py_spy_records() {
    check_recorder(&Sandbox::new().with("app.py", PYTHON), "--with py-spy -- python3 app.py");
}

#[test]
#[ignore = "needs Node.js"]
fn node_records() {
    let sandbox = Sandbox::new().with("app.js", format!("#!/usr/bin/env node\n{NODE}"));
    check_recorder(&sandbox, "-- node app.js");
    sandbox.shell("chmod +x app.js; selftime run ./app.js 0").prints(&["spin"]);
}

#[test]
#[ignore = "needs a JDK"]
fn flight_recorder_records() {
    let sandbox = Sandbox::new().with("App.java", JAVA);
    sandbox.shell("javac App.java").exits(0);
    check_recorder(&sandbox, "-- java App");
}
