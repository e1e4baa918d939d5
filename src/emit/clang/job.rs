//! One of the commands that the clang driver runs.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::diagnostic::Result;
use crate::emit::emitter::{Emitted, Emitter};
use crate::emit::process::{Exit, Failure, name_of, run};
use crate::emit::producer::{Kind, Producer};
use crate::emit::source::Source;
use crate::emit::translator::Translation;
use crate::files::Scratch;

#[derive(Clone)]
pub(super) struct Job {
    pub(super) program: PathBuf,
    pub(super) args: Vec<OsString>,
}

/// A job that makes SPIR-V, taken apart so that marking fits in.
pub(super) struct Emission {
    /// The part that makes the bitcode, if the job does that too.
    pub(super) front_end: Option<Job>,
    pub(super) bitcode: PathBuf,
    pub(super) producer: Producer,
    pub(super) output: PathBuf,
    pub(super) as_text: bool,
}

impl Emission {
    /// Runs the job, with marking between its front end and its producer.
    pub(super) fn run(
        &self,
        emitter: &Emitter,
        source: &str,
        scratch: &Scratch,
        quiet: bool,
    ) -> Result<Emitted, Failure> {
        if let Some(front_end) = &self.front_end {
            front_end.run(&[], quiet)?.or_fail()?;
        }
        emitter.emit(&Source::open(&self.bitcode, source, scratch)?, &self.producer, scratch)
    }
}

impl Job {
    /// Reads a job from its first line, and more if an argument holds a line break.
    pub(super) fn parse<'a>(
        first: &[u8],
        rest: &mut impl Iterator<Item = &'a [u8]>,
    ) -> Option<Self> {
        let mut text = first.to_vec();
        let words = loop {
            match shlex::bytes::split(&text) {
                Some(words) => break words,
                None => text.extend(rest.next()?),
            }
        };
        let mut words = words.into_iter().map(OsString::from_vec);
        let mut job = Self { program: words.next()?.into(), args: words.collect() };
        // From LLVM 21 on, `-save-temps` has this header included twice, and fails over it.
        if job.value("-x").is_some_and(|language| language == "cl-cpp-output") {
            job.args.retain(|arg| arg != "-finclude-default-header");
        }
        Some(job)
    }

    pub(super) fn name(&self) -> String {
        name_of(&self.program)
    }

    pub(super) fn has(&self, flag: &str) -> bool {
        self.args.iter().any(|arg| arg == flag)
    }

    pub(super) fn value(&self, flag: &str) -> Option<&OsStr> {
        self.args
            .array_windows()
            .rfind(|[name, _]| name == flag)
            .map(|[_, value]| value.as_os_str())
    }

    pub(super) fn output(&self) -> Option<PathBuf> {
        let joined = || self.args.iter().find_map(|arg| arg.to_str()?.strip_prefix("-output="));
        self.value("-o").map(PathBuf::from).or_else(|| joined().map(PathBuf::from))
    }

    /// Whether this job only turns the text in `file` into a binary.
    pub(super) fn assembles(&self, file: &Path) -> bool {
        (self.name().starts_with("spirv-as") || self.has("-to-binary"))
            && self.args.iter().any(|it| it == file)
    }

    pub(super) fn translation(&self) -> Option<Translation> {
        Translation::parse(&self.args).filter(|_| self.name().contains("llvm-spirv"))
    }

    /// Whether this job starts the translator on its own, out of the plan's sight.
    pub(super) fn wraps_translator(&self) -> bool {
        self.name().starts_with("clang-linker-wrapper")
            && self.args.iter().any(|arg| arg.to_string_lossy().contains("spirv"))
    }

    pub(super) fn is_backend(&self) -> bool {
        let triple = self.value("-triple").and_then(OsStr::to_str).unwrap_or_default();
        self.has("-cc1")
            && (triple.starts_with("spirv32") || triple.starts_with("spirv64"))
            && (self.has("-emit-obj") || self.has("-S"))
            && !self.has("-emit-llvm")
    }

    pub(super) fn split_backend(&self, bitcode: &Path) -> Option<Emission> {
        // What the front end has done, and the backend must not do again.
        const DONE: [&str; 4] =
            ["-dependency-file", "-MT", "-mlink-bitcode-file", "-mlink-builtin-bitcode"];
        let output = self.output().filter(|_| self.is_backend())?;
        let (mut front, mut back) = (Vec::<OsString>::new(), Vec::new());
        let mut args = self.args.iter().cloned();
        while let Some(arg) = args.next() {
            match arg.to_str().unwrap_or_default() {
                "-emit-obj" | "-S" => {
                    front.extend(["-emit-llvm-bc".into(), "-emit-llvm-uselists".into()])
                }
                "-o" => front.extend([arg, args.next().map(|_| bitcode.into())?]),
                "-x" => front.extend([arg, args.next()?, args.next()?]),
                flag if DONE.contains(&flag) => front.extend([arg, args.next()?]),
                _ => {
                    front.push(arg.clone());
                    back.push(arg);
                }
            }
        }
        Some(Emission {
            front_end: Some(Self { program: self.program.clone(), args: front }),
            bitcode: bitcode.into(),
            producer: Producer::new(Kind::Cc1, self.program.clone(), back),
            output,
            as_text: self.has("-S"),
        })
    }

    /// Runs the job with more environment variables. Unless `quiet`, it has this process's streams.
    pub(super) fn run(&self, environment: &[(&str, OsString)], quiet: bool) -> Result<Exit> {
        let mut command = Command::new(&self.program);
        command.args(&self.args).envs(environment.iter().cloned());
        if !quiet {
            command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
        }
        run(&mut command)
    }
}
