//! `bench`: first with a stand-in for perf, and then with real recorders.

use nix::sys::signal::Signal;

use crate::run::{signalled, tidily, with_stand_in};
use crate::support::{PROJECT, Sandbox, rows};

/// `app SIDE TIME [SPREAD]` notes each run in `log`. Its function `work` takes `TIME` microseconds,
/// and in turns up to `SPREAD` more; three others take 1000.
const APP: &str = r#"echo "${OUT:+recorded }$1" >> log; echo chatter; echo more >&2
[ "$OUT" ] || exit 0
turn=$(grep -c "recorded $1" log)
call() { echo "{\"ph\":\"X\",\"name\":\"$1\",\"ts\":$2,\"dur\":$3},"; }
{ echo [; call a 0 1000; call b 1000 1000; call c 2000 1000
  call work 3000 $(($2 + (turn * 7 + ${#1} * 2) % 5 * ${3:-4} / 4)); } > "$OUT""#;

fn runs(sandbox: &Sandbox) -> Vec<String> {
    sandbox.text("log").lines().map(str::to_owned).collect()
}

#[test]
fn it_warms_up_takes_turns_and_gates() {
    for (time, code) in [(1000, 0), (1500, 1)] {
        let sandbox = with_stand_in(APP);
        let line = format!("selftime bench 'app base 1000' 'app new {time}' --fail-over 10%");
        let run = tidily(&sandbox, &line);
        run.exits(code).says(&["decided after"]).prints(&[["passes", "fails"][code as usize]]);
        assert!(!(run.out + &run.err).contains("chatter"));
        let runs = runs(&sandbox);
        assert_eq!(runs[..2], ["base", "new"]);
        assert!((8..=20).contains(&runs[2..].len()), "{runs:?}");
        assert!(runs[2..].chunks(2).all(|round| round[0] != round[1]), "{runs:?}");
    }
}

#[test]
fn without_a_limit_it_prints_the_diff_and_no_verdict() {
    let run = with_stand_in(APP).run("bench app~base~1000 app~new~1500 --hide ^a --format json");
    let diff = run.json();
    assert_eq!(rows(&diff, "functions")[0]["name"], "work");
    assert!(diff["failures"].is_null() && !run.out.contains("\"a\""), "{diff}");
}

#[test]
fn noise_takes_more_rounds_in_a_random_order_until_the_time_is_up() {
    let noisy = "bench app~base~1000~3000 app~new~1000~3000 --fail-over 10%";
    let hurried = with_stand_in(APP);
    hurried.run(&format!("{noisy} --time-limit 0s")).exits(0).says(&["--time-limit", "4 rounds"]);

    let patient = with_stand_in(APP);
    patient.run(&format!("{noisy} --time-limit 1h")).exits(0);
    let firsts: Vec<_> = runs(&patient).into_iter().skip(2).step_by(2).collect();
    // By chance, so many rounds start with the same side once in a hundred million times.
    assert!(firsts.len() >= 28 && firsts.iter().any(|side| *side != firsts[0]), "{firsts:?}");
}

#[test]
fn commands_are_split_as_a_shell_would_but_get_no_shell() {
    let sandbox = with_stand_in(r#"printf '<%s>' "$@" >&2; exit 3"#);
    let run = tidily(&sandbox, r#"selftime bench "app 'a b' c\ d \"\" '>' \$HOME *" app"#);
    run.refuses(&["exit status 3", "<a b><c d><><>><$HOME><*>"]);
    sandbox.run("bench app app~>~log").refuses(&["`>`", "no shell"]);
    sandbox.run("bench app app~'open").refuses(&["quote"]);
    sandbox.run("bench app ~").refuses(&["empty"]);
    sandbox.with_program("node", "").run("bench app node").refuses(&["perf", "node", "--with"]);
}

#[test]
fn ctrl_c_shows_the_whole_rounds_and_never_passes() {
    let stalls = r#"[ "$(wc -l < log)" -lt 8 ] || { touch started; exec sleep 60; }"#;
    let sandbox = with_stand_in(&format!("{APP}\n{stalls}"));
    let arguments = ["bench", "app base 1000", "app new 1500", "--fail-over", "10%"];
    let run = signalled(&sandbox, Signal::SIGINT, &arguments);
    run.exits(2).says(&["interrupted after 2 rounds"]).prints(&["work"]);
}

#[test]
fn a_terminal_shows_each_round() {
    let job = "selftime bench 'app base 1000' 'app new 1000'";
    let run = with_stand_in(APP).shell(&format!("script -qc \"{job}\" /dev/null"));
    run.prints(&["warming up", "round 1, base; ", "round 4, new; "]);
}

fn eight() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("cc -O1 '{PROJECT}/benches/programs/eight.c' -o eight")).exits(0);
    sandbox
}

#[test]
#[ignore = "needs Valgrind and a C compiler"]
fn under_callgrind_one_round_finds_three_percent() {
    let sandbox = eight();
    let bench =
        |new| sandbox.run(&format!("bench --with callgrind --fail-over 2% ./eight~1~1~100 {new}"));
    bench("./eight~1~1~103").exits(1).says(&["after 1 round", "checksum"]);
    bench("./eight~1~1~100").exits(0).says(&["after 1 round"]);
}

#[test]
#[ignore = "needs perf and a C compiler"]
fn under_perf_a_function_that_triples_fails_in_another_build() {
    let sandbox = eight();
    sandbox.shell("cp eight other").exits(0);
    let run = sandbox.run("bench ./eight~20~30~100 ./other~20~30~300 --fail-over 50%");
    run.exits(1).says(&["failed: checksum"]);
}
