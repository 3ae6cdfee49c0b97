//! What the order of a log's lines shows: restarts, callers, requests, calls that threw, rotation.

use crate::support::{Sandbox, gzip, top};
use crate::text_logs::{NESTED, NESTED_MS, by, log};

const MS: u64 = 1_000_000;

/// Blanks part the rows.
fn table(header: &str, rows: &str) -> String {
    format!("{header}\n{}\n", rows.replace(' ', "\n"))
}

fn events(rows: &str) -> String {
    table("time,event,function", rows)
}

#[test]
fn two_runs_are_never_laid_over_each_other() {
    let twice = [("main", [2, 140, 200]), ("read", [2, 60, 60])];
    let run = "10,B,main 30,B,read 60,E,read 110,E,main";
    top("", events(&format!("{run} {run}"))).gives(&twice, "").says(&["starts again", "line 6"]);
    let calls = "read,30,60 main,10,110";
    top("", table("name,start,end", &format!("{calls} read,2,32 main,1,101"))).gives(&twice, "");
    // The reset cuts a call off.
    top("", events(&format!("{run} 500,B,main {run}")))
        .gives(&[("main", [3, 140, 200]), twice[1]], "unclosed-call 1");
    top("", events("900,B,main 5,B,read 9,E,read 20,E,main")).refuses(&["--wrap-bits"]);
}

#[test]
fn a_small_step_back_is_a_problem_and_no_new_day() {
    let lines = "12:00:00.100 enter main\n12:00:00.120 enter read\n12:00:00.150 exit read\n\
        11:59:58.000 enter read\n11:59:58.030 exit read\n11:59:58.080 exit main\n";
    let figures = [("main", [1, 70 * MS, 130 * MS]), ("read", [2, 60 * MS, 60 * MS])];
    top("", lines).gives(&figures, "time-backwards 1").says(&["line 4"]);
}

#[test]
fn a_change_of_summer_time_shows_without_a_zone() {
    for [before, after] in [
        ["2026-10-25 02:59:59", "2026-10-25 02:00:00"],
        ["2026-11-01 01:59:59", "2026-11-01 01:00:00"],
        ["2026-03-29 01:59:59", "2026-03-29 03:00:00"],
        ["Oct 25 02:59:59", "Oct 25 02:00:00"],
        ["Mar  8 01:59:59", "Mar  8 03:00:00"],
        ["01:59:59", "01:00:00"],
    ] {
        let events = format!(
            "{before}.950 [t1] ENTER main\n{before}.970 [t1] ENTER read\n{after}.000 [t1] EXIT read\n\
            {before}.999 [t2] ENTER late\n{after}.009 [t2] EXIT late\n{after}.050 [t1] EXIT main\n"
        );
        let figures = [NESTED_MS[0], NESTED_MS[1], ("late", [1, 10 * MS, 10 * MS])];
        top("", events).gives(&figures, "").says(&["summer time", "line 3"]);
        let calls = format!("{before}.991 read took 30 ms\n{after}.052 main took 100 ms\n");
        top("", calls).gives(NESTED_MS, "");
    }
    let minutes = |start: &str, end: &str| {
        let run = top("", format!("2026-{start}:00 ENTER f\n2026-{end}:00 EXIT f\n"));
        let notes = ["summer time", "an hour off"].map(|it| run.err.contains(it));
        (run.answer()["f"][1] / (60_000 * MS), notes)
    };
    assert_eq!(minutes("10-25 02:40", "10-25 02:10"), (30, [true, false]));
    // These are as right in UTC.
    assert_eq!(minutes("03-29 01:30", "03-29 03:30"), (120, [true, true]));
    assert_eq!(minutes("03-28 01:59", "03-28 03:00"), (61, [false, false]));
    top("", "Feb 28 23:59:59 ENTER f\nMar  1 00:00:01 EXIT f\n").says(&["leap year"]);
}

#[test]
fn a_table_that_was_sorted_is_one_run() {
    for rows in [
        "200,E,main 150,E,read 120,B,read 100,B,main",
        "100,B,main 200,E,main 120,B,read 150,E,read",
        "100,B,main 120,B,read 200,E,main 150,E,read",
    ] {
        top("", events(rows)).is_quiet().gives(NESTED, "");
    }
    // The second name comes only after the rows that are judged first.
    let rows = |name, inset| {
        (0..20_000)
            .map(move |it| format!("{},B,{name} {},E,{name}", 10 * it + inset, 10 * it + 9 - inset))
    };
    let long: Vec<_> = rows("inner", 2).chain(rows("outer", 0)).collect();
    assert_eq!(top("", events(&long.join(" "))).is_quiet().answer()["outer"][1], 4 * 20_000);
}

#[test]
fn where_both_readings_nest_a_flag_decides() {
    let rows = events("20,B,b 30,E,b 40,B,c 50,E,c 10,B,a 90,E,a");
    top("", &rows).refuses(&["line 6", "--row-order file", "--row-order time"]);
    assert_eq!(top("--row-order time", &rows).answer()["a"][1], 60);
    assert_eq!(top("--row-order file", &rows).answer()["a"][1], 80);
}

#[test]
fn a_call_may_end_on_another_thread_of_its_request() {
    let rows = "0,1,x,B,main 1,1,y,B,other 20,1,x,B,read 50,2,x,E,read 60,2,x,B,read 70,2,x,E,read \
        80,3,y,E,other 100,3,x,E,main";
    let figures = [("main", [1, 60, 100]), ("read", [2, 40, 40]), ("other", [1, 79, 79])];
    top("", table("time,thread,request_id,event,function", rows)).is_quiet().gives(&figures, "");
}

#[test]
fn a_switch_says_whose_the_next_rows_are() {
    let figures = [("f", [1, 15, 35]), ("g", [1, 20, 20])];
    let rows = "0,enter,f 10,switch_out,a 10,switch_in,b 10,enter,g 30,exit,g 30,switch_out,b \
        30,switch_in,a 35,exit,f";
    let in_task_column = rows.replace(",a", ",,a").replace(",b", ",,b");
    for table in [events(rows), table("time,event,function,task", &in_task_column)] {
        let answer = top("", table).answer();
        assert_eq!([answer["f"][1], answer["g"][1]], figures.map(|it| it.1[1]));
    }
}

#[test]
fn a_call_that_threw_ends_with_its_last_sign_of_life() {
    let pattern = "{time} {event} {function}";
    let lines = |rows: &str| rows.replace(' ', "\n").replace(',', " ") + "\n";
    let in_loop = lines("0,B,loop 1,B,job 3,B,io 4,E,io 900,B,job 905,E,job 910,E,loop");
    let figures = [("loop", [1, 902, 910]), ("job", [2, 7, 8]), ("io", [1, 1, 1])];
    by(pattern, "", in_loop).gives(&figures, "unclosed-call 1");
    let before_another = lines("0,B,get 5,E,get 10,B,put 900,B,get 905,E,get");
    by(pattern, "", before_another)
        .gives(&[("get", [2, 10, 10]), ("put", [1, 0, 0])], "unclosed-call 1");
    // A log that stops in mid-run has no such sign.
    let cut = lines("0,B,main 10,B,f 11,B,f 12,E,f 13,E,f 20,B,f 25,B,f 30,E,f");
    assert_eq!(by(pattern, "", cut).answer()["f"][1], 13);
}

/// The lines of `odd`, between two hundred rounds of `sound`. Each line is a time in ms and a message.
fn among_rounds(sound: &str, odd: &str) -> String {
    let round = |second: usize| {
        let lines = if second == 100 { odd } else { sound }.split(',');
        lines.map(move |it| format!("12:{:02}:{:02}.{it}\n", second / 60, second % 60))
    };
    (0..200).flat_map(round).collect()
}

#[test]
fn calls_that_interleave_once_have_no_answer() {
    let sound = "100 ENTER main,120 ENTER read,150 EXIT read,200 EXIT main";
    let crossed = "100 ENTER main,120 ENTER read,150 EXIT main,200 EXIT read";
    top("", among_rounds(sound, crossed)).refuses(&["interleave", "line 404"]);
    let sound = "151 read took 30.1 ms,202 main took 100.1 ms";
    for crossed in
        ["200 main took 100 ms,250 main took 120 ms", "200 a took 50 ms,250 b took 80 ms"]
    {
        top("", among_rounds(sound, crossed)).refuses(&["interleave", "line 202"]);
    }
    let by_starts = among_rounds("101 main 100,122 read 30", "100 main 100,150 main 80");
    by("{start} {function} {duration}", "--time-unit ms", by_starts).refuses(&["interleave"]);
}

#[test]
fn lost_lines_and_late_stamps_are_no_interleaving() {
    let sound = "100 ENTER main,120 ENTER read,150 EXIT read,200 EXIT main";
    let lost_end = among_rounds(sound, "100 ENTER main,120 ENTER read,200 EXIT main");
    let both = lost_end.replace("12:03:00.120 ENTER read\n", "");
    assert_eq!(top("", both).problems(), "unmatched-end 1, unclosed-call 1");
    let random = &mut fastrand::Rng::with_seed(1);
    let whole = among_rounds(sound, sound);
    let lossy: String = whole.split_inclusive('\n').filter(|_| random.u8(..40) > 0).collect();
    assert!(top("", lossy).problems().contains("unmatched-end"));

    let sound = "111 auth took 10 ms,152 read took 30 ms,200 main took 100 ms";
    for stamp in ["207", "236"] {
        let late = among_rounds(sound, &sound.replace("200", stamp));
        assert_eq!(top("", late).answer()["main"][1], 200 * 60 * MS, "{stamp}");
    }
    // `read` took 0.6 ms, and `auth` ended just before it.
    let rounded = "110351 auth took 10 ms,110973 read took 1 ms,120122 main took 20 ms";
    assert_eq!(top("", among_rounds(rounded, rounded)).answer()["main"][1], 200 * 9 * MS);
}

#[test]
fn a_caller_may_come_long_after_its_callee() {
    let line = |ms: u64, request: &str, name: &str, length: &str| {
        format!(
            "12:{:02}:{:02}.{:03} INFO [req-{request}] {name} took {length} ms\n",
            ms / 60_000,
            ms / 1000 % 60,
            ms % 1000
        )
    };
    let others: String =
        (0..150_000).map(|it| line(100 + it, &it.to_string(), "ping", "0.5")).collect();
    let log =
        line(50, "x0", "query", "30.4") + &others + &line(200_000, "x0", "handle", "199980.1");
    let answer = top("--memory 16M", log).answer();
    assert_eq!(answer["handle"], [1, 199_949_700_000, 199_980_100_000]);
    assert_eq!(answer["ping"][1], 150_000 * MS / 2);
}

#[test]
fn rotated_files_are_one_log_in_any_order() {
    let whole = log("%t %e %f", ["ENTER", "EXIT"]);
    let lines: Vec<_> = whole.split_inclusive('\n').collect();
    for [oldest, older, live] in [
        ["a.log.10.gz", "a.log.9", "a.log"],
        ["a.log-20260228.gz", "a.log.2026-03-01", "a.log"],
        ["a.2026-03-01.0.log.gz", "a.2026-03-01.1.log", "a.2026-03-02.0.log"],
    ] {
        let sandbox = Sandbox::new()
            .with(oldest, gzip(lines[0]))
            .with(older, lines[1].trim_end())
            .with(live, lines[2..].concat());
        sandbox.run(&format!("{older} {live} {oldest} --format json")).gives(NESTED, "");
        sandbox.run(". --pattern {time}~{event}~{function} --format json").gives(NESTED, "");
        sandbox.write(older, format!("{}130 EXIT other\n", lines[1]));
        sandbox.run(&format!("{live} {oldest} {older}")).says(&[&format!("in {older} at line 2")]);
    }
    // These are two runs.
    let sandbox = Sandbox::new().with("run.1.log", &whole).with("run.2.log", &whole);
    assert!(!sandbox.run("run.1.log run.2.log").exits(0).err.contains("rotated"));
}

#[test]
fn a_classic_log_may_count_its_entries() {
    let entries = "0:start:0\n1:start:2\n1:end:5\n0:end:6\n";
    assert_eq!(Sandbox::new().pipe("--format list", format!("2\n4\n{entries}")).ok(), "[3, 4]\n");
    top("", format!("2\n6\n{entries}")).refuses(&["6 entries"]);
}
