//! Processes that keep spirv-val's library loaded. A module that crashes or hangs it costs one of
//! them, and not the run.
//!
//! A worker's standard input is a socket. A request is two frames, spirv-val's arguments on a line
//! each and the module, and the answer is one. A frame is its length and its bytes.

use std::any::Any;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::validator_library::Library;
use super::{cleanup, linked};
use crate::module::Module;
use crate::spirv_val::Host;
use crate::spirv_val::complaint::{Complaint, Verdict};

/// The hidden command that calls [`serve`].
pub(crate) const COMMAND: &str = "validator-worker";

/// The validator makes millions of small allocations. Larger free lists and huge pages save a fifth
/// of its time.
const ALLOCATOR_TUNING: &str = "glibc.malloc.tcache_count=65535:glibc.malloc.hugetlb=1";

/// The first byte of an answer.
const VALID: u8 = b'+';
const INVALID: u8 = b'-';
const UNKNOWN_ARGUMENT: u8 = b'?';

/// How the `spirv-mend` program runs spirv-val: through its library if it has one, and so that a
/// signal ends it too. Only this program can, since the workers are copies of it.
#[derive(Debug)]
pub(crate) struct Pool(Option<Workers>);

impl Pool {
    pub(crate) fn of(program: &Path) -> Self {
        Self(Workers::of(program))
    }
}

impl Host for Pool {
    fn verdict(&self, module: &Module, arguments: &[&str], timeout: Duration) -> Option<Verdict> {
        self.0.as_ref()?.verdict(module, arguments, timeout)
    }

    fn spawn(&self, command: &mut Command) -> io::Result<(Child, Box<dyn Any>)> {
        let (child, group) = cleanup::Group::spawn(command)?;
        Ok((child, Box::new(group)))
    }
}

#[derive(Debug)]
struct Workers {
    library: PathBuf,
    idle: Mutex<Vec<Worker>>,
    /// Set once a worker has failed to start, as with a library that is too old.
    is_unusable: AtomicBool,
}

impl Workers {
    /// `None` unless the program is linked to the library, which is what makes the verdicts the same.
    fn of(program: &Path) -> Option<Self> {
        let is_validator = |name: &str| {
            name.starts_with("libSPIRV-Tools.so") || name.starts_with("libSPIRV-Tools-shared.so")
        };
        let library = linked::library(&which::which(program).ok()?, is_validator)?;
        Some(Self { library, idle: Mutex::default(), is_unusable: AtomicBool::new(false) })
    }

    /// `None` if the program has to be asked.
    fn verdict(&self, module: &Module, arguments: &[&str], timeout: Duration) -> Option<Verdict> {
        let idle = self.idle().pop();
        let mut worker = idle.or_else(|| self.start(timeout))?;
        let answer = match worker.ask(module, &arguments.join("\n"), timeout) {
            Ok(answer) => answer,
            Err(cause) if cause.kind() == ErrorKind::WouldBlock => return Some(Verdict::TimedOut),
            Err(_) => return Some(Verdict::Crashed(worker.process.wait().ok()?.to_string())),
        };
        self.idle().push(worker);
        match answer.split_first()? {
            (&VALID, _) => Some(Verdict::Valid),
            (&INVALID, text) => {
                Some(Verdict::Invalid(Complaint::parse(&String::from_utf8_lossy(text))))
            }
            _ => None,
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start(&self, timeout: Duration) -> Option<Worker> {
        if self.is_unusable.load(Ordering::Relaxed) {
            return None;
        }
        let started = Worker::start(&self.library, timeout);
        started.inspect_err(|_| self.is_unusable.store(true, Ordering::Relaxed)).ok()
    }
}

#[derive(Debug)]
struct Worker {
    process: Child,
    socket: UnixStream,
}

impl Worker {
    fn start(library: &Path, timeout: Duration) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let process = cleanup::end_with_parent(&mut Command::new(std::env::current_exe()?))
            .arg(COMMAND)
            .arg(library)
            .env("GLIBC_TUNABLES", ALLOCATOR_TUNING)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let mut worker = Self { process, socket };
        worker.socket.set_read_timeout(Some(timeout))?;
        // An empty frame says that the library is loaded.
        read_frame(&mut worker.socket).map(|_| worker)
    }

    fn ask(&mut self, module: &Module, arguments: &str, timeout: Duration) -> io::Result<Vec<u8>> {
        self.socket.set_read_timeout(Some(timeout))?;
        write_frame(&mut self.socket, arguments.as_bytes())?;
        write_frame(&mut self.socket, &module.to_bytes_for_validator())?;
        read_frame(&mut self.socket)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The main loop of a worker. It ends with an error when its socket is closed.
pub(crate) fn serve(library: &Path) -> io::Result<()> {
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let library = Library::load(library).map_err(io::Error::other)?;
    write_frame(&mut socket, &[])?;
    loop {
        let arguments = read_frame(&mut socket)?;
        let rules = library.rules(String::from_utf8_lossy(&arguments).lines());
        let words: Vec<u32> = read_frame(&mut socket)?
            .as_chunks()
            .0
            .iter()
            .map(|&it| u32::from_le_bytes(it))
            .collect();
        let answer = match rules.map(|it| library.complaint(&words, &it)) {
            Some(None) => vec![VALID],
            Some(Some(text)) => [&[INVALID], text.as_bytes()].concat(),
            None => vec![UNKNOWN_ARGUMENT],
        };
        write_frame(&mut socket, &answer)?;
    }
}

fn write_frame(socket: &mut UnixStream, bytes: &[u8]) -> io::Result<()> {
    socket.write_all(&bytes.len().to_ne_bytes())?;
    socket.write_all(bytes)
}

fn read_frame(socket: &mut UnixStream) -> io::Result<Vec<u8>> {
    let mut length = [0; size_of::<usize>()];
    socket.read_exact(&mut length)?;
    let mut bytes = vec![0; usize::from_ne_bytes(length)];
    socket.read_exact(&mut bytes).map(|()| bytes)
}
