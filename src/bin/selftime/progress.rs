//! A line that says how far the work has come, on a terminal and once the work lasts.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use selftime::{Analyzer, Progress, Unit};
use selftime_core::base::text;

use crate::{interrupt, terminal};

const PATIENCE: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(100);

/// Writes over the current line of the terminal, if there is one. An empty text clears it.
pub(crate) fn show(status: &str) {
    if !io::stderr().is_terminal() {
        return;
    }
    let width = terminal::width_of(io::stderr()).unwrap_or(80).saturating_sub(1);
    let _ = write!(io::stderr(), "\r{:width$}\r{}", "", text::fit(status, width));
}

/// Lets `work` use the analyzer, shows its progress, and cancels it on a Ctrl-C that is caught.
pub(crate) fn watched<T>(analyzer: &Analyzer, work: impl FnOnce(&Analyzer) -> T) -> T {
    let progress = &Progress::new();
    let (working, done) = mpsc::channel();
    let result = thread::scope(|scope| {
        if io::stderr().is_terminal() || interrupt::is_caught() {
            // Should the thread not start, the work goes on unwatched.
            let _ = thread::Builder::new().spawn_scoped(scope, move || follow(progress, &done));
        }
        let _hangs_up_when_done = working;
        work(&analyzer.clone().progress(progress))
    });
    report_stages(progress);
    result
}

/// For the benchmark, and no part of the interface.
fn report_stages(progress: &Progress) {
    if std::env::var_os("SELFTIME_STAGE_TIMES").is_some() {
        let fields = format!("{progress:?}");
        let seconds = fields.split(['[', ']']).nth(1).unwrap_or_default();
        let _ = writeln!(io::stderr(), "[{seconds}]");
    }
}

fn follow(progress: &Progress, done: &Receiver<()>) {
    let started = Instant::now();
    let mut is_shown = false;
    while done.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
        if interrupt::is_pending() {
            progress.cancel();
        }
        if started.elapsed() > PATIENCE {
            show(&status(progress.bytes_read(), progress.bytes_total(), started.elapsed()));
            is_shown = true;
        }
    }
    if is_shown {
        show("");
    }
}

fn status(read: u64, total: u64, elapsed: Duration) -> String {
    let size = |bytes| text::time(bytes, Unit::Bytes);
    let rate = (read as f64 / elapsed.as_secs_f64()).max(1.0);
    let speed = format!("{}/s", size(rate as u64));
    if read < total {
        let left = (total - read) as f64 / rate;
        format!("{} of {}, {speed}, {left:.0} s left", size(read), size(total))
    } else if read == total && total > 0 {
        format!("{} read; walking the calls", size(read))
    } else {
        // A pipe has no length.
        format!("{}, {speed}", size(read))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_status_has_the_time_left_where_the_length_is_known() {
        let after_two_seconds = |total| status(2 << 20, total, Duration::from_secs(2));
        assert_eq!(after_two_seconds(5 << 20), "2.00 MiB of 5.00 MiB, 1.00 MiB/s, 3 s left");
        assert_eq!(after_two_seconds(2 << 20), "2.00 MiB read; walking the calls");
        assert_eq!(after_two_seconds(0), "2.00 MiB, 1.00 MiB/s");
    }
}
