//! Calls as the logs of applications. Times are nanoseconds within one month.

use super::{Call, edges, name};

fn stamp(time: u64, separator: char) -> String {
    let (seconds, fraction) = (time / 1_000_000_000, time % 1_000_000_000);
    let (day, hour, minute) = (1 + seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60);
    format!("2026-03-{day:02}{separator}{hour:02}:{minute:02}:{:02}.{fraction:09}", seconds % 60)
}

/// About one line in five is about something else.
pub fn application(calls: &[Call]) -> String {
    let line = |(time, is_end, call): (u64, bool, Call)| {
        let stamp = format!("{} [worker-{}]", stamp(time, ' '), call.thread);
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

/// Each outermost call is a request with an id of its own, and no thread is named.
pub fn requests(calls: &[Call]) -> String {
    let mut ids = std::collections::HashMap::new();
    let line = |(time, is_end, call): (u64, bool, Call)| {
        if call.depth == 0 && !is_end {
            ids.insert(call.thread, time << 8 | u64::from(call.thread));
        }
        let (id, word) = (ids[&call.thread], if is_end { "EXIT" } else { "ENTER" });
        format!("{} [req-{id:x}] INFO {word} {}\n", stamp(time, ' '), name(call.function))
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
            "{{\"timestamp\":\"{}Z\",\"level\":\"INFO\",\"fields\":{{\"message\":\"{}\"}},\
            \"target\":\"app\",\"span\":{{\"name\":\"{}\"}},\"threadId\":\"ThreadId({})\"}}\n",
            stamp(time, 'T'),
            if is_end { "exit" } else { "enter" },
            name(call.function),
            call.thread
        )
    };
    edges(calls).into_iter().map(line).collect()
}
