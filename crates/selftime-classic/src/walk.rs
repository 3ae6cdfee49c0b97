//! The stack walk: the textbook solution of the classic problem.
//!
//! At each event, the time since the previous one belongs to the function on top of the stack.
//! Then a start pushes its call, and an end pops it.
//!
//! ```text
//! time    0   1   2   3   4   5   6   7
//! f       [=======................====)     self 3
//! g               [===============)         self 4
//! ```

/// What the stack holds for a call that has not ended.
pub trait OpenCall: Copy {
    /// An index into [`Walk::self_times`].
    fn function(self) -> usize;
}

/// The state of a walk. It trusts its user to give it events that are in order, and nest.
#[derive(Debug)]
pub struct Walk<Call> {
    /// By function. The user of the walk makes it long enough.
    pub self_times: Vec<u64>,
    /// The open calls, outermost first.
    pub stack: Vec<Call>,
    /// The time of the latest event.
    pub previous: u64,
}

impl<Call: OpenCall> Walk<Call> {
    /// A walk that adds to these times.
    pub fn new(self_times: Vec<u64>) -> Self {
        Self { self_times, stack: Vec::new(), previous: 0 }
    }

    /// A call starts.
    #[inline]
    pub fn start(&mut self, call: Call, now: u64) {
        self.credit_top(now);
        self.stack.push(call);
    }

    /// The innermost call ends.
    #[inline]
    pub fn end(&mut self, now: u64) {
        self.credit_top(now);
        self.stack.pop();
    }

    /// Gives the time since the latest event to the function that is running.
    #[inline]
    pub fn credit_top(&mut self, now: u64) {
        if let Some(top) = self.stack.last() {
            self.self_times[top.function()] += now - self.previous;
        }
        self.previous = now;
    }
}

/// An instant as an unsigned number, with order and distances kept.
#[inline(always)]
pub fn unsigned(time: i64) -> u64 {
    time.abs_diff(i64::MIN)
}
