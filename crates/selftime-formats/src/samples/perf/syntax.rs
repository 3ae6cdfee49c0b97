//! From the lines of a block to its samples.

use super::frames::{Frames, split_place};
use super::line::{self, Header};
use super::unwinding::Unwinding;
use crate::samples::libraries::Libraries;
use crate::samples::text::{Stacks, Syntax};
use crate::scan::lines::{Line, Lines};
use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::{Frame, SymbolTable};

pub(super) struct PerfScript<'a> {
    pub libraries: Libraries<'a>,
    pub wants_lines: bool,
}

/// What a sample has beside its stack.
pub(super) struct Sample {
    pub header: Header,
    pub is_broken: bool,
}

/// The sample whose frames are being read.
struct Open<'s, 'a> {
    syntax: &'s PerfScript<'s>,
    header: Header,
    line: Line<'a>,
    unwinding: Unwinding<'a>,
    frames: Frames<'a>,
    first_frame: usize,
    first_problem: usize,
}

impl<'a> Open<'_, 'a> {
    /// False if `text` is neither a frame nor the source line of one.
    #[inline(always)]
    fn take(&mut self, stacks: &mut Stacks<Sample>, text: &'a [u8]) -> Result<bool> {
        match line::frame(text) {
            Some(frame) => {
                self.unwinding.take(&frame);
                self.frames.take(self.syntax, stacks, frame)?;
            }
            None if is_source_line(text) => self.frames.take_source(text),
            None => return Ok(false),
        }
        Ok(true)
    }

    fn close(mut self, stacks: &mut Stacks<Sample>) -> Result<()> {
        let is_broken = self.unwinding.is_broken();
        self.frames.finish_graph(self.syntax, stacks)?;
        if stacks.frames.len() == self.first_frame
            && let Some(frame) = line::frame(&self.line.block[self.header.rest.clone()])
        {
            self.frames.finish_alone(self.syntax, stacks, &frame)?;
        }
        let sample = Sample { header: self.header, is_broken };
        stacks.end_sample(sample, self.first_frame, self.line.number)
    }
}

impl Syntax for PerfScript<'_> {
    type Header = Sample;

    /// The start of a line that is neither blank nor a frame.
    fn guess_boundary(bytes: &[u8]) -> Option<usize> {
        let mut starts = memchr::memrchr_iter(b'\n', bytes).map(|at| at + 1);
        starts.find(|&at| bytes.get(at).is_some_and(|byte| !matches!(byte, b'\t' | b'\r' | b'\n')))
    }

    fn symbol(&self, symbols: &SymbolTable, name: &[u8], place: &[u8]) -> Result<SymbolId> {
        let (object, line_file, line) = split_place(place);
        let arguments = &[("object", object)];
        symbols.of_frame(&Frame { name, object, line_file, line, arguments, ..Frame::default() })
    }

    fn parse(&self, lines: &mut Lines<'_>, stacks: &mut Stacks<Sample>) -> Result<()> {
        let mut open = None::<Open<'_, '_>>;
        while let Some(line) = lines.next_line() {
            let text = line.text();
            if !line.is_ended() && is_cut(line, lines) {
                if !text.starts_with(b"\t") {
                    open.map_or(Ok(()), |open| open.close(stacks))?;
                }
                stacks.problems.push((ProblemKind::Truncated, line.number, 1));
                return Ok(());
            }
            let header = match text.first() {
                Some(b'\t' | b'#') | None => None,
                Some(_) => line::header(line.block, line.start..line.end),
            };
            let is_indented = matches!(text.first(), Some(b'\t' | b' '));
            if let Some(open) = open.as_mut().filter(|_| header.is_none() && is_indented) {
                if open.take(stacks, text)? {
                    continue;
                }
            } else if let Some(whole) = open.take() {
                whole.close(stacks)?;
            }
            let (first_frame, first_problem) = (stacks.frames.len(), stacks.problems.len());
            match header {
                Some(header) => {
                    let unwinding = Unwinding::default();
                    open = Some(Open {
                        syntax: self,
                        header,
                        line,
                        unwinding,
                        frames: Frames::default(),
                        first_frame,
                        first_problem,
                    });
                }
                None => {
                    let problem = problem_in(text);
                    stacks.problems.extend(problem.map(|(kind, count)| (kind, line.number, count)));
                }
            }
        }
        match open {
            Some(open) if lines.is_last() && lines.is_cut() => {
                stacks.problems.push((ProblemKind::Truncated, open.line.number, 1));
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
    let is_whole = line::frame(&line.block[frame]).is_some_and(|it| it.has_plain_object());
    lines.is_cut() || !(is_whole || line.text().starts_with(b"#"))
}

/// What a line that is no part of a sample says is wrong, and how often. Blank lines and comments
/// say nothing, and nor do the records that `--show-mmap-events` and the like add.
fn problem_in(text: &[u8]) -> Option<(ProblemKind, u64)> {
    if text.trim_ascii().is_empty() || text.starts_with(b"#") {
        None
    } else if memchr::memmem::find(text, b" PERF_RECORD_").is_some() {
        line::lost_events(text).map(|count| (ProblemKind::LostEvents, count))
    } else {
        Some((ProblemKind::InvalidEvent, 1))
    }
}

/// `-F +srcline` prints one after each frame: two spaces, and then the place.
fn is_source_line(text: &[u8]) -> bool {
    matches!(text, [b' ', b' ', first, ..] if *first != b' ')
}
