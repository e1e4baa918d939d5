//! The files that a compiler's job writes besides its output.
//!
//! A backend job runs in two halves, and both have something to put into a time trace and an
//! optimization record. The second half writes files of its own, which are added to the first's.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::job::Job;
use crate::diagnostic::{Error, Result};
use crate::os::files;
use crate::os::files::Scratch;

/// The arguments that have the second half of `job` write its own files, beside `bitcode`.
pub(super) fn flags_of_backend(job: &Job, bitcode: &Path) -> Vec<OsString> {
    let mut flags = Vec::new();
    if trace(job).is_some() {
        flags.push([OsStr::new("-ftime-trace="), own_trace(bitcode).as_ref()].join(OsStr::new("")));
    }
    if record(job).is_some() {
        flags.extend(["-opt-record-file".into(), own_record(bitcode).into()]);
    }
    flags
}

/// Adds what the second half has written to the files of the first.
pub(super) fn join(job: &Job, bitcode: &Path) -> Result<()> {
    // A stream cannot be read back, so it keeps what the first half wrote.
    let is_file = |path: &PathBuf| path.is_file() && files::descriptor(path).is_none();
    if let Some(trace) = trace(job).filter(is_file) {
        join_traces(&trace, &own_trace(bitcode))?;
    }
    if let Some(record) = record(job).filter(is_file) {
        let whole = [&files::read(&record)?[..], &files::read(&own_record(bitcode))?].concat();
        files::write(&record, |out| out.write_all(&whole))?;
    }
    Ok(())
}

/// clang names the trace of a job after its output. If that is a temporary file, the trace stays
/// in the temporary folder, so it must not go with `scratch`.
pub(super) fn rescue_trace(job: &Job, scratch: &Scratch) -> Result<()> {
    let trace = trace(job).filter(|it| it.starts_with(scratch.path()) && it.is_file());
    let Some(trace) = trace else { return Ok(()) };
    let kept = scratch.path().with_file_name(trace.file_name().unwrap_or_default());
    std::fs::rename(&trace, &kept)
        .map_err(|cause| Error::io(format!("write `{}`", kept.display()), cause))
}

fn trace(job: &Job) -> Option<PathBuf> {
    job.value_after_equals("-ftime-trace").map(|it| job.path(it))
}

/// Only YAML is a plain sequence of remarks, to which more can be appended.
fn record(job: &Job) -> Option<PathBuf> {
    let is_yaml = job.value("-opt-record-format").is_none_or(|it| it == "yaml");
    job.value("-opt-record-file").filter(|_| is_yaml).map(|it| job.path(it))
}

fn own_trace(bitcode: &Path) -> PathBuf {
    bitcode.with_extension("json")
}

fn own_record(bitcode: &Path) -> PathBuf {
    bitcode.with_extension("yaml")
}

fn join_traces(first: &Path, second: &Path) -> Result<()> {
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
