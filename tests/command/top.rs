//! The flat profile, and what every command has in common.

use serde_json::json;

use crate::support::{CLASSIC, HOSTILE_NAMES, Sandbox, chrome, hostile_trace, pick, rows, top};

fn many_functions(count: u64) -> String {
    (0..count).map(|id| format!("{id}:start:{}\n{id}:end:{}\n", 9 * id, 9 * id + id % 7)).collect()
}

#[test]
fn the_json_has_its_stated_shape() {
    let expected = json!({"schema": 1, "unit": "ticks", "measure": "wall-time", "covered": 7, "problems": [], "functions": [
        {"name": "1", "calls": 1, "self": 4, "total": 4},
        {"name": "0", "calls": 1, "self": 3, "total": 7}]});
    assert_eq!(top("", CLASSIC).json(), expected);
    assert_eq!(top("top -", CLASSIC).json(), expected);
}

#[test]
fn a_table_shows_the_top_and_data_formats_hold_all() {
    let sandbox = Sandbox::new().with("log", many_functions(50));
    sandbox.run("log").exits(0).prints(&["30 more not shown"]);
    assert_eq!(rows(&sandbox.json("log"), "functions").len(), 50);
    assert_eq!(sandbox.run("log --format csv").ok().lines().count(), 51);
    let names = |arguments| pick(&sandbox.json(arguments), "functions", &["name"]);
    assert_eq!(names("log --limit 3"), json!([["13"], ["20"], ["27"]]), "equal rows go by name");
    assert_eq!(names("log --limit 3 --sort name"), json!([["0"], ["1"], ["10"]]));
    sandbox.run("log --sort speed").refuses(&["speed", "self"]);
}

#[test]
fn a_long_name_is_fitted_to_the_terminal() {
    let name = format!("std::vector<{}>::push_back", "std::pair<int, 階乗>, ".repeat(30));
    let run = Sandbox::new().pipe("", chrome(&[(&name, 0, 1_500_000)]));
    run.prints(&["1.50 ms", "100.0%", "std::vector<", "…", "::push_back"]);
    assert!(run.ok().lines().all(|line| line.chars().count() <= 100));
}

#[test]
fn names_stay_text() {
    let sandbox = Sandbox::new().with("a", hostile_trace()).with("b", chrome(&[("f", 0, 9)]));
    for view in ["top a", "tree a", "callers reversed a", "diff b a --fail-over 1%"] {
        for format in ["table", "csv", "markdown", "json"] {
            let run = sandbox.run(&format!("{view} --format {format}"));
            assert!(run.code < Some(2));
            let is_escape = |it: char| (it.is_control() && it != '\n') || it == '\u{202e}';
            assert!(
                !run.out.contains(is_escape) && !run.err.contains(is_escape),
                "{view} {format}"
            );
        }
    }
    assert!(!sandbox.run("explain a").ok().contains('\u{1b}'));
    assert!(!sandbox.run("callers e a").exits(2).err.contains('\u{1b}'));
    assert!(HOSTILE_NAMES.iter().all(|name| sandbox.answer("a").contains_key(*name)));

    let table = sandbox.run("a --format csv");
    let mut reader = csv::Reader::from_reader(table.ok().as_bytes());
    let records: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!(records.len(), HOSTILE_NAMES.len());
    assert!(records.iter().flatten().all(|cell| !cell.starts_with(['=', '+', '-', '@'])));
    sandbox.pipe("--format csv", chrome(&[("a;=1+1", 0, 1)])).prints(&["a;'=1+1,"]);

    let markdown = sandbox.run("a --format markdown");
    let cells = |line: &str| line.replace("\\|", "").matches('|').count();
    let lines: Vec<_> = markdown.ok().lines().take_while(|line| !line.is_empty()).collect();
    assert_eq!(lines.len(), 2 + HOSTILE_NAMES.len());
    assert!(lines.iter().all(|line| cells(line) == cells(lines[0])));
    markdown.prints(&["``` `x` \\| [link](y) @team `` ```"]);
}

#[test]
fn a_trace_without_calls_says_what_it_held() {
    let trace = r#"[{"ph":"C","name":"c","ts":1},{"ph":"b","name":"a","id":1,"cat":"c","ts":1},
        {"ph":"e","name":"a","id":1,"cat":"c","ts":3}]"#;
    top("", trace).refuses(&["no calls", "1 counter", "--async"]);
    top("--async", trace).gives(&[("a", [1, 2000, 2000])], "");
    top("", "").refuses(&["empty"]);
    top("", "Dear reader,\n").refuses(&["not a trace", "Dear reader", "--from"]);
    top("--from chrome", CLASSIC).exits(2);
    Sandbox::new().run("absent.json").refuses(&["absent.json"]);
}

#[test]
fn help_opens_with_examples_and_there_are_completions_and_a_manual() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("--help").ok().starts_with("Examples:\n  selftime "));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        sandbox.run(&format!("completions {shell}")).exits(0).prints(&["fail-over"]);
    }
    sandbox.run("man").exits(0).prints(&[".TH selftime 1", "selftime diff", "wrap\\-bits"]);
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new().with("log", many_functions(50_000));
    for format in ["table", "json", "csv", "markdown", "list"] {
        sandbox
            .shell(&format!("selftime log --limit 0 --format {format} | head -c 1"))
            .is_quiet()
            .exits(0);
    }
}
