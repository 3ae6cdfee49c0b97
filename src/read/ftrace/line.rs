//! One line of `function_graph` text. Every column but the last may be missing:
//!
//! ```text
//! 7238523.638013 |   0)  bash-12  |  d..1 |  + 10.153 us  |    rcu_irq_enter();
//! ```

use crate::base::time::{self, MICROSECONDS, SECONDS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Task<'a> {
    pub command: &'a str,
    pub pid: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Body<'a> {
    Entry(&'a str),
    Leaf(&'a str),
    Exit(Option<&'a str>),
    Switch(Task<'a>, Task<'a>),
    /// A comment, a rule, or the mark of an interrupt, whose functions nest like any others.
    Nothing,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Line<'a> {
    pub time: Option<i64>,
    pub cpu: Option<u32>,
    pub task: Option<Task<'a>>,
    pub duration: Option<u64>,
    pub indent: usize,
    pub body: Body<'a>,
}

fn task(text: &str) -> Option<Task<'_>> {
    let (command, pid) = text.trim().rsplit_once('-')?;
    Some(Task { command, pid: pid.parse().ok()? })
}

fn microseconds(column: &str) -> Option<i64> {
    let number = column.strip_suffix("us")?.trim_start_matches(['+', '!', '#', '*', '@', '$']);
    time::decimal(number.trim().as_bytes(), MICROSECONDS)
}

fn body(text: &str) -> Option<Body<'_>> {
    let name_in =
        |text| str::split(text, |c: char| c == '(' || c == '*' || c.is_whitespace()).next();
    if let Some(rest) = text.strip_prefix('}') {
        // `/* f */` and `/* f ret=0x0 */` name the function; `/* ret=0x0 */` and `/* = 0x0 */` do not.
        let name =
            rest.trim_start().strip_prefix("/*").and_then(|comment| name_in(comment.trim_start()));
        return Some(Body::Exit(name.filter(|name| !name.is_empty() && !name.contains('='))));
    }
    let is_drawing = text.bytes().all(|byte| b"-=<>".contains(&byte));
    if is_drawing || text.starts_with("/*") {
        return Some(Body::Nothing);
    }
    if let Some((from, to)) = text.split_once("=>").and_then(|(from, to)| task(from).zip(task(to)))
    {
        return Some(Body::Switch(from, to));
    }
    let call = text.split("/*").next()?.trim_end();
    // A function of a module is followed by ` [module]`.
    let name = name_in(call)
        .filter(|name| !name.is_empty() && call[name.len()..].starts_with(['(', ' ']))?;
    match call.as_bytes() {
        [.., b')', b' ', b'{'] => Some(Body::Entry(name)),
        [.., b')', b';'] => Some(Body::Leaf(name)),
        _ => None,
    }
}

impl<'a> Line<'a> {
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
        line.body = body(rest.trim_start())?;
        Some(line)
    }
}

/// How many events the kernel says on this line that it has lost.
pub(in crate::read) fn lost_events(line: &[u8]) -> Option<u64> {
    let line = line.trim_ascii();
    if let Some(counts) = line.strip_prefix(b"# entries-in-buffer/entries-written:") {
        let (kept, written) =
            str::from_utf8(counts).ok()?.split_whitespace().next()?.split_once('/')?;
        return written
            .parse::<u64>()
            .ok()?
            .checked_sub(kept.parse().ok()?)
            .filter(|&lost| lost > 0);
    }
    let (_, count) = str::from_utf8(line.strip_prefix(b"CPU:")?).ok()?.split_once("[LOST")?;
    Some(count.strip_suffix("EVENTS]")?.trim().parse().unwrap_or(1))
}
