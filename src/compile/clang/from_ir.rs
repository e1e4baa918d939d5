//! Has the clang driver choose the producer for some IR, as it does for a source file.

use std::ffi::OsString;
use std::path::Path;

use super::emission::Emission;
use super::job::Job;
use super::plan::Plan;
use crate::compile::emitter::{Emitted, Emitter};
use crate::compile::process::Failure;
use crate::compile::producer::{Producer, backend_triple};
use crate::compile::source::Source;
use crate::diagnostic::Error;
use crate::os::files::Scratch;

pub(in crate::compile) fn emit(
    emitter: &Emitter,
    source: &Source,
    clang: &Path,
    args: &[OsString],
    scratch: &Scratch,
) -> Result<Emitted, Failure> {
    let mut command: Vec<OsString> = ["-Wno-override-module", "-c"].map(Into::into).into();
    // Without a library to read the triple with, the user's arguments have to name the target.
    if let Some(llvm) = emitter.library.load(&Producer::backend_of(clang), None)? {
        command.push(format!("--target={}", backend_triple(&source.parse(llvm)?.triple())).into());
    }
    command.extend_from_slice(args);
    command.extend(["-x".into(), "ir".into(), source.path.clone().into()]);
    command.extend(["-o".into(), scratch.path().join("unused.spv").into()]);
    let plan = Plan::of(&Job::new(clang.into(), command), Some(scratch))?;
    for (index, job) in plan.jobs.iter().enumerate() {
        if let Some(emission) = Emission::of(index, &plan, scratch)? {
            let emitter = Emitter { front_end: Some(clang), ..*emitter };
            return emission.run(&emitter, &source.name, scratch, false);
        }
        job.run(false)?.or_fail()?;
    }
    let clang = clang.display();
    Err(Error::usage(format!("`{clang}` makes no SPIR-V with these arguments, or refuses them"))
        .into())
}
