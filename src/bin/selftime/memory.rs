//! Ends with an error where memory runs out.

/// Where an allocation fails, Rust says so and aborts. This turns every abort into our exit code.
#[cfg(unix)]
pub(super) fn exit_instead_of_aborting() {
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    use signal_hook::{consts::SIGABRT, flag};

    let always = Arc::new(AtomicBool::new(true));
    let _ = flag::register_conditional_shutdown(SIGABRT, crate::ERROR.into(), always);
}
