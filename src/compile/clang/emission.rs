//! Splits a job that makes SPIR-V into a front end and a producer, so that the IR between them
//! can be marked.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::job::{Job, Role};
use super::plan::Plan;
use super::side_outputs;
use crate::compile::emitter::{Emitted, Emitter};
use crate::compile::format::Format;
use crate::compile::process::{Exit, Failure, Streams, run_with};
use crate::compile::producer::{Kind, Producer};
use crate::compile::shim;
use crate::compile::source::Source;
use crate::compile::translator::Translation;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::module::Module;
use crate::os::files::Scratch;
use crate::spirv_val::find_program;

/// The flags of a backend job that only its front end is given. Each has a value. The second half
/// would link or read again, or overwrite what the first has written.
const FRONT_END_ONLY: [&str; 9] = [
    "-mlink-bitcode-file",
    "-mlink-builtin-bitcode",
    "-dependency-file",
    "-MT",
    "-header-include-file",
    "-diagnostic-log-file",
    "-serialize-diagnostic-file",
    "-opt-record-file",
    "-o",
];

/// The same, for flags that have their value in the same argument.
const FRONT_END_PREFIXES: [&str; 3] = ["-ftime-trace=", "-stats-file=", "-verify"];

pub(super) struct Emission {
    /// The part that makes the bitcode, if the job does that too.
    front_end: Option<Job>,
    pub(super) bitcode: PathBuf,
    producer: Producer,
    pub(super) output: PathBuf,
    pub(super) format: Format,
    warning: Option<Diagnostic>,
}

impl Emission {
    /// `None` if the plan's job at `index` runs no producer.
    pub(super) fn of(index: usize, plan: &Plan, scratch: &Scratch) -> Result<Option<Self>> {
        let (job, own_file) = (&plan.jobs[index], scratch.path().join(format!("job-{index}")));
        let emission = match plan.role(job) {
            Role::Translator => Translation::parse(&job.args)
                .map(|it| Self::of_translator(it, job, plan))
                .transpose()?,
            Role::Backend => Self::of_backend(job, &own_file.with_extension("bc")),
            Role::Lto => Self::of_lto(job, plan, &own_file),
            _ => None,
        };
        Ok(emission.map(|it| Self {
            producer: it.producer.in_build(&plan.folder, plan.spirv_triple()),
            ..it
        }))
    }

    pub(super) fn new(bitcode: PathBuf, producer: Producer, output: PathBuf) -> Self {
        Self { front_end: None, bitcode, producer, output, format: Format::Binary, warning: None }
    }

    /// The same producer and output, for other bitcode.
    pub(super) fn reading(&self, bitcode: PathBuf) -> Self {
        Self::new(bitcode, self.producer.clone(), self.output.clone())
    }

    fn of_translator(translation: Translation, job: &Job, plan: &Plan) -> Result<Self> {
        /// From this version on, clang's own HIP builds use its backend.
        const BACKEND_SERVES_HIP: u32 = 23;
        let Translation { input, output, format, options } = translation;
        let (producer, warning) = match translator_of(job, plan) {
            Ok(program) => (Producer::new(Kind::Translator, program, options), None),
            Err(_)
                if plan.major >= Some(BACKEND_SERVES_HIP) && format != Format::TranslatorText =>
            {
                let missing = Producer::new(Kind::Translator, job.program.clone(), options);
                let message =
                    "there is no llvm-spirv for this clang, so its own backend made the module";
                (
                    missing.replaced_by_backend_of(plan.clang()),
                    Some(Diagnostic::warning(Code::Substitute, message)),
                )
            }
            Err(error) => return Err(error),
        };
        Ok(Self { format, warning, ..Self::new(job.path(input), producer, job.path(output)) })
    }

    fn of_backend(job: &Job, bitcode: &Path) -> Option<Self> {
        let output = job.output()?;
        // Without `-x`, the input is the last argument that names a file.
        let is_input = |arg: &&OsString| job.path(arg) != output && job.path(arg).is_file();
        let input = job.args.iter().rfind(is_input).filter(|_| !job.has("-x"));
        let (mut front_end, mut back) = (job.writing_to(bitcode), Vec::new());
        let action = job.code_action()?;
        front_end
            .args
            .splice(action..=action, ["-emit-llvm-bc".into(), "-emit-llvm-uselists".into()]);
        let mut args = job.args.iter();
        while let Some(arg) = args.next() {
            match arg.to_str().unwrap_or_default() {
                "-emit-obj" | "-S" | "-fcolor-diagnostics" | "-v" => {}
                // clang ignores this when it reads IR.
                "-discard-value-names" if job.value("-x").is_none_or(|it| it == "ir") => {}
                "-x" => drop(args.nth(1)),
                flag if FRONT_END_ONLY.contains(&flag) => drop(args.next()),
                flag if FRONT_END_PREFIXES.iter().any(|it| flag.starts_with(it)) => {}
                _ if Some(arg) == input => {}
                _ => back.push(arg.clone()),
            }
        }
        back.extend(side_outputs::flags_of_backend(job, bitcode));
        let producer = Producer::new(Kind::Cc1, job.program.clone(), back);
        Some(Self {
            front_end: Some(front_end),
            format: if job.args[action] == "-S" { Format::Assembly } else { Format::Binary },
            ..Self::new(bitcode.into(), producer, output)
        })
    }

    /// llvm-lto links and optimizes, which may make new intrinsics, and stops. It cannot go on
    /// without optimizing again, so clang runs the same backend in its place.
    fn of_lto(job: &Job, plan: &Plan, unused_output: &Path) -> Option<Self> {
        let mut front_end = job.writing_to(unused_output);
        front_end.args.extend(
            ["-save-merged-module", "-stop-before=pre-isel-intrinsic-lowering"].map(Into::into),
        );
        let mut producer = Producer::backend_of(plan.clang());
        let options =
            job.args.iter().filter_map(|arg| arg.to_str()).filter(|arg| arg.starts_with('-'));
        for option in options.filter(|it| {
            ["spirv-", "spv-"].iter().any(|own| it.trim_start_matches('-').starts_with(own))
        }) {
            producer.push_llvm_option(option);
        }
        let bitcode = unused_output.with_extension("merged.bc");
        Some(Self { front_end: Some(front_end), ..Self::new(bitcode, producer, job.output()?) })
    }

    /// Runs the job, with marking between its front end and its producer.
    pub(super) fn run(
        &self,
        emitter: &Emitter,
        source: &str,
        scratch: &Scratch,
        quiet: bool,
    ) -> Result<Emitted, Failure> {
        if let Some(front_end) = &self.front_end {
            let streams = if quiet { Streams::HeldBack } else { Streams::ErrorsRelayed };
            run_with(&mut front_end.command(), streams)?.or_fail()?;
        }
        let source = Source::open(&self.bitcode, source, scratch)?;
        let mut emitted = emitter.emit(&source, &self.producer, scratch)?;
        if let Some(front_end) = &self.front_end {
            side_outputs::join(front_end, &self.bitcode)?;
        }
        emitted.report.warnings.extend(self.warning.clone());
        Ok(emitted)
    }

    /// What the job's output file holds for this module.
    pub(super) fn render(&self, module: &Module, scratch: &Scratch) -> Result<Vec<u8>, Failure> {
        self.format.render(module, &self.producer.program, scratch)
    }

    /// Runs the producer on the untouched bitcode that [`run`](Self::run) has left.
    pub(super) fn run_stock(&self, output: &Path) -> Result<Exit> {
        self.producer.clone().for_unread_ir().run(&self.bitcode, output)
    }
}

/// The real program for a job of the translator.
pub(super) fn translator_of(job: &Job, plan: &Plan) -> Result<PathBuf> {
    match find_program(job.program.as_os_str()) {
        Ok(found) if !shim::is_shim(&found) => Ok(found),
        // Before 19, clang asks for the plain name, which distributions do not install.
        _ => {
            let name = plan.major.map_or(job.name(), |major| format!("llvm-spirv-{major}"));
            let clang = plan.clang().canonicalize().unwrap_or_default();
            shim::find_translator(name.as_ref(), Some(&clang.with_file_name("llvm-spirv")))
        }
    }
}
