//! A progress bar, on a terminal and once work lasts.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use selftime::{Analyzer, Progress};

const PATIENCE: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(100);

/// Lets `work` use the analyzer, with a bar.
pub(super) fn watched<T>(analyzer: &Analyzer, work: impl FnOnce(&Analyzer) -> T) -> T {
    let progress = Progress::new();
    let result = shown(&progress, || work(&analyzer.clone().progress(&progress)));
    report_stages(&progress);
    result
}

fn shown<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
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
fn report_stages(progress: &Progress) {
    if std::env::var_os("SELFTIME_STAGE_TIMES").is_some() {
        let fields = format!("{progress:?}");
        let seconds = fields.split(['[', ']']).nth(1).unwrap_or_default();
        let _ = writeln!(io::stderr(), "[{seconds}]");
    }
}

fn draw(progress: &Progress, done: &Receiver<()>) {
    let lasts = |time| done.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    if !lasts(PATIENCE) {
        return;
    }
    let bar = ProgressBar::no_length().with_position(progress.bytes_read()).with_elapsed(PATIENCE);
    bar.reset_eta();
    while lasts(REFRESH) {
        let (read, total) = (progress.bytes_read(), progress.bytes_total());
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
