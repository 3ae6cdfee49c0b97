//! Calls as text. Times are nanoseconds, or ticks in a log.

use super::{Call, edges, name};

fn microseconds(time: u64) -> String {
    format!("{}.{:03}", time / 1000, time % 1000)
}

fn each_edge(calls: &[Call], line: impl Fn(u64, bool, Call) -> String) -> String {
    edges(calls).into_iter().map(|(time, is_end, call)| line(time, is_end, call)).collect()
}

/// With inclusive ends. Only one thread fits.
pub fn log(calls: &[Call], name: impl Fn(u32) -> String) -> String {
    each_edge(calls, |time, is_end, call| match is_end {
        true => format!("{}:end:{}\n", name(call.function), time - 1),
        false => format!("{}:start:{time}\n", name(call.function)),
    })
}

/// Chrome events each end with a comma and a line break.
pub fn chrome_edges(calls: &[Call]) -> String {
    each_edge(calls, |time, is_end, call| {
        let (ts, phase, tid, name) = (
            microseconds(time),
            if is_end { 'E' } else { 'B' },
            5331 + call.thread,
            name(call.function),
        );
        format!(
            "{{\"ts\":{ts},\"ph\":\"{phase}\",\"pid\":5331,\"tid\":{tid},\"name\":\"{name}\"}},\n"
        )
    })
}

/// The keys and values of an `X` event.
fn complete(call: &Call) -> [(&'static str, String); 7] {
    [
        ("pid", "5331".to_owned()),
        ("tid", (5331 + call.thread).to_string()),
        ("ts", microseconds(call.start)),
        ("ph", "\"X\"".to_owned()),
        ("dur", microseconds(call.end - call.start)),
        ("name", format!("\"{}\"", name(call.function))),
        ("cat", format!("\"{}\"", ["cpu", "io", "gc"][call.function as usize % 3])),
    ]
}

pub fn chrome_complete(call: &Call) -> String {
    format!("{{{}}},\n", complete(call).map(|(key, value)| format!("\"{key}\":{value}")).join(","))
}

pub fn chrome_with_arguments(call: &Call) -> String {
    let arguments = format!(
        "{{\"detail\":\"src/module_{}.cpp\",\"line\":{},\"inline\":false}}",
        call.function % 97,
        call.start % 5000
    );
    chrome_complete(call).replace("},\n", &format!(",\"args\":{arguments}}},\n"))
}

pub fn chrome_pretty(call: &Call) -> String {
    format!(
        "    {{\n{}\n    }},\n",
        complete(call).map(|(key, value)| format!("      \"{key}\": {value}")).join(",\n")
    )
}

pub fn csv_events(calls: &[Call]) -> String {
    let row = |time, is_end, call: Call| {
        format!(
            "{},{},{},{}\n",
            microseconds(time),
            if is_end { "exit" } else { "enter" },
            name(call.function),
            call.thread
        )
    };
    "time_us,event,function,task\n".to_owned() + &each_edge(calls, row)
}

pub fn csv_calls(calls: &[Call]) -> String {
    let row = |call: &Call| {
        let start = microseconds(call.start).replace('.', ",");
        format!("{};{};{start};{}\r\n", call.thread, name(call.function), call.end - call.start)
    };
    "Core;Name;Start (µs);Duration [ns]\r\n".to_owned() + &calls.iter().map(row).collect::<String>()
}

pub fn atrace(calls: &[Call]) -> String {
    let line = |time: u64, is_end, call: Call| {
        let mark = if is_end { "E|7".to_owned() } else { format!("B|7|{}", name(call.function)) };
        let (seconds, fraction) = (time / 1_000_000_000, time % 1_000_000_000);
        format!(
            " my app-{} (  7) [001] ...1 {seconds}.{fraction:09}: tracing_mark_write: {mark}\n",
            7 + call.thread
        )
    };
    "# tracer: nop\n".to_owned() + &each_edge(calls, line)
}

pub fn ftrace(calls: &[Call]) -> String {
    each_edge(calls, |time, is_end, call| {
        let (duration, text) = match is_end {
            true => (format!("{} us", microseconds(call.end - call.start)), "}".to_owned()),
            false => (String::new(), format!("{}() {{", name(call.function))),
        };
        let (seconds, fraction, indent) =
            (time / 1_000_000_000, time / 1000 % 1_000_000, "  ".repeat(call.depth.into()));
        format!(
            "{seconds}.{fraction:06} |   0)  app-{} | {duration:>14} |  {indent}{text}\n",
            7 + call.thread
        )
    })
}

/// With the frames last, so that the reader must come back to the events.
pub fn speedscope(calls: &[Call]) -> String {
    let highest = |of: fn(&Call) -> u32| calls.iter().map(of).max().unwrap_or(0);
    let profiles = (0..=highest(|call| call.thread.into())).map(|thread| {
        let own: Vec<_> =
            calls.iter().copied().filter(|call| u32::from(call.thread) == thread).collect();
        let event = |time, is_end, call: Call| {
            format!(
                "{{\"type\":\"{}\",\"frame\":{},\"at\":{}}},",
                if is_end { 'C' } else { 'O' },
                call.function,
                microseconds(time)
            )
        };
        let events = each_edge(&own, event);
        format!(
            "{{\"events\":[{}],\"type\":\"evented\",\"unit\":\"microseconds\"}}",
            events.trim_end_matches(',')
        )
    });
    let frames = (0..=highest(|call| call.function))
        .map(|function| format!("{{\"name\":\"{}\"}}", name(function)));
    let [profiles, frames] =
        [profiles.collect::<Vec<_>>(), frames.collect()].map(|items| items.join(","));
    format!("{{\"profiles\":[{profiles}],\"shared\":{{\"frames\":[{frames}]}}}}")
}
