//! The files besides its output that a command would have written without spirv-mend.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::diagnostic::{Error, Result};
use crate::emit::process::run;
use crate::emit::translator::expand_response_files;
use crate::files;

const NO_JOBS: &str = "-fdriver-only";

/// Has the driver write what `-MJ` asks for, which it does not while it only plans.
pub(super) fn write_database_entry(driver: &Path, args: &[OsString]) -> Result<()> {
    let words = expand_response_files(args).unwrap_or_default();
    let named = words.iter().enumerate().rev().find_map(|(index, word)| {
        match word.as_bytes().strip_prefix(b"-MJ")? {
            [] => words.get(index + 1).map(Path::new),
            joined => Some(Path::new(std::ffi::OsStr::from_bytes(joined))),
        }
    });
    let Some(path) = named else { return Ok(()) };
    run(Command::new(driver).arg(NO_JOBS).args(args))?;
    // The entry lists the arguments, and so the one that was added.
    let entries =
        String::from_utf8_lossy(&files::read(path)?).replace(&format!(", \"{NO_JOBS}\""), "");
    files::write(path, |out| out.write_all(entries.as_bytes()))
}

/// Adds the `-ftime-trace` of a job's second half to that of its first.
pub(super) fn join_traces(first: &Path, second: &Path) -> Result<()> {
    let read = |path: &Path| {
        serde_json::from_slice::<Value>(&files::read(path)?)
            .map_err(|cause| Error::io(format!("read `{}`", path.display()), cause))
    };
    let (mut whole, mut rest) = (read(first)?, read(second)?);
    let start = |trace: &Value| trace["beginningOfTime"].as_i64().unwrap_or(0);
    let delay = start(&rest) - start(&whole);
    let (Some(events), Some(more)) =
        (whole["traceEvents"].as_array_mut(), rest["traceEvents"].as_array_mut())
    else {
        return Ok(());
    };
    for event in more.iter_mut().filter_map(Value::as_object_mut) {
        let time = event.get("ts").and_then(Value::as_i64).unwrap_or(0);
        event.insert("ts".into(), (time + delay).into());
    }
    events.append(more);
    files::write(first, |out| Ok(serde_json::to_writer(out, &whole)?))
}
