//! One line of `function_graph` text. Every column but the last may be missing:
//!
//! ```text
//! 7238523.638013 |   0)  bash-12  |  d..1 |  + 10.153 us  |    rcu_irq_enter();
//! ```

use crate::traces::kernel_text::EventLine;
use selftime_core::base::time::{self, MICROSECONDS, SECONDS};

/// One of these stands before a long duration.
pub(super) const DELAY_MARKS: &str = "+!#*@$";

/// `trace-cmd report` prints the lines as events of these names.
pub(super) const REPORTED_EVENTS: [&str; 2] = ["funcgraph_entry", "funcgraph_exit"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TaskColumn<'a> {
    pub command: &'a str,
    pub pid: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Body<'a> {
    Entry(&'a str),
    Leaf(&'a str),
    Exit(Option<&'a str>),
    Switch(TaskColumn<'a>, TaskColumn<'a>),
    /// A comment, a rule, or the mark of an interrupt, whose functions nest like any others.
    Nothing,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct GraphLine<'a> {
    pub time: Option<i64>,
    pub cpu: Option<u32>,
    pub task: Option<TaskColumn<'a>>,
    pub duration: Option<u64>,
    pub indent: usize,
    pub body: Body<'a>,
}

fn task(text: &str) -> Option<TaskColumn<'_>> {
    let (command, pid) = text.trim().rsplit_once('-')?;
    Some(TaskColumn { command, pid: pid.parse().ok()? })
}

fn microseconds(column: &str) -> Option<i64> {
    let number = column.strip_suffix("us")?.trim_start_matches(|c| DELAY_MARKS.contains(c));
    time::decimal(number.trim().as_bytes(), MICROSECONDS)
}

impl<'a> Body<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let name_in =
            |text| str::split(text, |c: char| c == '(' || c == '*' || c.is_whitespace()).next();
        if let Some(rest) = text.strip_prefix('}') {
            // `/* f */` and `/* f ret=0x0 */` name the function; `/* ret=0x0 */` and `/* = 0x0 */` do not.
            let name = rest
                .trim_start()
                .strip_prefix("/*")
                .and_then(|comment| name_in(comment.trim_start()));
            return Some(Self::Exit(name.filter(|name| !name.is_empty() && !name.contains('='))));
        }
        let is_drawing = text.bytes().all(|byte| b"-=<>".contains(&byte));
        if is_drawing || text.starts_with("/*") {
            return Some(Self::Nothing);
        }
        if let Some((from, to)) =
            text.split_once("=>").and_then(|(from, to)| task(from).zip(task(to)))
        {
            return Some(Self::Switch(from, to));
        }
        let call = text.split("/*").next()?.trim_end();
        // `trace-cmd report` may add a depth or a return value in parentheses.
        let call =
            call.rfind(['{', ';']).filter(|_| call.ends_with(')')).map_or(call, |at| &call[..=at]);
        // A function of a module is followed by ` [module]`.
        let name = name_in(call)
            .filter(|name| !name.is_empty() && call[name.len()..].starts_with(['(', ' ']))?;
        match call.as_bytes() {
            [.., b')', b' ', b'{'] => Some(Self::Entry(name)),
            [.., b')', b';'] => Some(Self::Leaf(name)),
            _ => None,
        }
    }
}

impl<'a> GraphLine<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut line = Self {
            time: None,
            cpu: None,
            task: None,
            duration: None,
            indent: 0,
            body: Body::Nothing,
        };
        let mut rest = text.trim_end();
        if rest.starts_with('#')
            && rest.split('|').next().is_none_or(|column| microseconds(column.trim()).is_none())
        {
            return Some(line);
        }
        let first_column = rest.split('|').next()?.as_bytes();
        if let Some(event) =
            first_column.contains(&b':').then(|| EventLine::parse(first_column)).flatten()
        {
            if !REPORTED_EVENTS.iter().any(|name| event.event == name.as_bytes()) {
                return Some(line);
            }
            let [command, pid, cpu] = [event.command, event.tid, event.cpu].map(str::from_utf8);
            line.task = Some(TaskColumn { command: command.ok()?, pid: pid.ok()?.parse().ok()? });
            line.cpu = Some(cpu.ok()?.parse().ok()?);
            line.time = Some(time::decimal(event.time, SECONDS)?);
            rest = rest.get(first_column.len() - event.payload.len()..)?;
        }
        loop {
            if line.cpu.is_none()
                && let Some((cpu, after)) = rest.split_once(')')
                && let Ok(cpu) = cpu.trim_start().parse()
            {
                // A time in microseconds before the CPU is the one since the start of the trace.
                line.time = line.time.or(line.duration.take().map(|time| time as i64));
                (line.cpu, rest) = (Some(cpu), after);
            }
            let Some((column, after)) =
                rest.split_once('|').filter(|(column, _)| !column.contains("/*"))
            else {
                break;
            };
            let column = column.trim();
            if let Some(duration) = microseconds(column) {
                line.duration = Some(duration.try_into().ok()?);
            } else if let Some(task) = task(column) {
                line.task = Some(task);
            } else if line.cpu.is_none() && line.time.is_none() && column.contains('.') {
                line.time = time::decimal(column.as_bytes(), SECONDS);
            }
            rest = after;
        }
        line.indent = rest.len() - rest.trim_start().len();
        line.body = Body::parse(rest.trim_start())?;
        Some(line)
    }
}

/// What the kernel, `trace-cmd report` and `funcgraph` of perf-tools print around the calls.
pub(super) fn is_remark(text: &str) -> bool {
    const OPENINGS: [&str; 6] =
        ["(Overruns:", "cpus=", "version = ", "Tracing \"", "Ending tracing", "^C"];
    let text = text.trim();
    OPENINGS.iter().any(|opening| text.starts_with(opening))
        || (text.starts_with("CPU ") && text.ends_with(" is empty"))
}
