//! Files for other tools. `tests/page` opens the page in a browser.

use crate::support::{
    CLASSIC, HOSTILE_NAMES, Sandbox, assert_holds, chrome, chrome_of, hostile_trace, workload,
};
use crate::synthetic::Answer;

#[test]
fn folded_stacks_hold_self_time() {
    let sandbox = Sandbox::new().with("log", CLASSIC).with("hostile", hostile_trace());
    sandbox.run("export log -o log.folded").is_quiet().exits(0);
    assert_eq!(sandbox.text("log.folded"), "0 3\n0;1 4\n");
    sandbox.run("export hostile -o hostile.folded").ok();
    let depths = sandbox
        .text("hostile.folded")
        .lines()
        .map(|line| line.split(';').count())
        .collect::<Vec<_>>();
    assert_eq!(depths, Vec::from_iter(1..=HOSTILE_NAMES.len()));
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
        sandbox.shell("selftime export -o t.html < t.html").refuses(&["input"]);
    }
    assert_eq!(sandbox.file_names(), ["bad", "old.svg", "t.html"]);
    assert_eq!([sandbox.text("t.html"), sandbox.text("old.svg")], [CLASSIC, "old"]);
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
