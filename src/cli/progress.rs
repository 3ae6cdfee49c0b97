//! A progress bar, on a terminal and once work lasts.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::progress::Progress;

const PATIENCE: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(100);

pub(super) fn shown<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (working, done) = mpsc::channel();
    thread::scope(|scope| {
        // The work needs no bar, should the thread not start.
        let _ = thread::Builder::new().spawn_scoped(scope, move || draw(progress, &done));
        let _hangs_up_when_done = working;
        work()
    })
}

/// For the benchmark, and no part of the interface.
pub(super) fn report_stages(progress: &Progress) {
    if std::env::var_os("SELFTIME_STAGE_TIMES").is_some() {
        let _ = writeln!(io::stderr(), "{:?}", progress.stage_seconds());
    }
}

fn draw(progress: &Progress, done: &Receiver<()>) {
    let lasts = |time| done.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    if !lasts(PATIENCE) {
        return;
    }
    let bar = ProgressBar::no_length()
        .with_position(progress.read.load(Ordering::Relaxed))
        .with_elapsed(PATIENCE);
    bar.reset_eta();
    while lasts(REFRESH) {
        let [read, total] =
            [&progress.read, &progress.total].map(|bytes| bytes.load(Ordering::Relaxed));
        let template = match read.cmp(&total) {
            std::cmp::Ordering::Less => {
                "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left"
            }
            std::cmp::Ordering::Equal if total > 0 => "{spinner} {bytes} read; walking the calls",
            // A pipe has no length.
            _ => "{spinner} {bytes}, {bytes_per_sec}",
        };
        bar.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        bar.update(|state| {
            state.set_len(total.max(read));
            state.set_pos(read);
        });
    }
    bar.finish_and_clear();
}
