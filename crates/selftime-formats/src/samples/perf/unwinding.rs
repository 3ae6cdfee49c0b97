//! Whether perf has followed a stack to its outermost call.
//!
//! perf does not say. In code without frame pointers it stops after the innermost frame, or takes
//! some data for a return address. A stack that shows neither sign passes for whole.

use super::line::{Frame, UNKNOWN};

/// How the names of the functions begin in which threads start. What lies beyond does not matter.
const ENTRY_POINTS: [&[u8]; 11] = [
    b"_start",
    b"__libc_start",
    b"libc_start_main",
    b"start_thread",
    b"__pthread_start",
    b"thread_start",
    b"clone",
    b"__clone",
    b"__GI___clone",
    b"_dl_start",
    b"runtime.goexit",
];

/// The kernel stops at so many frames, unless `perf_event_max_stack` is raised.
const MOST_FRAMES: usize = 127;

/// Takes the frames of one stack, innermost first.
#[derive(Default)]
pub(super) struct Unwinding<'a> {
    frames: usize,
    /// The outermost frame that lies in an object: its symbol, and that object.
    outermost: (&'a [u8], &'a [u8]),
    /// The object of the frame that it calls.
    callee: &'a [u8],
    ends_nowhere: bool,
}

impl<'a> Unwinding<'a> {
    #[inline(always)]
    pub fn take(&mut self, frame: &Frame<'a>) {
        self.frames += 1;
        self.ends_nowhere = frame.object == Some(UNKNOWN);
        if let Some(object) = frame.object.filter(|_| !self.ends_nowhere) {
            self.callee = std::mem::replace(&mut self.outermost, (frame.symbol, object)).1;
        }
    }

    pub fn is_broken(&self) -> bool {
        let (symbol, object) = self.outermost;
        let is_alone = self.callee.is_empty() || is_kernel(self.callee);
        (self.ends_nowhere || is_alone || self.frames == MOST_FRAMES)
            && !(object.is_empty() || is_kernel(object))
            && !is_entry_point(symbol, object, is_alone)
    }
}

fn is_kernel(object: &[u8]) -> bool {
    object.starts_with(b"[kernel") || object.ends_with(b"vmlinux")
}

fn is_entry_point(symbol: &[u8], object: &[u8], is_alone: bool) -> bool {
    // Without its debug symbols, the C library has no name for the caller of `main`.
    if symbol == UNKNOWN {
        return !is_alone && memchr::memmem::find(object, b"/libc").is_some();
    }
    symbol == b"main" || ENTRY_POINTS.iter().any(|name| symbol.starts_with(name))
}
