//! A job of spirv-link, and the mending of what it links.

use std::path::Path;

use super::emission::Emission;
use super::job::Job;
use super::plan::Plan;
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
    for (index, arg) in job.args.iter_mut().enumerate() {
        if Path::new(arg).is_file() && is_bitcode(&files::read(arg.as_ref())?) {
            let unit = Emission::new(
                arg.clone().into(),
                Producer::backend_of(plan.clang()),
                output.clone(),
            );
            let emitter = Emitter { is_for_linking: true, ..*emitter };
            let module = unit.run(&emitter, source, scratch, false)?.module;
            *arg = scratch.store(&format!("unit-{index}.spv"), &module.to_bytes())?.into();
        }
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
    let report = match emitter.keep_markers {
        true => Default::default(),
        false => crate::fix::fix(&mut module, Author::Producer(&job.name()), emitter.options)?,
    };
    emitter.conclude(module, report, exit)
}
