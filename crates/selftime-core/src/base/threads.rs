//! Running one loop on several threads, which may take turns at a part of it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// Runs `work` here and on up to `count - 1` more threads, and gives this thread's result and the
/// others. `work` takes its tasks from a common supply, so a thread that cannot start costs only speed.
pub fn run<T: Send>(count: usize, work: impl Fn() -> T + Sync) -> (T, Vec<T>) {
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

/// How many threads the address space has room for. Each has a stack, buffers and tallies of its
/// own, and these must leave most of it to the work.
pub fn room() -> usize {
    #[cfg(target_os = "linux")]
    if let Ok((limit, _)) = nix::sys::resource::getrlimit(nix::sys::resource::Resource::RLIMIT_AS) {
        const BYTES_PER_THREAD: usize = 256 << 20;
        return usize::try_from(limit).map_or(usize::MAX, |it| (it / BYTES_PER_THREAD).max(1));
    }
    usize::MAX
}

/// Sorts on `jobs` threads, by splitting at the median.
pub fn sort<T: Send, K: Ord>(items: &mut [T], jobs: usize, key: impl Fn(&T) -> K + Copy + Sync) {
    const WORTH_A_THREAD: usize = 1 << 16;
    if jobs < 2 || items.len() < WORTH_A_THREAD {
        return items.sort_unstable_by_key(key);
    }
    let (lower, _, upper) = items.select_nth_unstable_by_key(items.len() / 2, key);
    let halves = Mutex::new(vec![lower, upper]);
    let next_half = || lock(&halves).pop();
    run(2, || std::iter::from_fn(next_half).for_each(|half| sort(half, jobs / 2, key)));
}

/// A value that threads get one after the other, in the order of their numbers.
pub struct Turns<T> {
    value: Mutex<T>,
    next: AtomicU64,
    has_changed: Condvar,
}

/// The right to one turn. Dropping it passes the turn on, however its round ends, so that no thread waits for ever.
pub struct Ticket<'a, T> {
    turns: &'a Turns<T>,
    number: u64,
}

impl<T> Turns<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), next: AtomicU64::new(0), has_changed: Condvar::new() }
    }

    /// Each number from 0 on must be claimed once.
    pub fn claim(&self, number: u64) -> Ticket<'_, T> {
        Ticket { turns: self, number }
    }

    pub fn out_of_turn(&self) -> MutexGuard<'_, T> {
        lock(&self.value)
    }

    pub fn into_inner(self) -> T {
        unlocked(self.value)
    }
}

impl<'a, T> Ticket<'a, T> {
    pub fn take<R>(self, work: impl FnOnce(&mut T) -> R) -> R {
        work(&mut self.wait())
    }

    fn wait(&self) -> MutexGuard<'a, T> {
        let has_come = || self.turns.next.load(Ordering::Acquire) >= self.number;
        spin_until(|| has_come().then_some(()));
        let guard = self.turns.has_changed.wait_while(lock(&self.turns.value), |_| !has_come());
        guard.unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Drop for Ticket<'_, T> {
    fn drop(&mut self) {
        let guard = self.wait();
        self.turns.next.store(self.number + 1, Ordering::Release);
        drop(guard);
        self.turns.has_changed.notify_all();
    }
}

/// Waits are mostly shorter than it takes to wake a sleeping thread, so spin for a while first.
fn spin_until<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    const ATTEMPTS: usize = 100;
    (0..ATTEMPTS).find_map(|_| attempt().or_else(|| (thread::yield_now(), None).1))
}

/// [`lock`], for a mutex that threads hold briefly and want often.
pub fn lock_soon<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    spin_until(|| mutex.try_lock().ok()).unwrap_or_else(|| lock(mutex))
}

pub fn unlocked<T>(mutex: Mutex<T>) -> T {
    mutex.into_inner().unwrap_or_else(PoisonError::into_inner)
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
