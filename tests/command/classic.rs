//! The classic problem, as a call and as a command.

use selftime::{Position, exclusive_time};

use crate::support::{CLASSIC, Run, Sandbox, top};

fn list(arguments: &str, log: impl AsRef<[u8]>) -> Run {
    Sandbox::new().pipe(&format!("--format list {arguments}"), log)
}

#[test]
fn the_worked_examples() {
    for (n, log, times) in [
        (2, "0:start:0 1:start:2 1:end:5 0:end:6", &[3, 4][..]),
        (1, "0:start:0 0:start:2 0:end:5 0:end:6", &[7]),
        (1, "0:start:0 0:end:0", &[1]),
        (3, "0:start:0 0:end:1 2:start:5 2:end:5", &[2, 0, 1]),
        (2, "0:start:0 1:start:2 1:end:5 0:end:5", &[2, 4]),
    ] {
        let owned: Vec<String> = log.split(' ').map(String::from).collect();
        assert_eq!(exclusive_time(n, &owned).unwrap(), times);
        assert_eq!(list("", owned.join("\n")).is_quiet().ok(), format!("{times:?}\n"));
    }
    assert_eq!(exclusive_time(2, [""; 0]).unwrap(), [0, 0]);
}

#[test]
fn the_call_refuses_a_bad_log_with_the_entry() {
    for (log, entry) in [
        ("0:start:0 2:start:1 2:end:2 0:end:3", 1),
        ("0:start:0 0:stop:1", 1),
        ("0:start:x", 0),
        ("0:start:5 1:start:4 1:end:6 0:end:7", 1),
        ("0:start:0 0:end:6 1:start:6 1:end:7", 2),
        ("0:start:0 1:end:1 0:end:2", 1),
        ("0:start:0 0:end:1 0:end:2", 2),
        ("0:start:0 0:end:1 1:start:2", 2),
        ("0:start:0 0:end:99999999999999999999", 1),
    ] {
        let error = exclusive_time(2, log.split(' ')).unwrap_err();
        assert_eq!(error.position(), Some(Position::Entry(entry)), "{log}: {error}");
    }
}

#[test]
fn a_log_reads_as_people_have_it() {
    let utf16 = |encode: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLASSIC}").encode_utf16().flat_map(encode).collect::<Vec<_>>()
    };
    let texts = [
        r#"["0:start:0","1:start:2","1:end:5","0:end:6"]"#,
        r#"Input: n = 2, logs = ["0:start:0", "1:start:2", "1:end:5", "0:end:6"]"#,
        "2\n['0:start:0', '1:start:2',\n '1:end:5', '0:end:6']",
        "Example 1:\n\nn =\n2\nlogs =\n['0:start:0','1:start:2','1:end:5','0:end:6']\nOutput: [3,4]",
        "2\n0:start:0\n1:start:2\n1:end:5\n0:end:6",
        "\u{feff}# a comment\r\n\r\n0 : START : 0\r\n1:Start:2\r\n\r\n1:END:5\r\n  0:end:6  \r\n",
    ];
    let others = [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    for log in texts.map(Vec::from).into_iter().chain(others) {
        assert_eq!(list("", log).is_quiet().ok(), "[3, 4]\n");
    }
}

#[test]
fn lines_are_counted_however_they_end() {
    for end in ["\n", "\r\n", "\r"] {
        list("", ["0:start:0", "", "0:stop:1", ""].join(end)).refuses(&["line 3"]);
    }
}

#[test]
fn the_length_of_the_list_comes_from_the_flag_or_the_input() {
    assert_eq!(list("-n 4", CLASSIC).ok(), "[3, 4, 0, 0]\n");
    assert_eq!(list("", format!("3\n{CLASSIC}")).ok(), "[3, 4, 0]\n");
    list("-n 1", CLASSIC).refuses(&["1"]);
    top("", format!("3\n{CLASSIC}")).gives(&[("0", [1, 3, 7]), ("1", [1, 4, 4])], "");
}

#[test]
fn an_id_may_be_a_name_with_colons() {
    let log = "a::b:start:0\nstart:start:1\nstart:end:1\na::b:end:3\n";
    top("", log).gives(&[("a::b", [1, 3, 4]), ("start", [1, 1, 1])], "");
    list("", log).refuses(&["a::b", "--format"]);
}

#[test]
fn a_shared_tick_suggests_exclusive_ends() {
    let log = "0:start:0\n0:end:6\n1:start:6\n1:end:7\n";
    list("", log).refuses(&["1:start:6", "--end exclusive"]);
    assert_eq!(list("--end exclusive", log).ok(), "[6, 1]\n");
}

#[test]
fn an_error_shows_the_line_the_faulty_part_and_the_fix() {
    let sandbox = Sandbox::new().with("calls.log", "0:start:0\n1:strat:2\n1:end:5\n0:end:6\n");
    sandbox.run("calls.log").refuses(&["calls.log, line 2", "2 | 1:strat:2\n  |   ^^^^^", "help:"]);
    sandbox.write("calls.log", "0:start:5\n1:start:2\n");
    sandbox.run("calls.log").refuses(&["calls.log, line 2", "backwards", "help:"]);
}

#[test]
fn the_command_repairs_what_does_not_nest_unless_strict() {
    let log = "2:end:0\n0:start:1\n1:start:2\n0:end:4\n3:start:6\n4:start:7\n4:end:8\n";
    let figures = [("0", [1, 1, 4]), ("1", [1, 3, 3]), ("3", [1, 1, 3]), ("4", [1, 2, 2])];
    top("", log).gives(&figures, "unmatched-end 1, unclosed-call 2");
    top("--strict", log).refuses(&["unmatched-end"]);
}
