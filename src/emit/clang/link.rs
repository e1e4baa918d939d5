//! A job of spirv-link, and the mending of what it links.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::emission::Emission;
use super::job::Job;
use super::plan::Plan;
use crate::diagnostic::Report;
use crate::emit::emitter::{Emitted, Emitter, read_output};
use crate::emit::process::Failure;
use crate::emit::producer::Producer;
use crate::files::{self, Scratch};
use crate::gate::Author;
use crate::module::is_bitcode;

/// Each unit infers the types of its pointers, and has the lowest version that it can. Older
/// linkers lack these flags, so they are the second choice.
const LENIENT: [&str; 2] = ["--allow-pointer-mismatch", "--use-highest-version"];

pub(super) fn link(
    job: &Job,
    plan: &Plan,
    emitter: &Emitter,
    source: &str,
    scratch: &Scratch,
) -> Result<Emitted, Failure> {
    let output = scratch.path().join("linked.spv");
    let mut job = job.writing_to(&output);
    // The new offload driver of LLVM 22 gives the linker bitcode, which it cannot read.
    let holds_bitcode = |arg: &OsString| {
        Path::new(arg).is_file() && files::read(arg.as_ref()).is_ok_and(|it| is_bitcode(&it))
    };
    let bitcode: Vec<OsString> = job.args.extract_if(.., |arg| holds_bitcode(arg)).collect();
    let mut report = Report::default();
    if !bitcode.is_empty() {
        let compiled;
        (compiled, report) = compile(bitcode, plan, emitter, source, scratch)?;
        job.args.push(compiled.into());
    }

    let mut exit = job.run(true)?;
    if !exit.succeeded() {
        let has_flags = Job {
            args: LENIENT.into_iter().chain(["--version"]).map(Into::into).collect(),
            ..job.clone()
        };
        if has_flags.run(true)?.succeeded() {
            job.args.extend(LENIENT.map(Into::into));
            exit = job.run(true)?;
        }
    }
    let exit = exit.or_fail()?;
    let mut module = read_output(&output, &job.name())?;
    emitter.options.dump.module("linker", &module)?;
    if !emitter.keep_markers {
        let of_link = crate::fix::fix(&mut module, Author::Producer(&job.name()), emitter.options)?;
        report.rewrites.extend(of_link.rewrites);
        report.warnings.extend(of_link.warnings);
        report.validated = of_link.validated;
    }
    emitter.conclude(module, report, exit)
}

/// Links files of bitcode, and gives the file of the module that clang's backend makes of them.
fn compile(
    mut inputs: Vec<OsString>,
    plan: &Plan,
    emitter: &Emitter,
    source: &str,
    scratch: &Scratch,
) -> Result<(PathBuf, Report), Failure> {
    let (linked, output) = (scratch.path().join("units.bc"), scratch.path().join("units.spv"));
    let clang = plan.clang().canonicalize().unwrap_or_default();
    inputs.extend(["-o".into(), linked.clone().into()]);
    Job { program: clang.with_file_name("llvm-link"), args: inputs }.run(false)?.or_fail()?;
    let emission = Emission::new(linked, Producer::backend_of(&clang), output);
    let emitter = Emitter { is_for_linking: true, ..*emitter };
    let Emitted { module, report, .. } = emission.run(&emitter, source, scratch, false)?;
    files::write(&emission.output, |out| module.write(out))?;
    Ok((emission.output, report))
}
