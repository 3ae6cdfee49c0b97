//! Messages and help as a person sees them.

use crate::support::{CLASSIC, Sandbox};

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_messages_broken_between_words() {
    let sandbox = Sandbox::new()
        .with("unclosed", "0:start:0\n1:start:2\n1:end:5\n")
        .with("shared", "0:start:0\n0:end:6\n1:start:6\n1:end:9\n");
    let words = |text: &str| text.split_whitespace().map(String::from).collect::<Vec<_>>();
    for input in ["unclosed", "shared"] {
        let piped = sandbox.run(input).err;
        assert!(piped.lines().any(|line| line.len() > 80));
        for (width, setting) in [(80, "stty cols 80 rows 24; unset COLUMNS;"), (50, "COLUMNS=50")] {
            let job = format!("{setting} NO_COLOR=1 selftime {input} > /dev/null");
            let shown = sandbox.shell(&format!("script -qc '{job}' /dev/null")).out;
            assert!(shown.lines().all(|line| line.len() <= width), "{shown}");
            assert_eq!(words(&shown), words(&piped));
        }
    }
}

#[test]
fn the_help_fits_80_columns_and_two_screens_with_each_example_on_one_line() {
    let help = |view: &str| {
        let mut command = Sandbox::new().command(crate::support::SELFTIME);
        command.current_dir(".").env("COLUMNS", "80").args(view.split_whitespace());
        crate::support::Run::of(&mut command).ok().to_owned()
    };
    for view in ["", "top", "tree", "callers", "explain", "diff", "export"] {
        for flag in ["-h", "--help"] {
            let text = help(&format!("{view} {flag}"));
            assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
        }
    }
    for view in ["", "top", "tree", "diff"] {
        assert!(help(&format!("{view} -h")).lines().count() <= 60, "{view}");
    }
    let text = help("--help");
    let examples: Vec<_> = text.lines().skip(1).take_while(|line| !line.is_empty()).collect();
    assert!(examples.len() > 3 && examples.iter().all(|line| line.contains("selftime")), "{text}");
}

#[test]
fn a_view_offers_the_formats_that_it_takes() {
    let sandbox = Sandbox::new().with("log", CLASSIC);
    for (view, count) in
        [("top", 5), ("tree", 4), ("callers 1", 4), ("diff log", 4), ("explain", 2)]
    {
        let help = sandbox.run(&format!("{view} --help")).out;
        for (index, format) in ["table", "json", "csv", "markdown", "list"].iter().enumerate() {
            assert_eq!(help.contains(&format!("- {format}:")), index < count, "{view} {format}");
            let run = sandbox.run(&format!("{view} log --format {}", format.to_uppercase()));
            run.exits(if index < count { 0 } else { 2 });
        }
    }
    sandbox.run("tree log --format md").exits(0);
    sandbox.run("explain log --format csv").refuses(&["table, json"]);
}

#[test]
fn the_help_has_the_usual_flags_first_and_the_rare_ones_only_in_its_long_form() {
    let sandbox = Sandbox::new();
    let [short, long, manual] = ["-h", "--help", "man"].map(|it| sandbox.run(it).ok().to_owned());
    let headings = ["Options:", "Filters:", "What counts:", "Reading:", "Logs and tables:"];
    assert!(headings.map(|heading| long.find(heading).unwrap()).is_sorted(), "{long}");
    assert!(!short.contains("--wrap-bits") && long.contains("--wrap-bits"));
    assert!(manual.contains("a counter of this many bits"));
}
