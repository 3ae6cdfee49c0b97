//! From the lines of a block to its samples.

use super::line::{self, Header};
use crate::samples::text::{Stacks, Syntax};
use crate::scan::lines::{Line, Lines};
use selftime_core::base::error::Result;
use selftime_core::base::problem::ProblemKind;

pub(super) struct PerfScript;

/// False if `text` is no frame.
#[inline(always)]
fn push_frame(stacks: &mut Stacks<Header>, text: &[u8]) -> Result<bool> {
    let Some(frame) = line::frame(text) else { return Ok(false) };
    stacks.push_frame(frame.symbol, frame.object.unwrap_or_default()).map(|()| true)
}

/// The sample whose frames are being read.
struct Open<'a> {
    header: Header,
    line: Line<'a>,
    first_frame: usize,
    first_problem: usize,
}

impl Open<'_> {
    fn close(self, stacks: &mut Stacks<Header>) -> Result<()> {
        if stacks.frames.len() == self.first_frame {
            push_frame(stacks, &self.line.block[self.header.rest.clone()])?;
        }
        stacks.samples.push((self.header, self.first_frame..stacks.frames.len()));
        Ok(())
    }
}

impl Syntax for PerfScript {
    type Header = Header;

    /// The start of a line that is neither blank nor a frame.
    fn guess_boundary(bytes: &[u8]) -> Option<usize> {
        let mut starts = memchr::memrchr_iter(b'\n', bytes).map(|at| at + 1);
        starts.find(|&at| bytes.get(at).is_some_and(|byte| !matches!(byte, b'\t' | b'\r' | b'\n')))
    }

    fn parse(lines: &mut Lines<'_>, stacks: &mut Stacks<Header>) -> Result<()> {
        let mut open = None::<Open<'_>>;
        while let Some(line) = lines.next_line() {
            let text = line.text();
            if !line.is_ended() && is_cut(line, lines) {
                if !text.starts_with(b"\t") {
                    open.map_or(Ok(()), |open| open.close(stacks))?;
                }
                stacks.problems.push((ProblemKind::Truncated, line.number));
                return Ok(());
            }
            let header = match text.first() {
                Some(b'\t' | b'#') | None => None,
                Some(_) => line::header(line.block, line.start..line.end),
            };
            let is_indented = matches!(text.first(), Some(b'\t' | b' '));
            if header.is_none() && is_indented && open.is_some() {
                if push_frame(stacks, text)? || is_source_line(text) {
                    continue;
                }
            } else if let Some(whole) = open.take() {
                whole.close(stacks)?;
            }
            let (first_frame, first_problem) = (stacks.frames.len(), stacks.problems.len());
            match header {
                Some(header) => open = Some(Open { header, line, first_frame, first_problem }),
                None if is_no_sample(text) => {}
                None => stacks.problems.push((ProblemKind::InvalidEvent, line.number)),
            }
        }
        match open {
            Some(open) if lines.is_last() && lines.is_cut() => {
                stacks.problems.push((ProblemKind::Truncated, open.line.number));
            }
            Some(open) if lines.is_last() => open.close(stacks)?,
            Some(open) => {
                stacks.problems.truncate(open.first_problem);
                lines.leave(open.line);
            }
            None => {}
        }
        Ok(())
    }
}

/// For a last line without its line break.
fn is_cut(line: Line<'_>, lines: &Lines<'_>) -> bool {
    let frame =
        line::header(line.block, line.start..line.end).map_or(line.start..line.end, |it| it.rest);
    // A symbol such as `f<int (*)(a)>` can be cut where it seems to end in an object.
    let object = line::frame(&line.block[frame]).and_then(|it| it.object);
    let is_whole = matches!(object, Some([b'/' | b'[', ..] | b"inlined"));
    lines.is_cut() || !(is_whole || line.text().starts_with(b"#"))
}

/// Blank lines, comments, and the records that `--show-mmap-events` and the like add.
fn is_no_sample(text: &[u8]) -> bool {
    text.trim_ascii().is_empty()
        || text.starts_with(b"#")
        || memchr::memmem::find(text, b" PERF_RECORD_").is_some()
}

/// `-F +srcline` prints one after each frame: two spaces, and then the place.
fn is_source_line(text: &[u8]) -> bool {
    matches!(text, [b' ', b' ', first, ..] if *first != b' ')
}
