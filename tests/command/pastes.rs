//! The classic problem, pasted with what was around it.

use crate::support::{Run, Sandbox};

/// Its answer is 7 and 2.
const ENTRIES: &str = r#""0:start:1", "1:start:3", "1:end:4", "0:end:9""#;

fn list(paste: &str) -> Run {
    Sandbox::new().pipe("--format list", paste.replace("LOG", ENTRIES))
}

/// Each has `n = 3`, and `ANSWER` where its language has the expected value.
const STYLES: &[&str] = &[
    "assert Solution().exclusiveTime(3, [LOG]) == [ANSWER]",
    "self.assertEqual(solve(n=3, logs=[LOG]), [ANSWER])",
    "logs = [LOG]\nn = 3\nprint(solve(n, logs))  # expected: [ANSWER]",
    "expect(exclusiveTime(3, [LOG])).toEqual([ANSWER]);",
    "assertArrayEquals(new int[]{ANSWER}, s.exclusiveTime(3, Arrays.asList(LOG)));",
    "int[] expected = {ANSWER};\nint n = 3;\nList<String> logs = new ArrayList<>(List.of(LOG));",
    "assertContentEquals(intArrayOf(ANSWER), exclusiveTime(3, listOf(LOG)))",
    "Assert.Equal(new[] { ANSWER }, Solve(3, new List<string> { LOG }));",
    "vector<string> logs = {LOG};\nEXPECT_EQ(s.exclusiveTime(3, logs), (vector<int>{ANSWER}));",
    "{n: 3, logs: []string{LOG}, want: []int{ANSWER}},",
    "assert_eq!(exclusive_time(3, vec![LOG]), vec![ANSWER]);",
    "(3, [LOG], [ANSWER]),",
    r#"{"n": 3, "logs": [LOG], "expected": [ANSWER]}"#,
    "输入：n = 3, logs = [LOG]\n输出：[ANSWER]\n解释：函数 0 在时间戳 1 的起始开始执行。",
    "Ввод: n = 3, logs = [LOG]\r\nВывод: [ANSWER]\r\n",
    "**Input:** n = 3, logs = [LOG]\n**Output:** `[ANSWER]`",
    "Input\nn =\n3\nlogs =\n[LOG]\nExpected\n[ANSWER]",
    "3\n[LOG]\n[ANSWER]",
];

#[test]
fn calls_and_assertions_give_their_answer_and_a_wrong_one_is_pointed_out() {
    for style in STYLES {
        let right = list(&style.replace("ANSWER", "7, 2, 0"));
        assert_eq!((&*right.out, &*right.err), ("[7, 2, 0]\n", ""), "{style}");
        let wrong = list(&style.replace("ANSWER", "8, 1, 0"));
        assert_eq!(wrong.out, "[7, 2, 0]\n", "{style}");
        assert!(wrong.err.starts_with("warning: "), "{style}: {}", wrong.err);
        assert!(wrong.err.contains("states [8, 1, 0], but the answer is [7, 2, 0]"), "{style}");
    }
}

#[test]
fn each_of_several_examples_has_its_own_n_and_its_own_answer() {
    for style in STYLES {
        let second = style.replace('3', "1").replace("LOG", r#""0:start:4", "0:end:4""#);
        let first = style.replace("ANSWER", "7, 2, 0");
        let run = list(&format!("{first}\n{}", second.replace("ANSWER", "5")));
        assert_eq!(run.out, "[7, 2, 0]\n[1]\n", "{style}: {}", run.err);
        assert_eq!(run.err.matches("warning").count(), 1, "{style}: {}", run.err);
        assert!(run.err.contains("states [5], but the answer is [1]"), "{style}: {}", run.err);
    }
}

#[test]
fn entries_may_be_converted_commented_unquoted_or_added_one_by_one() {
    for paste in [
        r#"vec!["0:start:1".to_string(), "0:end:9".into()]"#,
        r#"vec![String::from("0:start:1"), String::from("0:end:9")]"#,
        "solve([\n  '0:start:1',  // the first\n  '0:end:9',  # and (the) last\n])",
        "exclusive_time(1, %w[0:start:1 0:end:9])",
        "Eingabe: logs = [0:start:1, 0:end:9]",
        "logs.add(\"0:start:1\");\nlogs.add(\"0:end:9\");\nprint(\"done\", logs[0]);",
        r#"input: "1\n[\"0:start:1\",\"0:end:9\"]""#,
        "输入：logs = [“0:start:1”，“0:end:9”]",
    ] {
        assert_eq!(list(paste).is_quiet().ok(), "[9]\n", "{paste}");
    }
}

#[test]
fn entries_and_numbers_in_the_prose_are_not_taken() {
    let paste = "A log has the form \"{id}:{\"start\" | \"end\"}:{time}\". So \"0:start:3\" means that \
        0's call begins (\"1:end:2\") at 3.\n\nExample 1:\nInput: n = 2, logs = [LOG]\nOutput: [7,2]\n\
        Explanation: it runs in [1, 2], and logs[1] pauses it.\n\nConstraints:\n1 <= n <= 100\n";
    assert_eq!(list(paste).is_quiet().ok(), "[7, 2]\n");
}

#[test]
fn lists_that_go_on_in_time_are_one_log() {
    let lists =
        |second| list(&format!("['0:start:5', '0:end:6']\n['0:start:{second}', '0:end:9']"));
    assert_eq!(lists(8).is_quiet().ok(), "[4]\n");
    assert_eq!(lists(0).ok(), "[2]\n[10]\n");
}

#[test]
fn a_thicket_of_brackets_is_no_paste() {
    for piece in ["[#", "("] {
        let paste = |count| format!("Try this:\n[LOG]\n{}\n", piece.repeat(count));
        assert_eq!(list(&paste(100)).ok(), "[7, 2]\n");
        list(&paste(20_000)).refuses(&["line 1"]);
    }
}

#[test]
fn a_fault_in_a_paste_has_its_line() {
    let paste = "Try this:\n\nsolve(2, [\n'0:start:1',\n'1:strat:3',\n'0:end:9'])";
    list(paste).refuses(&["line 5", "`strat`"]);
    list("Try this:\nsolve(1, [LOG])").refuses(&["line 2", "n = 1"]);
    list("Try this:\n[LOG]\n0:start:10\n0:end:11\n").refuses(&["line 1"]);
}

#[test]
fn a_table_adds_examples_up_and_says_so() {
    let run = Sandbox::new().pipe("--format csv", format!("f([{ENTRIES}])\nf([{ENTRIES}])"));
    assert!(run.err.contains("2 examples") && run.out.contains("0,2,14,18"), "{}", run.out);
}
