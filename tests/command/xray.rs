//! The logs of LLVM's XRay.

use std::collections::BTreeMap;
use std::fs;

use crate::peers::xray_account;
use crate::support::{PROJECT, Sandbox, chrome, gzip};
use crate::synthetic::Answer;

const MODES: [&str; 2] = ["basic", "flight-recorder"];

fn fixture(name: &str) -> Vec<u8> {
    fs::read(format!("{PROJECT}/tests/data/native/{name}")).unwrap()
}

fn with_log(mode: &str) -> (Sandbox, Vec<u8>) {
    let log = fixture(&format!("{mode}.xray"));
    (Sandbox::new().with("xray", fixture("xray.elf")).with("log", &log), log)
}

/// Walks the records that `llvm-xray convert --symbolize --output-format=yaml` prints, in cycles.
fn walk_xray_yaml(yaml: &str) -> Answer {
    let (mut answer, mut threads) = (Answer::new(), BTreeMap::<_, (Vec<&str>, u64)>::new());
    for line in yaml.lines().filter(|line| line.contains("kind: function-")) {
        let field = |key, end| line.split_once(key).unwrap().1.split_once(end).unwrap().0;
        let now: u64 = field(" tsc: ", ",").parse().unwrap();
        let (stack, previous) = threads.entry(field(" thread: ", ",")).or_default();
        for (depth, &name) in stack.iter().enumerate() {
            let [_, own, total] = answer.get_mut(name).unwrap();
            *own += if depth + 1 == stack.len() { now - *previous } else { 0 };
            *total += if stack[..depth].contains(&name) { 0 } else { now - *previous };
        }
        *previous = now;
        let name = field(" function: '", "'");
        if line.contains("kind: function-enter") {
            answer.entry(name.to_owned()).or_default()[0] += 1;
            stack.push(name);
        } else {
            assert_eq!(stack.pop(), Some(name));
        }
    }
    answer
}

#[test]
fn logs_agree_with_their_conversions() {
    for mode in MODES {
        let (sandbox, log) = with_log(mode);
        let expected = walk_xray_yaml(str::from_utf8(&fixture(&format!("{mode}.yaml"))).unwrap());
        assert_eq!(expected["shop::tail_call(int)"][0], 6);
        let run = sandbox.run("log --symbols xray --format json");
        assert_eq!(run.is_quiet().answer(), expected);
        assert_eq!(sandbox.pipe("--symbols xray --format json", gzip(log)).answer(), expected);
        assert_eq!(sandbox.answer("log --by thread").len(), 2);
    }
}

#[test]
#[ignore = "needs clang++ with XRay's runtime, and llvm-xray"]
fn fresh_logs_agree_with_llvm_xray() {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("'{PROJECT}/tests/programs/record' xray 16")).ok();
    for mode in MODES {
        // At this rate cycles are nanoseconds, whatever machine has made the log.
        let mut log = sandbox.read(&format!("{mode}.xray"));
        log[8..16].copy_from_slice(&1_000_000_000_u64.to_le_bytes());
        let ours = sandbox.write("log", log).answer("log --symbols xray");
        assert_eq!(ours, walk_xray_yaml(&sandbox.text(&format!("{mode}.yaml"))));
    }
    // `account` takes only logs whose first record is the earliest, so only one thread.
    for mode in ["xray-basic", "xray-fdr"] {
        let account = sandbox.shell(&format!(
            "XRAY_OPTIONS=xray_logfile_base=new- ./xray {mode} 12 1 func_duration_threshold_us=0
            mv new-* log; llvm-xray account log --instr_map=xray --format=csv"
        ));
        let (ours, theirs) = (sandbox.answer("log --symbols xray"), xray_account(account.ok()));
        assert!(ours.keys().eq(theirs.keys()));
        assert!(theirs.iter().all(|(name, row)| ours[name][0] == row.0));
        assert!(theirs["work(void*)"].1.matches(ours["work(void*)"][2]));
    }
}

#[test]
fn ids_can_be_named_later_but_only_by_the_executable() {
    let (sandbox, _) = with_log("basic");
    let unnamed = sandbox.run("log --format json");
    let named = sandbox.answer("log --symbols xray");
    assert_eq!(unnamed.says(&["--symbols"]).answer()["#1"], named["shop::price(int)"]);
    sandbox.run("export log -o saved.selftime").ok();
    assert_eq!(sandbox.answer("saved.selftime --symbols xray"), named);
    sandbox.write("nm", "0000000000001130 T main\n");
    sandbox.run("log --symbols nm").exits(0).says(&["#1", "the instrumented executable"]);
}

#[test]
fn cycles_become_time_at_the_rate_of_the_header() {
    let (sandbox, mut log) = with_log("flight-recorder");
    let cycles = sandbox.answer("log")["#6"][2];
    let mut at_rate = |hertz: u64| {
        log[8..16].copy_from_slice(&hertz.to_le_bytes());
        sandbox.pipe("--format json", &log)
    };
    assert_eq!(at_rate(500_000_000).answer()["#6"][2], 2 * cycles);
    assert!(at_rate(3_000_000_000).answer()["#6"][2].abs_diff(cycles / 3) <= 2);
    assert_eq!(at_rate(0).json()["unit"], "ticks");
}

#[test]
fn a_damaged_log_gives_what_is_whole() {
    for mode in MODES {
        let (sandbox, mut log) = with_log(mode);
        let whole = sandbox.answer("log")["#1"];
        let cut = sandbox.pipe("--format json", &log[..log.len() - 3]);
        assert_eq!(
            (cut.problems(), cut.answer()["#1"]),
            ("unclosed-call 1, truncated 1".into(), whole)
        );
        sandbox.pipe("", &log[..32]).refuses(&["no calls"]);

        log[256..288].fill(0);
        let garbled = sandbox.pipe("--format json", &log);
        assert!(garbled.problems().contains("invalid-event 1"));
        assert!(garbled.answer()["#1"][0] > whole[0] / 2);
        log[0] = 9;
        sandbox.pipe("", &log).refuses(&["version 9", mode, "llvm-xray convert"]);
    }
}

#[test]
fn a_directory_with_a_log_and_its_conversion_is_refused() {
    let (sandbox, _) = with_log("basic");
    let alone = sandbox.answer(".");
    sandbox.write("log.json", chrome(&[("main", 0, 7)]));
    sandbox.run(".").refuses(&["1 chrome (./log.json)", "1 xray", "--from"]);
    assert_eq!(sandbox.answer(". --from xray"), alone);
}
