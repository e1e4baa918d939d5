//! One of the commands that the clang driver runs.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::diagnostic::Result;
use crate::emit::process::{Exit, name_of, run, run_aloud};
use crate::emit::translator::Translation;
use crate::target::vulkan_environment;

#[derive(Clone)]
pub(super) struct Job {
    pub(super) program: PathBuf,
    pub(super) args: Vec<OsString>,
}

/// What a job has to do with SPIR-V.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    None,
    /// `llvm-spirv`.
    Translator,
    /// `clang -cc1`, through to LLVM's backend.
    Backend,
    /// `llvm-lto`, which links bitcode, optimizes it and runs the backend.
    Lto,
    /// `spirv-link`.
    Linker,
    /// `clang-linker-wrapper`, which starts another driver.
    Wrapper,
    /// It makes SPIR-V in a way that is not understood.
    OutOfReach,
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

    pub(super) fn has(&self, arg: impl AsRef<OsStr>) -> bool {
        self.args.iter().any(|it| it == arg.as_ref())
    }

    /// The last value of a flag, which follows it after a space or `=`.
    pub(super) fn value(&self, flag: &str) -> Option<&OsStr> {
        self.args.iter().enumerate().rev().find_map(|(index, arg)| {
            match arg.to_str()?.strip_prefix(flag)? {
                "" => self.args.get(index + 1).map(OsString::as_os_str),
                rest => rest.strip_prefix('=').map(OsStr::new),
            }
        })
    }

    pub(super) fn output(&self) -> Option<PathBuf> {
        self.value("-o").or_else(|| self.value("-output")).map(PathBuf::from)
    }

    /// The same job, with another value for `-o`.
    pub(super) fn writing_to(&self, output: &Path) -> Self {
        let mut job = self.clone();
        if let Some(at) = job.args.array_windows().rposition(|[flag, _]| flag == "-o") {
            job.args[at + 1] = output.into();
        }
        job
    }

    /// Whether this job only turns the text in `file` into a binary.
    pub(super) fn assembles(&self, file: &Path) -> bool {
        (self.name().starts_with("spirv-as") || self.has("-to-binary")) && self.has(file)
    }

    /// `target` is the triple that the driver builds for.
    pub(super) fn role(&self, target: &str) -> Role {
        let (name, triple) = (self.name(), self.value("-triple").and_then(OsStr::to_str));
        let makes_code = (self.has("-emit-obj") || self.has("-S")) && !self.has("-emit-llvm");
        let names_spirv = || self.args.iter().any(|arg| arg.to_string_lossy().contains("spirv"));
        match triple.filter(|_| self.has("-cc1")) {
            Some(triple) if makes_code && (is_for_kernels(triple) || is_for_shaders(triple)) => {
                Role::Backend
            }
            Some(triple) if makes_code && triple.starts_with("spirv") => Role::OutOfReach,
            Some(_) => Role::None,
            None if name.contains("llvm-spirv") => {
                Translation::parse(&self.args).map_or(Role::None, |_| Role::Translator)
            }
            None if name.starts_with("llvm-lto") && is_for_kernels(target) => Role::Lto,
            None if name.starts_with("spirv-link") => Role::Linker,
            // A link names only objects, whose device code may be for any target.
            None if name.starts_with("clang-linker-wrapper")
                && (names_spirv() || !self.has("--emit-fatbin-only")) =>
            {
                Role::Wrapper
            }
            None if name.starts_with("clang-sycl-linker") || self.has_producer_as_argument() => {
                Role::OutOfReach
            }
            None if name.starts_with("llc") && self.asks_for_spirv() => Role::OutOfReach,
            None => Role::None,
        }
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        let args =
            [self.program.as_os_str()].into_iter().chain(self.args.iter().map(OsString::as_os_str));
        args.filter_map(OsStr::to_str).flat_map(|arg| arg.split([' ', '=', ',', ';']))
    }

    fn has_producer_as_argument(&self) -> bool {
        let is_translator = |word: &str| {
            let suffix = word.rsplit('/').next().and_then(|name| name.strip_prefix("llvm-spirv"));
            suffix.is_some_and(|suffix| suffix.chars().all(|c| c == '-' || c.is_ascii_digit()))
        };
        self.words().any(is_translator)
    }

    /// Whether a command that is not understood names a SPIR-V target or the translator.
    pub(super) fn asks_for_spirv(&self) -> bool {
        self.has_producer_as_argument()
            || self.words().any(|it| is_for_kernels(it) || it == "amdgcnspirv")
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args);
        command
    }

    /// Unless `quiet`, the job has this process's streams.
    pub(super) fn run(&self, quiet: bool) -> Result<Exit> {
        if quiet { run(&mut self.command()) } else { run_aloud(&mut self.command()) }
    }
}

/// Whether this is a triple of SPIR-V with addresses, such as `spirv64v1.2-unknown-chipstar`.
pub(super) fn is_for_kernels(triple: &str) -> bool {
    let architecture = triple.split('-').next().unwrap_or_default();
    let version = architecture.strip_prefix("spirv32").or(architecture.strip_prefix("spirv64"));
    version.is_some_and(|it| it.is_empty() || it.starts_with("v1."))
}

fn is_for_shaders(triple: &str) -> bool {
    triple.starts_with("spirv") && vulkan_environment(triple).is_some()
}
