//! `perf.data`, which `perf script` reads for us.

use crate::support::{PROJECT, Sandbox, gzip};

const RECORDING: &str = "PERFILE2h\0\0\0\0\0\0\0";
const SAMPLE: &str = r"app 7/7 1.000000001: 500 cpu-clock:\n\t10 work (/app)\n\t20 main (/app)\n\n";

fn with_perf(script: &str) -> Sandbox {
    Sandbox::new().with("perf.data", RECORDING).with_program("perf", script)
}

#[test]
fn perf_gets_the_whole_recording_however_it_is_given() {
    let last_argument = r#"for input; do :; done; cmp "$input" perf.data || exit 9"#;
    let sandbox = with_perf(&format!("{last_argument}; printf '{SAMPLE}'"));
    sandbox.write("packed", gzip(RECORDING)).write("d/perf.data", RECORDING);
    sandbox.write("d/perf.data.old", RECORDING);
    for input in ["perf.data", "packed", "< perf.data", "d"] {
        assert_eq!(
            sandbox.shell(&format!("selftime --format json {input}")).json()["covered"],
            500
        );
    }
}

#[test]
fn lost_events_are_asked_for_and_reported() {
    let lost = "app 7/7 1.000000002: PERF_RECORD_LOST lost 12";
    let script =
        format!(r#"printf '{SAMPLE}'; case "$*" in *--show-lost-events*) echo {lost}; esac"#);
    assert_eq!(with_perf(&script).run("perf.data --format json").problems(), "lost-events 12");
}

#[test]
fn a_perf_that_fails_or_is_missing_gives_no_answer() {
    let sandbox =
        with_perf(&format!("printf '{SAMPLE}'; echo 'failed to process type' >&2; exit 1"));
    sandbox.run("perf.data").refuses(&["perf.data", "perf script", "failed to process type"]);
    let without = sandbox.shell(r#"PATH=/nowhere "$(command -v selftime)" perf.data"#);
    without.refuses(&["perf.data", "perf is not installed", "linux-perf"]);
}

#[test]
#[ignore = "needs perf and a C compiler"]
fn a_real_recording_gives_what_its_text_gives() {
    let sandbox = Sandbox::new();
    let record = "perf record -q -g -e cpu-clock -N --no-bpf-event -o perf.data ./sorts 20 10000";
    sandbox
        .shell(&format!("cc -g '{PROJECT}/benches/programs/sorts.c' -o sorts; {record}"))
        .exits(0);
    sandbox.shell("perf script -i perf.data > text; head -c 2000 perf.data > cut").exits(0);
    let functions = |input| sandbox.json(input)["functions"].clone();
    assert_eq!(functions("perf.data")[0]["name"], "checksum");
    assert_eq!(functions("perf.data --process sorts"), functions("text"));
    sandbox.run("perf.data --by name,line --limit 1").prints(&["checksum", "sorts.c:"]);
    sandbox.run("cut").refuses(&["cut", "perf script"]);
}
