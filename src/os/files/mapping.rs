//! Memory-mapped inputs. Reading one after another process has truncated it raises SIGBUS, which
//! is turned into an error message.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use memmap2::Mmap;

use crate::diagnostic::printable;
use crate::os::cleanup;

pub(super) struct Mapping(Mmap);

/// The addresses and the name of each mapped file.
type Registry = Vec<(Range<usize>, String)>;

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Vec::new());
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Mapping {
    pub(super) fn of(file: &File, path: &Path) -> io::Result<Self> {
        static HANDLER: Once = Once::new();
        HANDLER.call_once(install_handler);
        // SAFETY: the map is only read, and nothing in it is trusted. Shipped libraries are too
        // large to copy instead.
        let map = unsafe { Mmap::map(file)? };
        let start = map.as_ptr().addr();
        registry().push((start..start + map.len(), printable(&path.display().to_string())));
        Ok(Self(map))
    }
}

impl AsRef<[u8]> for Mapping {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        registry().retain(|(addresses, _)| addresses.start != self.0.as_ptr().addr());
    }
}

fn install_handler() {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the type that SA_SIGINFO asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_bus_error as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGBUS, &raw const action, std::ptr::null_mut());
    }
}

/// A fault in a map interrupts code that reads it. Such code holds neither the registry nor the
/// allocator's locks, so the handler may use both.
extern "C" fn on_bus_error(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes a valid record, which has an address if its code is that of a fault.
    let address =
        unsafe { ((*info).si_code == libc::BUS_ADRERR).then(|| (*info).si_addr().addr()) };
    if let Some(address) = address
        && let Some((_, name)) = registry().iter().find(|(range, _)| range.contains(&address))
    {
        let cause = "it was truncated while it was being read, or its device failed";
        cleanup::give_up(format_args!("cannot read `{name}`: {cause}"), 2);
    }
    let _ = signal_hook::low_level::emulate_default_handler(signal);
}
