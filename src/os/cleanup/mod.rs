//! Ends child processes and removes temporary files when a signal or a fatal error ends this
//! process.

mod allocator;
mod children;

use std::cell::Cell;
use std::ffi::c_int;
use std::fmt;
use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

pub use allocator::Allocator;
pub(crate) use children::{Group, end_with_parent};
use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGXFSZ};

use crate::diagnostic::printable;

/// What has to be cleaned up.
pub(crate) struct Live {
    pub(crate) paths: Vec<PathBuf>,
    /// The process id of the program that is running.
    pub(crate) child: Option<u32>,
    /// The process groups of the validators that are running.
    groups: Vec<u32>,
}

impl Live {
    fn clear_away(&self, signal: c_int) {
        self.groups.iter().for_each(|&group| kill_group(group));
        if let Some(child) = self.child {
            end(child, signal);
        }
        self.paths.iter().for_each(|path| remove(path));
    }
}

/// Whoever ends the process keeps the lock, so that nothing new appears.
static LIVE: Mutex<Live> = Mutex::new(Live { paths: Vec::new(), child: None, groups: Vec::new() });

pub(crate) fn live() -> MutexGuard<'static, Live> {
    static WATCH: Once = Once::new();
    WATCH.call_once(watch_signals);
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn remove(path: &Path) {
    let _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
}

fn watched() -> impl Iterator<Item = c_int> {
    // With SIGXFSZ caught, a write past the file size limit fails like any other.
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ].into_iter().filter(|&signal| !is_ignored(signal))
}

/// Restores the default actions. A forked child has the handlers, but not the thread that they wake.
#[allow(unsafe_code)]
pub(crate) fn stop_watching_signals() {
    for signal in watched() {
        // SAFETY: the default action involves no code of this process.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// With SIGCHLD ignored, as a parent may have left it, no child's exit status could be read.
#[allow(unsafe_code)]
pub(crate) fn keep_exit_statuses() {
    // SAFETY: the default action involves no code of this process.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}

static IS_WATCHING: AtomicBool = AtomicBool::new(false);

/// Whether the process has no thread but the caller's and the one that waits for signals. False if
/// the system does not tell.
pub(crate) fn has_only_signal_thread() -> bool {
    let expected = 1 + usize::from(IS_WATCHING.load(Ordering::Relaxed));
    std::fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == expected)
}

fn watch_signals() {
    let Ok(mut signals) = signal_hook::iterator::Signals::new(watched()) else { return };
    let watcher = std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            let live = live();
            live.clear_away(signal);
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    IS_WATCHING.store(watcher.is_ok(), Ordering::Relaxed);
    if watcher.is_err() {
        stop_watching_signals();
    }
}

/// Whether the signal was ignored at start, as under `nohup`.
#[allow(unsafe_code)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new one the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Passes the signal on, and gives the child two seconds to clean up before it is killed.
#[allow(unsafe_code)]
fn end(child: u32, signal: c_int) {
    let child = child as libc::pid_t;
    // SAFETY: this passes no memory, and allows a null status.
    let is_running = || unsafe { libc::waitpid(child, std::ptr::null_mut(), libc::WNOHANG) == 0 };
    for signal in [signal, SIGKILL].into_iter().take_while(|_| is_running()) {
        // SAFETY: this passes no memory.
        unsafe { libc::kill(child, signal) };
        (0..200)
            .take_while(|_| is_running())
            .for_each(|_| std::thread::sleep(Duration::from_millis(10)));
    }
}

#[allow(unsafe_code)]
fn kill_group(group: u32) {
    // SAFETY: this passes no memory.
    unsafe { libc::killpg(group as libc::pid_t, SIGKILL) };
}

/// Ends the process over bad input, from a place that cannot return an error.
pub(crate) fn abandon(message: &str) -> ! {
    give_up(format_args!("{}", printable(message)), 1)
}

/// Ends the process from any place, even the allocator. So the message is written without a lock
/// or an allocation, and the cleaning up may fail in turn.
#[allow(unsafe_code)]
pub(crate) fn give_up(message: fmt::Arguments, status: c_int) -> ! {
    const PATIENCE: Duration = Duration::from_millis(10);
    static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
    thread_local!(static IS_CLEANING: Cell<bool> = const { Cell::new(false) });
    if !HAS_BEGUN.swap(true, Ordering::SeqCst) {
        IS_CLEANING.set(true);
        // SAFETY: Rust keeps the standard descriptors open, and this file is never closed.
        let mut stderr = ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) });
        let _ = writeln!(stderr, "error: {message}");
        // This very thread may hold the lock.
        let wait = |_: &_| std::thread::sleep(PATIENCE);
        if let Some(live) = (0..100).find_map(|_| LIVE.try_lock().inspect_err(wait).ok()) {
            live.clear_away(SIGTERM);
            std::mem::forget(live);
        }
    }
    // Any other thread waits for the first one to end the process.
    while !IS_CLEANING.get() {
        std::thread::sleep(PATIENCE);
    }
    signal_hook::low_level::exit(status)
}
