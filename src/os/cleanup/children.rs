//! Children that run beside one another, and end when this process does.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use super::live;

/// A child's process group, so that the children of a script end with it. Dropping it kills all
/// that is left in it.
pub(crate) struct Group(u32);

impl Group {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let mut live = live();
        let child = end_with_parent(command).process_group(0).spawn()?;
        live.groups.push(child.id());
        let group = Self(child.id());
        Ok((child, group))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let mut live = live();
        super::kill_group(self.0);
        live.groups.retain(|&id| id != self.0);
    }
}

/// Has the kernel kill the child when the calling thread ends, which covers SIGKILL too.
pub(crate) fn end_with_parent(command: &mut Command) -> &mut Command {
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    // SAFETY: the closure makes one system call, which is allowed between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
    command
}
