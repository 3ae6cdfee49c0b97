//! CSV files, counters and clocks, and speedscope's units.

use serde_json::json;

use crate::support::top;

const MICROSECONDS: &[(&str, [u64; 3])] = &[("main", [1, 7500, 10_000]), ("isr", [1, 2500, 2500])];

#[test]
fn a_table_reads_however_it_was_saved() {
    for (options, table) in [
        ("", "time_us,event,function\n0,start,main\n2,start,isr\n4.5,end,isr\n10,end,main\n"),
        (
            "",
            "Run 7\n\nFunction\tTYPE\tTime (µs)\tCore\nmain\tB\t0\t0\n\t\t\t\nisr\tB\t2\t0\nisr\tE\t4.5\t0\nmain\tE\t10\t0",
        ),
        ("", "\u{feff}Name;Start (ms);End (ms)\r\nisr;0,002;0,0045\r\n;;\r\nmain;0;0,01\r\n"),
        ("", "name,start_us,duration_ns\n\"main\",0,10000\nisr,\"2,0\",2500\n"),
        ("", "name,start (ms),duration (ms)\nmain,0 ms,0.01 ms\nisr,2µs,2500 ns\n"),
        ("", "start_us,end_us,name\n0,10,main\0\0\n2,4.5,isr\0\0\0\n"),
        ("", "name,start (?s),end (?s)\r# a remark, 1, 2\rmain,0,10\risr,2,4.5\r"),
        (
            "--time-unit us",
            "t, event, fn\n0, Enter, main\n2, Enter, isr\n4.5, Exit, isr\n10, Exit, main\n",
        ),
        (
            "--clock 2MHz",
            "cycles,event,function\n0,begin,main\n4,begin,isr\n9,end,isr\n20,end,main\n",
        ),
        (
            "--map function=Was,start=Von,end=Bis --time-unit ns",
            "Was,Von,Bis\nmain,0,10000\nisr,2000,4500\n",
        ),
    ] {
        top(options, table).is_quiet().gives(MICROSECONDS, "");
    }
}

#[test]
fn microseconds_in_an_old_encoding_are_not_seconds() {
    top("", b"name,Start (\xB5s),End (\xB5s)\nmain,0,10\nisr,2,4.5\n").gives(MICROSECONDS, "");
}

#[test]
fn a_row_of_totals_is_no_call() {
    let table = "name,start_us,duration_us\nmain,0,10\nisr,2,2.5\n";
    top("", format!("{table}Total,2,12.5\n")).gives(MICROSECONDS, "").says(&["totals"]);
    assert!(top("", format!("{table}total,20,3\n")).is_quiet().answer().contains_key("total"));
}

#[test]
fn no_row_of_a_table_is_lost_in_silence() {
    let both = [("f", [1, 5, 5]), ("#draw", [1, 2, 2])];
    top("", "name,start,end\nf,0,5\n#draw,5,7\n").gives(&both, "");
    for rest in ["\n9,20,h\n", "\n9,20,h", "\r\n", ""] {
        let run = top("", format!("start,end,name\n0,5,f\n5,7,\"g{rest}"));
        run.gives(&both[..1], "truncated 1").says(&["quote in line 3"]);
    }
    for (cell, name) in [("\"g\nh\"", "g\nh"), ("5\" disk", "5\" disk")] {
        top("", format!("start,end,name\n0,5,{cell}")).gives(&[(name, [1, 5, 5])], "");
    }
}

#[test]
fn without_a_unit_times_are_ticks_and_ends_are_exclusive() {
    let run = top("", "function,start,end,task\nf,0,5,a\ng,1,3,b\n");
    assert_eq!(run.gives(&[("f", [1, 5, 5]), ("g", [1, 2, 2])], "").json()["unit"], "ticks");
}

#[test]
fn tasks_on_different_cores_share_no_stack() {
    for (header, options) in [("core", ""), ("tid", ""), ("unit", "--map thread=unit")] {
        top(options, format!("task,start,end,{header}\nA,0,10,0\nB,2,6,1\n"))
            .gives(&[("A", [1, 10, 10]), ("B", [1, 4, 4])], "");
    }
}

#[test]
fn what_is_unclear_in_a_table_is_named() {
    top("", "Was,start,end\nf,0,5\n").refuses(&["`Was`", "--map"]);
    top("", "name,start_us,end_us\nf,0,\"1,500\"\n").refuses(&["1,500", "2"]);
    top("", "name,start,end\nf,0,1.5\n").refuses(&["--time-unit"]);
    top("--time-unit ms", "name,start_us,end_us\nf,0,1\n").refuses(&["--time-unit"]);
    top("", "name,start (cycles),duration (us)\nf,168,1\n").refuses(&["(cycles)", "(us)"]);
    top("", "name,start_ms,cycles,duration_ticks\nf,1,1,1\n").refuses(&["duration_ticks"]);
    top("", "name;start;end\nf;1.000;12.000\n").refuses(&["1.000", "ambiguous"]);
    top("", "name;start_us;end_us\nf;1.000;12.500\n").refuses(&["thousands", "commas"]);
    top("", "name,start_us,end_us\nf,1.000,12.500\n").is_quiet();
    top("", "name;start_us;end_us\nf;1.000;12.5\n").is_quiet();
    let run = top("", "name,start,end\nf,0,5\ng,soon,3\n");
    assert_eq!(
        run.gives(&[("f", [1, 5, 5])], "invalid-event 1").json()["problems"][0]["first"]["line"],
        3
    );
}

#[test]
fn a_garbled_number_costs_its_row_and_says_nothing_of_the_decimal_mark() {
    for garbled in ["4.0.00", "4,0,00", "4.0,5", "4..000"] {
        for (start, end) in [("1.250", "2.500"), ("1.25", "2.5"), ("1,25", "2,5")] {
            top("", format!("function\tstart_us\tend_us\nf\t{start}\t{end}\ng\t3\t{garbled}\n"))
                .gives(&[("f", [1, 1250, 1250])], "invalid-event 1");
        }
    }
    top("", "function\tstart\tend\nf\t0\t12,34,567\n")
        .gives(&[("f", [1, 1_234_567, 1_234_567])], "");
}

#[test]
fn a_counter_is_unwrapped() {
    let figures = [("main", [1, 496, 700]), ("isr", [1, 204, 204])];
    let table =
        "time,event,function\n65000,start,main\n65432,start,isr\n100,end,isr\n164,end,main\n";
    let log = "main:start:65000\nisr:start:65432\nisr:end:100\nmain:end:164\n";
    top("--wrap-bits 16", table).gives(&figures, "");
    top("--wrap-bits 16", "name,start,end\nisr,65432,100\nmain,65000,164\n").gives(&figures, "");
    top("--wrap-bits 16 --end exclusive", log).gives(&figures, "");
    top("--end exclusive", log).refuses(&["backwards"]);
    top("", table).says(&["line 4", "--wrap-bits"]);
    top("--wrap-bits 8", table).refuses(&["--wrap-bits"]);

    // A small step back is disorder: a table is sorted, and a log refused.
    let late = "time,event,function\n500,start,isr\n400,start,main\n704,end,isr\n1100,end,main\n";
    top("--wrap-bits 16", late).gives(&figures, "");
    top("--wrap-bits 16", "main:start:500\nisr:start:400\n").refuses(&["backwards"]);
}

#[test]
fn a_clock_converts_timestamps_so_rounding_never_adds_up() {
    // A cycle is 5.95 ns.
    let table: String = (0..168_000).map(|cycle| format!("f,{cycle},1\n")).collect();
    let log: String =
        (0..168_000).map(|cycle| format!("f:start:{cycle}\nf:end:{cycle}\n")).collect();
    for input in [format!("function,start,duration\n{table}"), log] {
        top("--clock 168MHz", input).gives(&[("f", [168_000, 1_000_000, 1_000_000])], "");
    }
}

#[test]
fn each_speedscope_profile_has_its_own_unit() {
    let profile = |unit, frame, end| {
        json!({"type": "evented", "unit": unit, "name": unit, "events": [
            {"type": "O", "frame": frame, "at": 0}, {"type": "C", "frame": frame, "at": end}]})
    };
    let file = |profiles| {
        json!({"shared": {"frames": [{"name": "a", "file": "a.py", "line": 7}, {"name": "b"}]}, "profiles": profiles})
            .to_string()
    };
    let both = file(json!([profile("seconds", 0, 1.5), profile("microseconds", 1, 2.25)]));
    top("", &both).gives(&[("a", [1, 1_500_000_000, 1_500_000_000]), ("b", [1, 2250, 2250])], "");
    top("--by name,arg:file,arg:line", &both).prints(&["a: a.py: 7"]);
    top("--thread microseconds", &both).gives(&[("b", [1, 2250, 2250])], "");
    top("", file(json!([profile("seconds", 0, 1.0), profile("none", 1, 2.0)]))).exits(2);
    let sampled = json!({"type": "sampled", "unit": "none", "samples": [[0]], "weights": [3]});
    let counted = top("", file(json!([sampled]))).json();
    assert_eq!((&counted["unit"], &counted["samples"]), (&json!("samples"), &json!(3)));
}

#[test]
fn what_runs_in_parallel_never_shares_a_stack() {
    let apart = [("a", [1, 10, 10]), ("b", [1, 6, 6])];
    for column in ["Process", "PID", "Rank", "Device", "gpu-id", "Strm", "Stream ID", "Queue_Id"] {
        let table = |second| format!("name,start,end,tid,{column}\na,0,10,1,0\nb,2,8,1,{second}\n");
        top("", table(1)).is_quiet().gives(&apart, "");
        top("", table(0)).gives(&[("a", [1, 4, 10]), ("b", [1, 6, 6])], "");
    }
    let nsight =
        "Start (ns),Duration (ns),Device,Ctx,Strm,Name\n0,10,H100 (0),1,7,a\n2,6,H100 (0),2,7,b\n";
    top("--by name,thread", nsight).prints(&["b: Device H100 (0), Ctx 2, Strm 7"]);
    let namesakes =
        "Start (ns),Duration (ns),Name,Pid,Tid,Thread Name\n0,10,a,1,1,io\n2,6,b,1,2,io\n";
    top("--thread io --process 1", namesakes).gives(&apart, "");
    top("--thread 2", namesakes).gives(&apart[1..], "");
    // In firmware, an interrupt nests.
    assert_eq!(top("", "name,start,end,context\na,0,10,main\nb,2,8,isr\n").answer()["a"][1], 4);
}

#[test]
fn rocprofv3_counts_nanoseconds() {
    let table = r#""Kind","Agent_Id","Queue_Id","Thread_Id","Kernel_Id","Kernel_Name","Correlation_Id","Start_Timestamp","End_Timestamp"
"KERNEL_DISPATCH","Agent 2",1,70,33,"gemm(float*, int)",1,4484384343929000,4484384343929900
"KERNEL_DISPATCH","Agent 2",2,70,34,"copy",2,4484384343929100,4484384343929300
"#;
    let run = top("", table);
    run.is_quiet().gives(&[("gemm(float*, int)", [1, 900, 900]), ("copy", [1, 200, 200])], "");
    assert_eq!(run.json()["unit"], "ns");
}

#[test]
fn an_empty_extra_cell_may_be_a_shift_or_a_habit() {
    let figures = [("f", [1, 5, 5]), ("g", [1, 1, 1])];
    top("", "name,start,end,remark\nf,0,5,,\ng,5,6,late,\n").is_quiet().gives(&figures, "");
    top("", "name,start,end\nf,0,5\ng,5,6,\n").is_quiet().gives(&figures, "");
    let shifted = "name,line,start,end,remark\nf,1,0,5,\nmap<1,2>,1,7,8,\ng,1,5,6,\n";
    top("", shifted).gives(&figures, "invalid-event 1").says(&["line 3", "more cells"]);
}

#[test]
fn a_function_may_be_called_sum() {
    let table = "name,start,end\nload,0,5\nscale,5,10\n";
    for row in ["sum,10,20", "sum,0,10", "total,10,20"] {
        assert_eq!(top("", format!("{table}{row}\n")).is_quiet().answer().len(), 3, "{row}");
    }
    for row in ["Sum,5,15", "Total,0,10", "Total,,15"] {
        assert_eq!(top("", format!("{table}{row}\n")).says(&["totals"]).answer().len(), 2, "{row}");
    }
}

#[test]
fn the_cells_of_an_end_count_in_grouping() {
    let table = "time,event,function,status\n0,B,get,\n5,E,get,404\n5,B,get,cached\n6,E,,\n";
    top("--by name,arg:status", table)
        .gives(&[("get: 404", [1, 5, 5]), ("get: cached", [1, 1, 1])], "");
}

#[test]
fn a_blank_cell_does_not_part_a_start_from_its_end() {
    for column in ["device", "pid", "stream", "queue"] {
        let table = |start, end| {
            format!("time,event,name,{column}\n0,start,read,{start}\n10,end,read,{end}\n")
        };
        for (start, end) in [("sda", ""), ("", "sda")] {
            top("", table(start, end)).is_quiet().gives(&[("read", [1, 10, 10])], "");
        }
        top("", table("sda", "sdb")).says(&["must agree in", column, "rename"]);
    }
    // Blank in both rows, it is a track of its own.
    let host = "time,event,name,device\n0,B,a,\n2,B,b,gpu\n8,E,b,gpu\n10,E,a,\n";
    top("", host).is_quiet().gives(&[("a", [1, 10, 10]), ("b", [1, 6, 6])], "");
}
