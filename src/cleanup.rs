//! What must not outlast this process when a signal ends it: its child and its temporary files.

use std::ffi::c_int;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGXFSZ};

use crate::diagnostic::printable;

pub(crate) struct Live {
    pub(crate) paths: Vec<PathBuf>,
    /// The process id of the program that is running.
    pub(crate) child: Option<u32>,
}

/// Whoever ends the process keeps the lock, so that nothing new appears.
static LIVE: Mutex<Live> = Mutex::new(Live { paths: Vec::new(), child: None });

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
    [SIGHUP, SIGINT, SIGTERM, SIGXFSZ].into_iter().filter(|&signal| !is_ignored(signal))
}

/// For a copy of this process, which has the handlers but not the thread that they report to.
#[allow(unsafe_code)]
pub(crate) fn stop_watching_signals() {
    for signal in watched() {
        // SAFETY: the default action involves no code of this process.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

fn watch_signals() {
    let Ok(mut signals) = signal_hook::iterator::Signals::new(watched()) else { return };
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            let live = live();
            live.child.into_iter().for_each(|child| end(child, signal));
            live.paths.iter().for_each(|path| remove(path));
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

/// As under `nohup`.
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

/// Ends the process over bad input, from a place that cannot return an error.
pub(crate) fn abandon(message: &str) -> ! {
    let live = live();
    live.paths.iter().for_each(|path| remove(path));
    let _ = writeln!(std::io::stderr(), "error: {}", printable(message));
    std::process::exit(1)
}
