//! Makes the most of a limited address space, and ends with an error where memory runs out.

/// Call it before anything is read: the process may start anew.
pub(super) fn prepare() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    share_one_heap();
    #[cfg(unix)]
    exit_instead_of_aborting();
}

/// glibc gives each thread a heap of its own, which takes 64 MiB of address space however little it
/// holds. The variable that prevents this is read only when a program starts.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn share_one_heap() {
    use std::env;
    use std::os::unix::process::CommandExt;

    use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};

    const MOST_HEAPS: &str = "MALLOC_ARENA_MAX";
    let is_limited = getrlimit(Resource::RLIMIT_AS).is_ok_and(|(soft, _)| soft != RLIM_INFINITY);
    if is_limited
        && env::var_os(MOST_HEAPS).is_none()
        && let Ok(program) = env::current_exe()
    {
        // It returns only if it fails, and then the work goes on with less room.
        let _ = std::process::Command::new(program)
            .args(env::args_os().skip(1))
            .env(MOST_HEAPS, "1")
            .exec();
    }
}

/// Where an allocation fails, Rust says so and aborts. This turns every abort into our exit code.
#[cfg(unix)]
fn exit_instead_of_aborting() {
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    use signal_hook::{consts::SIGABRT, flag};

    let always = Arc::new(AtomicBool::new(true));
    let _ = flag::register_conditional_shutdown(SIGABRT, crate::ERROR.into(), always);
}
