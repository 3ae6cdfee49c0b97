//! The profile of the running program, from its `tracing` spans.

mod stack;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::fmt;
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use tracing_core::Subscriber;
use tracing_core::span::Id;
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::LookupSpan;

use self::stack::SpanStack;
use selftime_core::base::error::{Position, Result};

use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::base::threads::lock;

use selftime_core::profile::{Profile, Provenance};

/// A [`tracing_subscriber::Layer`] that keeps a [`Profile`] of the running program.
///
/// A function is a span's name, and a stack is the spans that one thread has entered. Each entry is
/// a call, so a future's span counts its polls and not the time between them. Where a span is
/// exited before one that was entered after it, that one goes on without it.
///
/// It keeps sums and no events. Its memory grows with the number of different call paths and of
/// threads alive at once, and not with the length of the run. Clones share one profile.
///
/// ```
/// use tracing_subscriber::prelude::*;
///
/// let layer = selftime::ProfileLayer::new();
/// tracing_subscriber::registry().with(layer.clone()).init();
///
/// tracing::info_span!("load").in_scope(|| {
///     for _ in 0..3 {
///         let _parse = tracing::info_span!("parse").entered();
///     }
/// });
///
/// let profile = layer.snapshot()?;
/// assert_eq!(profile.function("parse").map(|parse| parse.calls()), Some(3));
/// # Ok::<(), selftime::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct ProfileLayer(Arc<Mutex<Stacks>>);

/// Each has a lock of its own, so that threads do not wait for each other.
type SharedStack = Arc<Mutex<SpanStack>>;

#[derive(Default)]
struct Stacks {
    all: Vec<SharedStack>,
    /// Those whose threads have ended. A new thread takes one over, and adds to its sums.
    idle: Vec<SharedStack>,
    problems: Problems,
}

/// A thread's use of one layer's stack. It gives the stack back when the thread ends.
struct Lease {
    owner: Weak<Mutex<Stacks>>,
    stack: SharedStack,
}

thread_local! {
    static LEASES: RefCell<Vec<Lease>> = const { RefCell::new(Vec::new()) };
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(owner) = self.owner.upgrade() else { return };
        let unclosed = lock(&self.stack).exit_all(Instant::now());
        let mut stacks = lock(&owner);
        stacks.idle.push(Arc::clone(&self.stack));
        (0..unclosed).for_each(|_| stacks.report(ProblemKind::UnclosedCall));
    }
}

impl Stacks {
    /// Spans have no place in a file.
    fn report(&mut self, kind: ProblemKind) {
        self.problems.report(kind, Position::Entry(0));
    }
}

impl ProfileLayer {
    /// A layer that has seen no span.
    pub fn new() -> Self {
        Self::default()
    }

    /// The profile so far, in nanoseconds and with its call tree. Spans that are still entered
    /// count until now, and recording goes on.
    ///
    /// [`Profile::problems`] tells of exits without an entry, of spans that a thread left entered
    /// when it ended, and of spans that came too late in a thread's destructors to be recorded.
    ///
    /// # Errors
    ///
    /// Past a stated limit, such as that on the paths in a call tree.
    pub fn snapshot(&self) -> Result<Profile> {
        let mut sum = stack::profile_of(Default::default(), Default::default())?;
        sum.diagnostics.add_problems(lock(&self.0).problems.clone());
        for stack in self.stacks() {
            // The thread waits for the copy only, and not for the sums.
            let (copy, now) = {
                let stack = lock(&stack);
                (stack.clone(), Instant::now())
            };
            sum = sum.merge(copy.into_profile(now)?)?;
        }
        // The threads are parts of one trace.
        sum.provenance = Provenance::default();
        Ok(sum)
    }

    fn stacks(&self) -> Vec<SharedStack> {
        lock(&self.0).all.clone()
    }

    /// `None` once this thread has given its stack back.
    fn with_own_stack<T>(&self, work: impl FnOnce(&mut SpanStack) -> T) -> Option<T> {
        let result = LEASES.try_with(|leases| {
            let mut leases = leases.try_borrow_mut().ok()?;
            let is_ours = |lease: &Lease| lease.owner.as_ptr() == Arc::as_ptr(&self.0);
            let index = leases.iter().position(is_ours).unwrap_or_else(|| self.lease(&mut leases));
            Some(work(&mut lock(&leases[index].stack)))
        });
        result.ok().flatten()
    }

    /// Adds a lease of ours, and gives its index.
    #[cold]
    fn lease(&self, leases: &mut Vec<Lease>) -> usize {
        leases.retain(|lease| lease.owner.strong_count() > 0);
        let mut stacks = lock(&self.0);
        let stack = stacks.idle.pop().unwrap_or_else(|| {
            let new = SharedStack::default();
            stacks.all.push(Arc::clone(&new));
            new
        });
        leases.push(Lease { owner: Arc::downgrade(&self.0), stack });
        leases.len() - 1
    }

    /// A guard that is held across an `await` may be dropped on another thread than it was made on.
    #[cold]
    fn exit_elsewhere(&self, span: u64) {
        if !self.stacks().iter().any(|stack| lock(stack).exit(span, Instant::now())) {
            lock(&self.0).report(ProblemKind::UnmatchedEnd);
        }
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for ProfileLayer {
    fn on_enter(&self, span: &Id, context: Context<'_, S>) {
        let Some(metadata) = context.metadata(span) else { return };
        let enter = |stack: &mut SpanStack| {
            stack.enter(span.into_u64(), metadata.name(), Instant::now());
        };
        if self.with_own_stack(enter).is_none() {
            lock(&self.0).report(ProblemKind::LostEvents);
        }
    }

    fn on_exit(&self, span: &Id, _: Context<'_, S>) {
        let span = span.into_u64();
        if self.with_own_stack(|stack| stack.exit(span, Instant::now())) == Some(false) {
            self.exit_elsewhere(span);
        }
    }
}

impl fmt::Debug for ProfileLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProfileLayer").finish_non_exhaustive()
    }
}
