//! One of the commands that the clang driver runs.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::compile::process::{Exit, command_in, name_of, run, run_aloud};
use crate::compile::translator::Translation;
use crate::diagnostic::Result;
use crate::os::files;
use crate::spirv_val::find_program;
use crate::target::vulkan_environment;

/// The actions of `clang -cc1` that run a backend.
const CODE_ACTIONS: [&str; 2] = ["-emit-obj", "-S"];

/// Its other actions. The last action counts, so `-Xclang` can override the driver's.
const OTHER_ACTIONS: &str = "-E -Eonly -analyze -ast-dump -ast-dump-all -ast-dump-decl-types \
    -ast-dump-lookups -ast-list -ast-print -ast-view -compiler-options-dump -dump-raw-tokens \
    -dump-tokens -emit-cir -emit-codegen-only -emit-header-unit -emit-html -emit-interface-stubs \
    -emit-llvm -emit-llvm-bc -emit-llvm-only -emit-module -emit-module-interface -emit-pch \
    -emit-reduced-module-interface -extract-api -fixit -fsyntax-only -init-only -module-file-info \
    -plugin -print-preamble -rewrite-macros -rewrite-objc -rewrite-test -templight-dump -verify-pch";

/// With one of these, `clang -cc1` prints something and performs no action.
const QUERIES: [&str; 5] = [
    "-help",
    "-print-enabled-extensions",
    "-print-supported-cpus",
    "-print-supported-extensions",
    "-version",
];

#[derive(Clone)]
pub(super) struct Job {
    pub(super) program: PathBuf,
    pub(super) args: Vec<OsString>,
    /// Where it runs. Empty for the current folder.
    pub(super) folder: PathBuf,
}

/// A job's part in making SPIR-V.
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
    pub(super) fn new(program: PathBuf, args: Vec<OsString>) -> Self {
        Self { program, args, folder: PathBuf::new() }
    }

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
        let mut job = Self::new(words.next()?.into(), words.collect());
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
        self.args.iter().enumerate().rev().find_map(|(index, arg)| match arg == flag {
            true => self.args.get(index + 1).map(OsString::as_os_str),
            false => after_equals(arg, flag),
        })
    }

    /// The last value of a flag that means something else without `=`.
    pub(super) fn value_after_equals(&self, flag: &str) -> Option<&OsStr> {
        self.args.iter().rev().find_map(|arg| after_equals(arg, flag))
    }

    /// The path by which this process reaches a file that the job names.
    pub(super) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        let name = name.as_ref();
        if files::is_standard(name) { name.into() } else { self.folder.join(name) }
    }

    pub(super) fn output(&self) -> Option<PathBuf> {
        let name = Path::new(self.value("-o").or_else(|| self.value("-output"))?);
        // `clang -cc1` applies its own option on top of the folder that it runs in.
        let base = self.value("-working-directory").filter(|_| self.has("-cc1"));
        Some(match base {
            Some(base) if !files::is_standard(name) => self.path(Path::new(base).join(name)),
            _ => self.path(name),
        })
    }

    /// Whether an argument names `file`, alone or as in `-input=FILE`, and it is not the output.
    pub(super) fn reads(&self, file: &Path) -> bool {
        let parts = self.args.iter().flat_map(|arg| {
            let parts = arg.as_bytes().split(|byte| b"=,".contains(byte)).map(OsStr::from_bytes);
            parts.chain([arg.as_os_str()])
        });
        self.output().as_deref() != Some(file) && parts.map(|it| self.path(it)).any(|it| it == file)
    }

    /// Whether it compiles the host's or a device's side of a HIP, CUDA or SYCL source.
    pub(super) fn is_offloading(&self) -> bool {
        let language = self.value("-x").map(OsStr::as_bytes).unwrap_or_default();
        [&b"hip"[..], b"cuda"].iter().any(|it| language.starts_with(it))
            || self.has("-fsycl-is-device")
            || self.has("-fsycl-is-host")
    }

    /// The position of the argument that has `clang -cc1` run a backend, if it does.
    pub(super) fn code_action(&self) -> Option<usize> {
        let is_code = |arg: &OsString| CODE_ACTIONS.iter().any(|it| arg == it);
        let is_other = |arg: &OsString| {
            OTHER_ACTIONS.split(' ').any(|it| arg == it || after_equals(arg, it).is_some())
        };
        let last = self.args.iter().rposition(|arg| is_code(arg) || is_other(arg))?;
        (is_code(&self.args[last]) && !QUERIES.iter().any(|it| self.has(it))).then_some(last)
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
        (self.name().starts_with("spirv-as") || self.has("-to-binary")) && self.reads(file)
    }

    /// `target` is the triple that the driver builds for.
    pub(super) fn role(&self, target: &str) -> Role {
        let (name, triple) = (self.name(), self.value("-triple").and_then(OsStr::to_str));
        let makes_code = self.code_action().is_some();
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
            None if name.starts_with("clang-sycl-linker") || self.launches_translator() => {
                Role::OutOfReach
            }
            None if name.starts_with("llc") && self.asks_for_spirv() => Role::OutOfReach,
            None => Role::None,
        }
    }

    /// The program and its arguments, split further as a shell or an option with a list would.
    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        let args =
            [self.program.as_os_str()].into_iter().chain(self.args.iter().map(OsString::as_os_str));
        let is_separator = |c: char| c.is_whitespace() || "=,;&|<>()'\"".contains(c);
        let words = args.filter_map(OsStr::to_str).flat_map(move |arg| arg.split(is_separator));
        words.filter(|word| !word.is_empty())
    }

    /// Whether it is given the translator to run, as `llvm-foreach` is. The job that links the
    /// translator itself has that name as its output.
    fn launches_translator(&self) -> bool {
        let mut others = self.args.iter().filter(|&arg| self.value("-o") != Some(arg));
        others.any(|arg| arg.to_str().is_some_and(is_translator) && find_program(arg).is_ok())
    }

    /// Whether a command that is not understood names a SPIR-V target or the translator.
    pub(super) fn asks_for_spirv(&self) -> bool {
        self.words().any(|it| {
            is_translator(it) || is_for_kernels(it) || is_for_shaders(it) || it == "amdgcnspirv"
        })
    }

    pub(super) fn command(&self) -> Command {
        let mut command = command_in(&self.folder, &self.program);
        command.args(&self.args);
        command
    }

    /// Unless `quiet`, the job has this process's streams.
    pub(super) fn run(&self, quiet: bool) -> Result<Exit> {
        if quiet { run(&mut self.command()) } else { run_aloud(&mut self.command()) }
    }
}

/// The value in `FLAG=VALUE`.
fn after_equals<'a>(arg: &'a OsStr, flag: &str) -> Option<&'a OsStr> {
    arg.as_bytes().strip_prefix(flag.as_bytes())?.strip_prefix(b"=").map(OsStr::from_bytes)
}

fn is_translator(path: &str) -> bool {
    let suffix = path.rsplit('/').next().and_then(|name| name.strip_prefix("llvm-spirv"));
    suffix.is_some_and(|suffix| suffix.chars().all(|c| c == '-' || c.is_ascii_digit()))
}

/// Whether this is a triple of SPIR-V with addresses, such as `spirv64v1.2-unknown-chipstar`.
fn is_for_kernels(triple: &str) -> bool {
    let architecture = triple.split('-').next().unwrap_or_default();
    let version = architecture.strip_prefix("spirv32").or(architecture.strip_prefix("spirv64"));
    version.is_some_and(|it| it.is_empty() || it.starts_with("v1."))
}

fn is_for_shaders(triple: &str) -> bool {
    triple.starts_with("spirv") && vulkan_environment(triple).is_some()
}
