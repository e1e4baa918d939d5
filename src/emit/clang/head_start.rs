//! Saves a start of clang, where a command looks like one job of the backend.
//!
//! In place of `-###`, the driver is told to stop at the bitcode and to log its job. If the log shows
//! anything else than was expected, the run is forgotten, and the command is planned as usual.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use super::emission;
use super::job::{Job, Role, is_for_kernels};
use super::plan::{Plan, keep_colour};
use crate::diagnostic::Result;
use crate::emit::process::run;
use crate::files::{self, Scratch};
use crate::llvm;
use crate::quirks::{Family, MEASURED, ProducerVersion};

/// These override the job's own `-emit-obj`.
const TO_BITCODE: [&str; 2] = ["-emit-llvm-bc", "-emit-llvm-uselists"];

/// With an argument that starts so, a run that is forgotten would leave a trace, or miss one.
const NOT_REPEATABLE: [&str; 7] =
    ["@", "-###", "-MJ", "-save-", "--save-", "-gen-", "-fdriver-only"];

/// The plan of `command`, whose one job has run as far as its bitcode.
pub(super) fn plan(command: &Job, scratch: &Scratch) -> Result<Option<Plan>> {
    let Some(output) = command.output().filter(|_| looks_like_one_job(command)) else {
        return Ok(None);
    };
    let (bitcode, log) = (emission::bitcode_in(scratch), scratch.path().join("jobs"));
    let mut driver = command.writing_to(&bitcode).command();
    driver.args(TO_BITCODE.iter().flat_map(|flag| ["-Xclang", flag]));
    let exit = run(keep_colour(&mut driver)
        .env("CC_PRINT_OPTIONS", "1")
        .env("CC_PRINT_OPTIONS_FILE", &log))?;
    let Some(log) = files::read(&log).ok().filter(|_| exit.succeeded()) else { return Ok(None) };

    let mut plan = Plan::from_listing(&command.program, &log);
    let [job] = &mut plan.jobs[..] else { return Ok(None) };
    let Some(at) = job.args.windows(2).rposition(|pair| pair == TO_BITCODE) else {
        return Ok(None);
    };
    job.args.drain(at..at + TO_BITCODE.len());
    *job = job.writing_to(&output);
    // Any other mention is of a name that the driver made from that of the output.
    let mentions_scratch = |arg: &OsString| contains(arg, scratch.path().as_os_str());
    let is_as_expected = job.role("") == Role::Backend
        && job.has("-emit-obj")
        && !job.args.iter().any(mentions_scratch);
    (plan.warnings, plan.has_bitcode) = (exit.messages, true);
    Ok(is_as_expected.then_some(plan))
}

fn looks_like_one_job(command: &Job) -> bool {
    let target =
        command.value("--target").or_else(|| command.value("-target")).and_then(OsStr::to_str);
    let is_repeatable = |arg: &OsString| {
        let is_stream = arg == "-" || arg == "--" || arg.as_bytes().starts_with(b"/dev/");
        !is_stream
            && !NOT_REPEATABLE.iter().any(|start| arg.as_bytes().starts_with(start.as_bytes()))
    };
    let names_output = |arg: &&OsString| {
        arg.as_bytes().starts_with(b"-o") || arg.as_bytes().starts_with(b"--output")
    };
    let has_backend = |major| MEASURED.contains(&ProducerVersion(Family::Backend, major));
    command.has("-c")
        && command.has("-o")
        && command.args.iter().filter(names_output).count() == 1
        && !command.has("-emit-llvm")
        && target.is_some_and(is_for_kernels)
        && command.writing_to("".as_ref()).args.iter().all(is_repeatable)
        && std::env::var_os("CC_PRINT_OPTIONS").is_none()
        && llvm::version_of(&command.program).is_some_and(has_backend)
}

fn contains(text: &OsStr, part: &OsStr) -> bool {
    memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}
