//! Ctrl-C, for the subcommands that must stop a program and clean up before they end.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::error::{Error, Result};

static IS_CAUGHT: AtomicBool = AtomicBool::new(false);
static CTRL_C: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static TERMINATION: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on these signals only leave a mark, and whoever waits must look for it.
pub(crate) fn catch() -> Result<()> {
    let signals = [
        (SIGINT, &CTRL_C),
        (SIGTERM, &TERMINATION),
        #[cfg(unix)]
        (signal_hook::consts::SIGHUP, &TERMINATION),
    ];
    for (signal, mark) in signals {
        signal_hook::flag::register(signal, Arc::clone(mark))
            .map_err(|error| Error::new(format!("cannot catch Ctrl-C: {error}")))?;
    }
    IS_CAUGHT.store(true, Ordering::Relaxed);
    Ok(())
}

pub(crate) fn is_caught() -> bool {
    IS_CAUGHT.load(Ordering::Relaxed)
}

/// Whether Ctrl-C has been pressed since the last time that this was asked.
pub(crate) fn take_ctrl_c() -> bool {
    CTRL_C.swap(false, Ordering::Relaxed)
}

/// Whether another program, or a terminal that has closed, has told this one to end.
pub(crate) fn is_terminated() -> bool {
    TERMINATION.load(Ordering::Relaxed)
}

/// Whether either has happened, and work that can be given up should be.
pub(crate) fn is_pending() -> bool {
    CTRL_C.load(Ordering::Relaxed) || is_terminated()
}
