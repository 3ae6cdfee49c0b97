//! `--gpu`: a device's time by the operator that launched its work.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{CLASSIC, Sandbox, chrome, pick, top};

const STEPS: &str = include_str!("../../samples/gpu.json");
const NO_LAUNCH: &str = "(no known launch)";

fn event(category: &str, name: &str, [pid, tid]: [u64; 2], ts: u64, dur: u64, id: u64) -> Value {
    let args = if id > 0 { json!({"correlation": id}) } else { json!({}) };
    json!({"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid, "ts": ts, "dur": dur,
        "args": args})
}

/// In microseconds, and without the rows that have none.
fn self_times(arguments: &str, trace: &str) -> Value {
    let answer = top(arguments, trace).answer().into_iter().filter(|(_, figures)| figures[1] > 0);
    answer.map(|(name, figures)| (name, figures[1] / 1000)).collect()
}

#[test]
fn the_tree_shows_the_callers_of_the_operators_that_launch() {
    let tree = Sandbox::new().with("t", STEPS).json("tree t --gpu");
    assert_eq!(tree["measure"], "gpu-time");
    assert_eq!(
        pick(&tree, "paths", &["name", "depth", "self", "total"]),
        json!([
            ["ProfilerStep", 0, 0, 980_000],
            ["aten::linear", 1, 0, 900_000],
            ["aten::addmm", 2, 900_000, 900_000],
            ["aten::copy_", 1, 80_000, 80_000],
            [NO_LAUNCH, 0, 20_000, 20_000]
        ])
    );
}

#[test]
fn the_filters_choose_among_the_work() {
    let launched = json!({"aten::addmm": 900, "aten::copy_": 80});
    for (filter, expected) in [
        ("--thread 90", launched.clone()),
        ("--process GPU~0 --thread 90", launched),
        ("--thread stream~7 --category kernel", json!({"aten::addmm": 900, NO_LAUNCH: 20})),
        ("--focus Step#1", json!({"aten::addmm": 400, "aten::copy_": 80})),
        ("--since 1ms --until 1300us --hide addmm", json!({"aten::linear": 500})),
        ("--until 100us", json!({"aten::copy_": 80, NO_LAUNCH: 20})),
    ] {
        assert_eq!(self_times(&format!("--gpu {filter}"), STEPS), expected, "{filter}");
    }
}

#[test]
fn the_other_views_take_it_or_say_why_not() {
    let sandbox = Sandbox::new().with("t", STEPS).with("log", CLASSIC);
    let calls = sandbox.json("calls addmm t --gpu");
    let expected = json!([[1_150_000, 500_000], [150_000, 400_000]]);
    assert_eq!(pick(&calls, "calls", &["start", "duration"]), expected);
    sandbox.run("calls addmm t --gpu").prints(&["--since 1150us --until 1250us --gpu"]);
    sandbox.run("export t --gpu -o gpu.html").ok();
    sandbox.run("export t --gpu -o gpu.selftime").ok();
    assert_eq!(sandbox.answer("gpu.selftime --gpu"), sandbox.answer("t --gpu"));
    sandbox.run("diff gpu.selftime t").refuses(&["GPU time", "--gpu"]);
    sandbox.run("threads t --gpu").refuses(&["without --gpu"]);
    sandbox.run("explain t --gpu").refuses(&["leave out --gpu"]);
    sandbox.run("export t -o wall.selftime").ok();
    sandbox.run("wall.selftime --gpu").refuses(&["save it again"]);
    sandbox.run("log --gpu").refuses(&["kernels"]);
    top("--gpu", chrome(&[("f", 0, 1)])).refuses(&["kernels", "ProfilerActivity.CUDA"]);
}

#[test]
fn a_trace_with_host_and_gpu_time_says_how_to_join_them() {
    let sandbox = Sandbox::new().with("t", STEPS);
    sandbox.run("t").says(&["both host and GPU time", "--gpu"]);
    for apart in
        ["t --gpu", "t --process CPU", "t --category kernel", "t --by category", "threads t"]
    {
        sandbox.run(apart).is_quiet().ok();
    }
}

#[test]
fn python_frames_and_the_runtime_get_no_time_while_an_operator_is_open() {
    let host = |category, name, ts, dur, id| event(category, name, [9, 9], ts, dur, id);
    let kernel = |ts, dur, id| event("kernel", "k", [0, 7], ts, dur, id);
    let trace = json!([
        host("cpu_op", "compiled", 0, 100, 0),
        host("python_function", "launcher.py", 10, 80, 0),
        host("cpu_op", "inner", 20, 10, 0),
        host("cuda_runtime", "cudaLaunchKernel", 22, 6, 1),
        host("cuda_driver", "cuLaunchKernel", 23, 2, 1),
        host("cuda_driver", "cuLaunchKernel", 50, 2, 2),
        host("cpu_op", "inner", 60, 10, 0),
        host("cuda_runtime", "cudaLaunchKernel", 62, 6, 4),
        host("cuda_runtime", "cudaGraphLaunch", 200, 5, 3),
        kernel(30, 1, 1),
        kernel(70, 32, 4),
        kernel(60, 2, 2),
        // They overlap, and each counts in full.
        kernel(210, 4, 3),
        kernel(211, 8, 3),
        kernel(300, 16, 0),
    ]);
    let expected = json!({"inner": 33, "compiled": 2, "cudaGraphLaunch": 12, NO_LAUNCH: 16});
    assert_eq!(self_times("--gpu --strict", &trace.to_string()), expected);
    assert_eq!(top("--gpu", trace.to_string()).answer()["launcher.py"], [1, 0, 33_000]);
}

#[test]
fn an_id_that_two_threads_launch_is_noted() {
    let rank = |pid, name, ts| {
        let [op, launch] = [("cpu_op", 0), ("cuda_runtime", 1)]
            .map(|(category, id)| event(category, name, [pid, pid], ts + id, 10 - 2 * id, id));
        [op, launch, event("kernel", "k", [0, pid], ts + 5, pid, 1)]
    };
    let trace = json!([rank(3, "first", 0), rank(4, "second", 100)].concat()).to_string();
    assert_eq!(self_times("--gpu", &trace), json!({"first": 3, "second": 4}));
    top("--gpu", trace).says(&["2 piece(s)", "several threads"]);
}

#[test]
fn the_join_does_not_depend_on_order_threads_or_memory() {
    let mut random = fastrand::Rng::with_seed(8);
    let (mut events, mut expected) = (Vec::new(), BTreeMap::<String, u64>::new());
    for id in 1..12_000 {
        let (host, ts) = ([9, random.u64(1..4)], 100 * id);
        let [outer, inner] = [(); 2].map(|()| format!("op{}", random.u8(..9)));
        events.push(event("cpu_op", &outer, host, ts, 50, 0));
        events.push(event("cpu_op", &inner, host, ts + 10, 20, 0));
        let (owner, launch) = [(&*inner, 15), (&outer, 35), (NO_LAUNCH, 0)][random.usize(..3)];
        events.extend(
            (launch > 0).then(|| event("cuda_runtime", "launch", host, ts + launch, 3, id)),
        );
        for stream in 0..random.u64(..3) {
            let duration = random.u64(1..500);
            events.push(event("kernel", "k", [0, stream], ts + 900, duration, id));
            *expected.entry(owner.to_owned()).or_default() += duration;
        }
    }
    let in_order = Value::from(events.clone()).to_string();
    random.shuffle(&mut events);
    for trace in [in_order, Value::from(events).to_string()] {
        for way in ["-j 1", "-j 4 --memory 64KB"] {
            assert_eq!(self_times(&format!("--gpu {way}"), &trace), json!(expected));
        }
    }
}

#[test]
fn a_tree_a_comparison_and_a_picture_say_that_the_time_is_the_gpu_s() {
    let sandbox = Sandbox::new().with("t", STEPS);
    sandbox.run("tree t --gpu").prints(&["Only GPU time counts."]);
    sandbox.run("diff t t --gpu").prints(&["Covered GPU time: 1.00 ms"]);
    sandbox.run("export t --gpu -o t.svg").ok();
    assert!(sandbox.text("t.svg").contains("1.00 ms of GPU time covered."));
}

#[test]
fn the_host_and_the_gpu_each_have_a_table_and_a_name_may_be_in_both() {
    let event = |category, name, pid, start, duration| {
        serde_json::json!({"ph": "X", "cat": category, "name": name, "pid": pid, "ts": start,
            "dur": duration, "args": {"correlation": start}})
    };
    let trace = serde_json::json!([
        event("cpu_op", "step", 9, 0, 100),
        event("kernel", "fused", 0, 10, 30),
        event("kernel", "fused", 0, 50, 30),
        event("kernel", "gemm", 0, 80, 20),
        event("cpu_op", "fused", 8, 0, 25),
    ]);
    let sandbox = Sandbox::new().with("t", trace.to_string());
    sandbox.run("export t -o saved.selftime").ok();
    let expected = "self calls % name 100 µs 1 80.0% step 25.0 µs 1 20.0% fused \
        125 µs of host time in 2 functions. \
        self calls % name 60.0 µs 2 75.0% fused 20.0 µs 1 25.0% gemm \
        80.0 µs of GPU time in 2 functions.";
    for input in ["t", "saved.selftime", "saved.selftime --rename ^gemm$=>gemm"] {
        let run = sandbox.run(&format!("{input} --columns self,calls,percent"));
        assert_eq!(run.ok().split_whitespace().collect::<Vec<_>>().join(" "), expected);
        assert_eq!(sandbox.json(input)["covered"], 205_000);
    }
    sandbox.run("t saved.selftime").prints(&["250 µs of host time", "160 µs of GPU time"]);
}

#[test]
fn a_percentage_is_of_the_side_on_which_its_row_ran() {
    let trace = json!([
        event("cpu_op", "step", [9, 9], 0, 100, 0),
        event("cpu_op", "launch", [9, 9], 5, 25, 0),
        event("kernel", "gemm", [0, 7], 10, 40, 1),
        event("kernel", "fill", [0, 7], 50, 10, 2),
    ]);
    let sandbox = Sandbox::new().with("t", trace.to_string());
    let top = sandbox.json("t --columns percent");
    assert_eq!([&top["covered"], &top["covered_gpu"]], [150_000, 50_000]);
    assert_eq!(
        pick(&top, "functions", &["name", "percent", "self_gpu"]),
        json!([
            ["step", 75.0, 0],
            ["gemm", 80.0, 40_000],
            ["launch", 25.0, 0],
            ["fill", 20.0, 10_000]
        ])
    );
    sandbox.run("t --columns percent --format csv").prints(&["step,75.0\ngemm,80.0\n"]);
    let both = "100 µs of host time and 50.0 µs of GPU time";
    sandbox.run("t --columns percent,max").prints(&["75.0%", "80.0%", both]);
    sandbox.run("tree t").prints(&["100.0%", "25.0%", "80.0%", "20.0%"]);
    sandbox.run("export t -o t.svg").ok();
    let picture = sandbox.text("t.svg");
    assert!(picture.contains(both) && picture.contains("gemm: total 40.0 µs (80.0%)"));
}
