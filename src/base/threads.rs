//! Running one loop on several threads.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

/// Runs `work` here and on up to `count - 1` more threads, and gives this thread's result and the
/// others. `work` takes its tasks from a common supply, so a thread that cannot start costs only speed.
pub(crate) fn run<T: Send>(count: usize, work: impl Fn() -> T + Sync) -> (T, Vec<T>) {
    thread::scope(|scope| {
        let helpers: Vec<_> = (1..count)
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, &work).ok())
            .collect();
        let own = work();
        let results = helpers
            .into_iter()
            .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        (own, results.collect())
    })
}

/// Waits are mostly shorter than it takes to wake a sleeping thread, so spin for a while first.
pub(crate) fn spin_until<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    const ATTEMPTS: usize = 400;
    (0..ATTEMPTS).find_map(|_| attempt().or_else(|| (thread::yield_now(), None).1))
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
