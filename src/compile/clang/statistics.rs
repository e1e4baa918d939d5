//! The line that `-fproc-stat-report` has the driver write for each job.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::job::Job;
use super::plan::Plan;
use crate::diagnostic::{Error, Result};
use crate::os::files;

const FLAG: &str = "-fproc-stat-report";

/// What the children of this process have used so far.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    user_microseconds: i64,
    system_microseconds: i64,
    /// The peak memory of the largest child.
    peak_kilobytes: i64,
}

impl Usage {
    #[allow(unsafe_code)]
    pub(super) fn now() -> Self {
        // SAFETY: all zeros is a valid `rusage`, and the call only fills it in.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
            usage
        };
        let microseconds = |time: libc::timeval| time.tv_sec * 1_000_000 + time.tv_usec;
        Self {
            user_microseconds: microseconds(usage.ru_utime),
            system_microseconds: microseconds(usage.ru_stime),
            peak_kilobytes: usage.ru_maxrss,
        }
    }
}

/// Reports on a job that started at `start`, if the command asks for that.
pub(super) fn report(plan: &Plan, job: &Job, start: Usage) -> Result<()> {
    let by_environment = std::env::var_os("CC_PRINT_PROC_STAT").is_some();
    let named = plan.option(&format!("{FLAG}=")).map(OsStr::to_owned);
    if !(by_environment || named.is_some() || plan.has_option(FLAG)) {
        return Ok(());
    }
    let file = named.or(std::env::var_os("CC_PRINT_PROC_STAT_FILE").filter(|_| by_environment));
    let end = Usage::now();
    let user = end.user_microseconds - start.user_microseconds;
    let total = user + end.system_microseconds - start.system_microseconds;
    let output = plan.command.value("-o").or(job.value("-o")).unwrap_or("a.out".as_ref()).display();
    let (name, peak) = (job.name(), end.peak_kilobytes);
    let Some(file) = file else {
        let [total, user] = [total, user].map(|it| it as f64 / 1000.0);
        return files::write(Path::new("-"), |out| {
            writeln!(
                out,
                "{name}: output={output}, total={total:.3} ms, user={user:.3} ms, mem={peak} Kb"
            )
        });
    };
    // One write in append mode keeps the lines of parallel compiles apart.
    let line = format!("\"{name}\",\"{output}\",{total},{user},{peak}\n");
    let opened = File::options().create(true).append(true).open(plan.path(file.as_ref()));
    opened
        .and_then(|mut it| it.write_all(line.as_bytes()))
        .map_err(|cause| Error::io(format!("write `{}`", file.display()), cause))
}
