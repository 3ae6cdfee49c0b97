//! Finds a program, runs it, and passes Ctrl-C on to it.

use std::env;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::Duration;

use crate::interrupt;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The file that the system would run for this name.
pub(super) fn find(program: &OsStr) -> Option<PathBuf> {
    let in_directory = |directory: &Path| {
        let path = directory.join(program);
        let mut with_suffix = path.clone().into_os_string();
        with_suffix.push(env::consts::EXE_SUFFIX);
        [with_suffix.into(), path].into_iter().find(|path: &PathBuf| is_executable(path))
    };
    if Path::new(program).components().count() > 1 {
        return in_directory(Path::new(""));
    }
    env::split_paths(&env::var_os("PATH")?).find_map(|directory| in_directory(&directory))
}

fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    if path.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o111 == 0) {
        return false;
    }
    path.is_file()
}

pub(super) struct Ended {
    pub status: ExitStatus,
    pub was_interrupted: bool,
}

/// Waits for the command. The first Ctrl-C asks it to stop, and the second kills it.
///
/// A command that `shares_terminal` stays in our process group, since it could not read the keyboard
/// otherwise. Any other gets a group of its own, so that one signal reaches all its processes.
pub(super) fn run(
    command: &mut Command,
    shares_terminal: bool,
    on_interrupt: &dyn Fn(),
) -> io::Result<Ended> {
    #[cfg(unix)]
    if !shares_terminal {
        std::os::unix::process::CommandExt::process_group(command, 0);
    }
    let mut child = command.spawn()?;
    let mut was_interrupted = false;
    loop {
        let status = child.try_wait()?;
        let is_ctrl_c = interrupt::take_ctrl_c();
        if let Some(status) = status {
            return Ok(Ended { status, was_interrupted: was_interrupted || is_ctrl_c });
        }
        if is_ctrl_c || (interrupt::is_terminated() && !was_interrupted) {
            // The terminal has already sent its Ctrl-C to those who share it.
            if was_interrupted || !(is_ctrl_c && shares_terminal) {
                stop(&mut child, !shares_terminal, was_interrupted);
            }
            was_interrupted = true;
            on_interrupt();
        }
        thread::sleep(POLL_INTERVAL);
    }
}

#[cfg(unix)]
fn stop(child: &mut Child, is_group: bool, by_force: bool) {
    use nix::sys::signal::{Signal, kill, killpg};

    let signal = if by_force { Signal::SIGKILL } else { Signal::SIGINT };
    let id = nix::unistd::Pid::from_raw(child.id().cast_signed());
    // It fails only if the command has just ended.
    let _ = if is_group { killpg(id, signal) } else { kill(id, signal) };
}

/// A console sends Ctrl-C to all its programs.
#[cfg(not(unix))]
fn stop(child: &mut Child, _is_group: bool, by_force: bool) {
    if by_force {
        let _ = child.kill();
    }
}
