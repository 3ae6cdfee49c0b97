//! What the kernel's text traces have in common, as the kernel and `trace-cmd report` print them.

/// ```text
/// surfaceflinger-598 (598) [004] .... 10852.771242: tracing_mark_write: B|598|composite
/// ```
pub(crate) struct EventLine<'a> {
    /// All that stands before the CPU.
    pub task_column: &'a [u8],
    pub command: &'a [u8],
    pub tid: &'a [u8],
    pub cpu: &'a [u8],
    pub time: &'a [u8],
    pub event: &'a [u8],
    pub payload: &'a [u8],
}

fn is_number(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.')
}

/// The command and the tid in `command-tid (tgid)`.
fn split_task(column: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut task = column.trim_ascii();
    if task.ends_with(b")") {
        task = task[..memchr::memrchr(b'(', task)?].trim_ascii_end();
    }
    let dash = memchr::memrchr(b'-', task)?;
    is_number(&task[dash + 1..]).then(|| (&task[..dash], &task[dash + 1..]))
}

impl<'a> EventLine<'a> {
    /// A command may hold anything, so the line is read outwards from the CPU.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        const MOST_TRIES: usize = 16;
        let digits_at = |at: usize| {
            &line[at..][..line[at..].iter().take_while(|byte| byte.is_ascii_digit()).count()]
        };
        let in_brackets = memchr::memchr_iter(b'[', line).take(MOST_TRIES).find_map(|open| {
            let cpu = digits_at(open + 1);
            Self::around(&line[..open], cpu, line[open + 1 + cpu.len()..].strip_prefix(b"] ")?)
        });
        // In the latency format the flags follow the CPU at once: `cat-400   1d..2. 100.000001:`.
        in_brackets.or_else(|| {
            let mut starts = (1..line.len()).filter(|&at| line[at - 1] == b' ' && line[at] != b' ');
            starts.by_ref().take(MOST_TRIES).find_map(|start| {
                let cpu = digits_at(start);
                let after = &line[start + cpu.len()..];
                let flags = after.iter().position(|&byte| byte == b' ')?;
                Self::around(&line[..start], cpu, after).filter(|_| (4..=7).contains(&flags))
            })
        })
    }

    fn around(task_column: &'a [u8], cpu: &'a [u8], after_cpu: &'a [u8]) -> Option<Self> {
        let (command, tid) = split_task(task_column).filter(|_| !cpu.is_empty())?;
        let mut parts = after_cpu.splitn(3, |&byte| byte == b':');
        let time = parts.next()?.rsplit(|&byte| byte == b' ').next().filter(|it| is_number(it))?;
        let event = parts.next()?.trim_ascii();
        let payload = parts.next().unwrap_or_default().trim_ascii_start();
        Some(Self { task_column, command, tid, cpu, time, event, payload })
    }
}

/// How many events this line says were lost.
pub(crate) fn lost_events(line: &[u8]) -> Option<u64> {
    let line = line.trim_ascii();
    if let Some(counts) = line.strip_prefix(b"# entries-in-buffer/entries-written:") {
        let (kept, written) =
            str::from_utf8(counts).ok()?.split_whitespace().next()?.split_once('/')?;
        let lost = written.parse::<u64>().ok()?.checked_sub(kept.parse().ok()?);
        return lost.filter(|&lost| lost > 0);
    }
    let (cpu, remark) = str::from_utf8(line.strip_prefix(b"CPU:")?).ok()?.split_once('[')?;
    cpu.trim().parse::<u32>().ok()?;
    let by_kernel = || remark.strip_prefix("LOST")?.strip_suffix("EVENTS]");
    let count = by_kernel().or_else(|| remark.strip_suffix("EVENTS DROPPED]"))?;
    Some(count.trim().parse().unwrap_or(1))
}
