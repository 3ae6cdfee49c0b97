//! Calls as the logs of applications. Times are nanoseconds within one day.

use super::{Call, edges, name};

pub const APPLICATION: &str = "{time} [{thread}] INFO {event} {function}";
pub const HOOKS: &str = "{event} {function} {thread} {time}";

fn clock(time: u64) -> String {
    let (seconds, fraction) = (time / 1_000_000_000, time % 1_000_000_000);
    format!("{:02}:{:02}:{:02}.{fraction:09}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// About one line in five is about something else.
pub fn application(calls: &[Call]) -> String {
    let line = |(time, is_end, call): (u64, bool, Call)| {
        let stamp = format!("2026-03-01 {} [worker-{}]", clock(time), call.thread);
        let word = if is_end { "EXIT" } else { "ENTER" };
        let other = match time % 8 {
            0 => format!("{stamp} DEBUG order id={}, items: {}\n", time % 9973, call.depth),
            1 => format!("{stamp} INFO cache has {} entries\n", time % 997),
            _ => String::new(),
        };
        format!("{stamp} INFO {word} {}\n{other}", name(call.function))
    };
    edges(calls).into_iter().map(line).collect()
}

/// As the hooks of `-finstrument-functions` print it, but with names.
pub fn hooks(calls: &[Call]) -> String {
    let line = |(time, is_end, call): (u64, bool, Call)| {
        let letter = if is_end { 'X' } else { 'E' };
        format!("{letter} {} {} {time}\n", name(call.function), 5331 + call.thread)
    };
    edges(calls).into_iter().map(line).collect()
}

/// As `tracing-subscriber` writes span events.
pub fn json_lines(calls: &[Call]) -> String {
    let line = |(time, is_end, call): (u64, bool, Call)| {
        format!(
            "{{\"timestamp\":\"2026-03-01T{}Z\",\"level\":\"INFO\",\"fields\":{{\"message\":\"{}\"}},\
            \"target\":\"app\",\"span\":{{\"name\":\"{}\"}},\"threadId\":\"ThreadId({})\"}}\n",
            clock(time),
            if is_end { "exit" } else { "enter" },
            name(call.function),
            call.thread
        )
    };
    edges(calls).into_iter().map(line).collect()
}
