//! Files for other tools. `tests/page` opens the page in a browser.

use crate::support::{
    CLASSIC, HOSTILE_NAMES, Sandbox, assert_holds, chrome, chrome_of, hostile_trace, workload,
};
use crate::synthetic::Answer;

#[test]
fn folded_stacks_hold_self_time() {
    let sandbox = Sandbox::new().with("log", CLASSIC).with("hostile", hostile_trace());
    sandbox.run("export log -o log.folded").is_quiet().exits(0);
    assert_eq!(sandbox.text("log.folded"), "# selftime ticks wall-time 0\n0 3\n0;1 4\n");
    sandbox.run("export hostile -o hostile.folded").ok();
    let depths = sandbox
        .text("hostile.folded")
        .lines()
        .skip(1)
        .map(|line| line.split(';').count())
        .collect::<Vec<_>>();
    assert_eq!(depths, Vec::from_iter(1..=HOSTILE_NAMES.len()));
}

#[test]
fn an_export_reads_back_as_what_it_measures() {
    let calls = [("f", 0, 9), ("g", 1, 4), ("f", 2, 3), ("none", 6, 6), ("g", 7, 8)];
    let sandbox = Sandbox::new()
        .with("t", chrome(&calls))
        .with("gpu", include_str!("../../samples/gpu.json"))
        .with("spans", include_str!("../../samples/requests.json"));
    for input in ["t", "gpu --gpu", "spans"] {
        let name = input.split(' ').next().unwrap();
        sandbox.run(&format!("export {input} -o {name}.pb.gz")).ok();
        sandbox.run(&format!("export {input} -o {name}.folded")).ok();
    }
    for filter in ["", "--hide g", "--focus g", "--rename g=>f"] {
        let [trace, back] = ["t", "t.pb.gz"].map(|it| sandbox.json(&format!("{it} {filter}")));
        assert_eq!(back, trace, "{filter}");
    }
    assert!(sandbox.json("t.folded")["functions"][0]["calls"].is_null());
    for kind in ["folded", "pb.gz"] {
        assert_eq!(sandbox.json(&format!("diff t t.{kind}"))["renamed"], serde_json::json!([]));
        sandbox.run(&format!("gpu.{kind}")).prints(&["1.00 ms of GPU time"]);
        sandbox.run(&format!("spans.{kind}")).prints(&["ms of span time"]);
        sandbox.run(&format!("t.{kind} gpu.{kind}")).refuses(&["measure different things"]);
    }
}

#[test]
fn a_folded_line_ends_in_one_number_only() {
    let calls = [("doFrame 48211", 0, 9), ("v 1.5 ", 1, 7), ("3 of 4th", 2, 5), ("7", 3, 4)];
    let sandbox = Sandbox::new().with("t", chrome(&calls));
    sandbox.run("export t -o t.folded").ok();
    assert_eq!(
        sandbox.text("t.folded"),
        "# selftime ns wall-time 0\n\
         doFrame_48211 3\ndoFrame_48211;v_1.5  3\ndoFrame_48211;v_1.5 ;3 of 4th 2\n\
         doFrame_48211;v_1.5 ;3 of 4th;7 1\n"
    );
}

#[test]
fn a_flame_graph_is_valid_svg_whose_names_are_text() {
    let sandbox =
        Sandbox::new().with("t", hostile_trace()).with("old", chrome(&[("gone", 0, 900)]));
    for command in ["export t -o t.svg", "diff old t -o t.svg"] {
        sandbox.run(command).ok();
        let text = sandbox.text("t.svg");
        let picture = roxmltree::Document::parse(&text).unwrap();
        let titles = picture.descendants().filter(|node| node.has_tag_name("title"));
        let titles: String = titles.filter_map(|title| title.text()).collect();
        assert_holds(&titles, &[HOSTILE_NAMES[0], HOSTILE_NAMES[5]]);
        assert_eq!(titles.contains("gone"), command.starts_with("diff"));
        assert!(!picture.descendants().any(|node| node.has_tag_name("img")));
    }
}

#[test]
fn no_bracket_of_a_name_is_raw_in_a_page() {
    let sandbox = Sandbox::new().with("t", hostile_trace()).with("plain", chrome(&[("f", 0, 9)]));
    let brackets = |input: &str| {
        sandbox.run(&format!("export {input} -o page.html")).ok();
        sandbox.text("page.html").matches('<').count()
    };
    assert_eq!(brackets("t"), brackets("plain"));
}

#[test]
fn an_export_never_overwrites_an_input_or_leaves_half_a_file() {
    let sandbox =
        Sandbox::new().with("t.html", CLASSIC).with("old.svg", "old").with("bad", "0:stop:0");
    sandbox.run("export t.html -o ./t.html").refuses(&["t.html", "input"]);
    sandbox.run("diff t.html t.html -o t.html").refuses(&["t.html", "input"]);
    sandbox.run("export t.html -o t.png").refuses(&[".html", ".pb.gz"]);
    sandbox.run("export t.html -o absent/t.svg").refuses(&["absent"]);
    sandbox.run("export bad -o old.svg").exits(2);
    if cfg!(unix) {
        sandbox
            .shell("trap '' XFSZ; ulimit -f 1; selftime export t.html -o new.html")
            .refuses(&["new.html"]);
        sandbox
            .shell("trap '' XFSZ; ulimit -f 1; ln -s new l.html; selftime export t.html -o l.html")
            .refuses(&["l.html"]);
        sandbox.shell("rm l.html; selftime export -o t.html < t.html").refuses(&["input"]);
    }
    assert_eq!(sandbox.file_names(), ["bad", "old.svg", "t.html"]);
    assert_eq!([sandbox.text("t.html"), sandbox.text("old.svg")], [CLASSIC, "old"]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_target_stays_the_kind_of_file_that_it_was() {
    const STACKS: &str = "# selftime ticks wall-time 0\n0 3\n0;1 4\n";
    let export = "selftime export log -o out.folded";
    for (before, after, expected) in [
        ("umask 027", "stat -c %a out.folded; cat out.folded", "640\n"),
        ("install -m 600 log out.folded", "stat -c %a out.folded; cat out.folded", "600\n"),
        ("install -m 666 log out.folded", "stat -c %a out.folded; cat out.folded", "666\n"),
        ("cp log old; ln -s old out.folded", "readlink out.folded; cat old", "old\n"),
        ("mkdir d; ln -s new d/link; ln -s d/link out.folded", "test -L d/link; cat d/new", ""),
        ("mkfifo out.folded; timeout 60 cat out.folded &\n:", "wait; test -p out.folded", ""),
        ("ln -s /dev/stdout out.folded", "test -L out.folded", ""),
        ("ln -s /dev/stdout out.folded; echo a > all; exec 3>&1 >> all", "cat all >&3", "a\n"),
    ] {
        let run =
            Sandbox::new().with("log", CLASSIC).shell(&format!("{before}; {export}; {after}"));
        assert_eq!(run.ok(), format!("{expected}{STACKS}"), "after `{before}`");
    }
    let sandbox = Sandbox::new().with("log", CLASSIC);
    sandbox.shell(&format!("ln -s out.folded out.folded; {export}")).refuses(&["loop"]);
    sandbox.run("export log -o /dev/stdout").refuses(&["extension", ".folded"]);
    assert_eq!(sandbox.file_names(), ["log", "out.folded"]);
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_during_an_export_leaves_no_draft() {
    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    // Every line repeats the names above it, so the export has 50 MB, and takes a while to write.
    const DEPTH: u64 = 1000;
    let name = "f".repeat(99);
    let calls: Vec<_> = (0..DEPTH).map(|depth| (&*name, depth, 2 * DEPTH - depth)).collect();
    let sandbox = Sandbox::new().with("t", chrome(&calls));
    // A job in the background inherits that Ctrl-C is ignored.
    let mut export = std::process::Command::new("env");
    export.args(["--default-signal=INT", crate::support::SELFTIME]);
    export.current_dir(sandbox.path("")).args(["export", "t", "-o", "t.folded"]);
    let mut child = export.spawn().unwrap();
    let descriptors = format!("/proc/{}/fd", child.id());
    let open_files = || std::fs::read_dir(&descriptors).into_iter().flatten().flatten();
    let is_draft = |path: std::path::PathBuf| path.to_string_lossy().ends_with("(deleted)");
    while !open_files().flat_map(|it| std::fs::read_link(it.path())).any(is_draft) {
        assert!(child.try_wait().unwrap().is_none(), "it has ended before it could be stopped");
    }
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!(sandbox.file_names(), ["t"]);
}

#[test]
#[ignore = "needs Go"]
fn pprof_shows_the_same_figures() {
    let (calls, answer) = workload(7, 500);
    let sandbox = Sandbox::new().with("t", chrome_of(&calls));
    sandbox.run("export t -o t.pb.gz").ok();
    let mut shown = Answer::new();
    for options in ["-unit=ns", "-sample_index=calls"] {
        let run = sandbox.shell(&format!(
            "go tool pprof -top -nodefraction=0 -symbolize=none {options} t.pb.gz"
        ));
        for line in run.ok().lines().skip_while(|line| !line.contains("flat%")).skip(1) {
            let cells: Vec<_> = line.split_whitespace().collect();
            let [flat, cumulative] =
                [0, 3].map(|at| cells[at].trim_end_matches("ns").parse().unwrap());
            let figures = shown.entry(cells[5].to_owned()).or_default();
            *figures = if options == "-unit=ns" {
                [0, flat, cumulative]
            } else {
                [flat, figures[1], figures[2]]
            };
        }
    }
    assert_eq!(shown, answer);
}
