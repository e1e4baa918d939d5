//! Runs spirv-link, and mends the linked module.

use std::ffi::OsString;
use std::path::PathBuf;

use super::emission::Emission;
use super::job::Job;
use super::plan::Plan;
use crate::compile::emitter::{Emitted, Emitter, read_output};
use crate::compile::process::Failure;
use crate::compile::producer::Producer;
use crate::compile::stock::Stock;
use crate::compile::{stock, weak};
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Report, Result};
use crate::module::{Module, is_bitcode};
use crate::options::Options;
use crate::os::files;
use crate::os::files::Scratch;
use crate::validate::Author;

/// Each unit infers the types of its pointers, and has the lowest version that it can. Older
/// linkers lack these flags, so they are tried only after a failure.
const LENIENT: [&str; 2] = ["--allow-pointer-mismatch", "--use-highest-version"];

/// The earlier jobs that made the inputs of a link.
#[derive(Default)]
pub(super) struct Units {
    pub(super) emissions: Vec<Emission>,
    /// The errors of the units that cannot be emitted alone, and so have no module.
    pub(super) deferred: Vec<Diagnostic>,
}

impl Units {
    /// The units of a link, if all its inputs are among them.
    fn of(&self, job: &Job) -> Option<Vec<&Emission>> {
        let paths =
            job.args.iter().map(|arg| job.path(arg)).filter(|it| Some(it) != job.output().as_ref());
        let unit = |path: PathBuf| match self.emissions.iter().find(|it| it.output == path) {
            None if !path.is_file() => None,
            found => Some(found),
        };
        paths.filter_map(unit).collect()
    }
}

/// Links the units as SPIR-V, unless an indirect call or a cycle of calls needs the whole program.
/// Then it links their bitcode, and emits that.
pub(super) fn link(
    job: &Job,
    plan: &Plan,
    units: &Units,
    emitter: &Emitter,
    source: &str,
    scratch: &Scratch,
) -> Result<Emitted, Failure> {
    let as_whole = |own: Vec<&Emission>| {
        let bitcode = own.iter().map(|it| it.bitcode.clone().into()).collect();
        let whole = own[0].reading(link_bitcode(bitcode, plan, scratch)?);
        whole.run(emitter, source, scratch, false)
    };
    let own = units.of(job).filter(|it| !it.is_empty());
    if !units.deferred.is_empty() {
        let refusal = || Error::many(ErrorKind::Unsupported, units.deferred.clone()).into();
        return own.map_or_else(|| Err(refusal()), as_whole);
    }
    let linked = link_modules(job, plan, units, emitter, source, scratch)?;
    let is_recursive = linked.report.warnings.iter().any(|it| it.kind == Code::Recursion);
    // The stock tools let recursion pass, so the linked module stands if the whole cannot be built.
    let whole = own.filter(|it| it.len() > 1 && is_recursive).and_then(|it| as_whole(it).ok());
    Ok(whole.unwrap_or(linked))
}

/// Runs a job of spirv-link, and mends its result.
fn link_modules(
    planned: &Job,
    plan: &Plan,
    units: &Units,
    emitter: &Emitter,
    source: &str,
    scratch: &Scratch,
) -> Result<Emitted, Failure> {
    let output = scratch.path().join("linked.spv");
    let mut job = planned.writing_to(&output);
    // The new offload driver of LLVM 22 gives the linker bitcode, which it cannot read.
    let holds_bitcode = |arg: &OsString| {
        let path = planned.path(arg);
        path.is_file() && files::read(&path).is_ok_and(|it| is_bitcode(&it))
    };
    let bitcode: Vec<OsString> = job.args.extract_if(.., |arg| holds_bitcode(arg)).collect();
    let mut report = Report::default();
    if !bitcode.is_empty() {
        let compiled;
        let has_company =
            job.args.iter().map(|it| job.path(it)).any(|it| it.is_file() && it != output);
        (compiled, report) = compile(bitcode, has_company, plan, emitter, source, scratch)?;
        job.args.push(compiled.into());
    }

    resolve_weak_symbols(&mut job, scratch)?;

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
        let mut of_link =
            crate::driver::fix::fix(&mut module, Author::Producer(&job.name()), emitter.options)?;
        if stock::needs_excuse(&of_link) {
            stock_link(planned, &units.emissions, emitter.options, scratch)?.excuse(&of_link)?;
        }
        emitter.drop_needless_warnings(&mut of_link);
        report.rewrites.extend(of_link.rewrites);
        report.warnings.extend(of_link.warnings);
        report.validated = of_link.validated;
    }
    Ok(Emitted { module, report, messages: exit.messages })
}

/// Replaces the job's units with copies in which each weak symbol has one definition.
fn resolve_weak_symbols(job: &mut Job, scratch: &Scratch) -> Result<()> {
    let output = job.output();
    let read = |(index, arg): (usize, &OsString)| {
        let path = Some(job.path(arg)).filter(|it| it.is_file() && Some(it) != output.as_ref())?;
        let unit = Module::from_bytes(&files::read(&path).ok()?).ok()?;
        Some((index, unit))
    };
    let (places, mut units): (Vec<_>, Vec<_>) =
        job.args.iter().enumerate().filter_map(read).unzip();
    weak::resolve(&mut units)?;
    for (index, unit) in places.into_iter().zip(units).filter(|(_, unit)| unit.is_edited()) {
        job.args[index] = scratch.store(&format!("resolved-{index}.spv"), &unit.to_bytes())?.into();
    }
    Ok(())
}

/// The outcome of the job if its units are made by the stock producer.
fn stock_link(
    job: &Job,
    units: &[Emission],
    options: &Options,
    scratch: &Scratch,
) -> Result<Stock> {
    let output = scratch.path().join("stock-linked.spv");
    let mut stock = job.writing_to(&output);
    for (index, arg) in stock.args.iter_mut().enumerate() {
        if let Some(unit) = units.iter().find(|unit| unit.output == job.path(&arg)) {
            let module = scratch.path().join(format!("stock-{index}.spv"));
            if !unit.run_stock(&module)?.succeeded() {
                return Ok(Stock::Fails);
            }
            *arg = module.into();
        }
    }
    Stock::of(&stock.run(true)?, &output, options)
}

/// Runs the llvm-link that belongs to the plan's clang, and gives the file that it wrote.
fn link_bitcode(
    mut inputs: Vec<OsString>,
    plan: &Plan,
    scratch: &Scratch,
) -> Result<PathBuf, Failure> {
    let (linked, clang) =
        (scratch.path().join("units.bc"), plan.clang().canonicalize().unwrap_or_default());
    inputs.extend(["-o".into(), linked.clone().into()]);
    let linker = Job::new(clang.with_file_name("llvm-link"), inputs);
    Job { folder: plan.folder.clone(), ..linker }.run(false)?.or_fail()?;
    Ok(linked)
}

/// Links files of bitcode, and gives the file of the module that clang's backend makes of them.
/// `has_company` says whether the link has other inputs.
fn compile(
    inputs: Vec<OsString>,
    has_company: bool,
    plan: &Plan,
    emitter: &Emitter,
    source: &str,
    scratch: &Scratch,
) -> Result<(PathBuf, Report), Failure> {
    let (linked, output) = (link_bitcode(inputs, plan, scratch)?, scratch.path().join("units.spv"));
    let clang = plan.clang().canonicalize().unwrap_or_default();
    let producer = Producer::backend_of(&clang).in_build(&plan.folder, plan.spirv_triple());
    let emission = Emission::new(linked, producer, output);
    let emitter = Emitter { is_for_linking: emitter.is_for_linking || has_company, ..*emitter };
    let Emitted { module, report, .. } = emission.run(&emitter, source, scratch, false)?;
    files::write(&emission.output, |out| module.write(out))?;
    Ok((emission.output, report))
}
