//! The jobs that a clang command stands for, as `-###` prints them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::process::{Exit, find_program, run};
use super::translator::Translation;
use super::{Producer, shim};
use crate::diagnostic::Result;

pub(crate) struct Plan {
    pub(crate) jobs: Vec<Job>,
    /// What the driver itself had to say.
    pub(crate) warnings: Vec<u8>,
    major: Option<u32>,
}

#[derive(Clone)]
pub(crate) struct Job {
    pub(crate) program: PathBuf,
    args: Vec<OsString>,
}

/// A job that makes SPIR-V, taken apart so that marking fits in.
pub(crate) struct Emission {
    /// The part that makes the bitcode, if the job does that too.
    pub(crate) front_end: Option<Job>,
    pub(crate) bitcode: PathBuf,
    pub(crate) producer: Producer,
    pub(crate) output: PathBuf,
    pub(crate) as_text: bool,
}

impl Plan {
    /// Asks the driver, which puts its temporary files in `scratch`. `None` if it finds fault with
    /// the command, or is no clang.
    pub(crate) fn of(driver: &Path, args: &[OsString], scratch: &Path) -> Result<Option<Self>> {
        let exit = run(Command::new(driver).arg("-###").args(args).env("TMPDIR", scratch))?;
        let mut plan = Self { jobs: Vec::new(), warnings: Vec::new(), major: None };
        let mut lines = exit.messages.split_inclusive(|&byte| byte == b'\n');
        while let Some(line) = lines.next() {
            let text = String::from_utf8_lossy(line);
            if text.starts_with(" \"") {
                plan.jobs.extend(Job::parse(line, &mut lines));
            } else if text.contains("error: ") {
                return Ok(None);
            } else if text.contains("warning: ") || text.contains("note: ") {
                plan.warnings.extend(line);
            } else if let Some((_, version)) = text.split_once("clang version ") {
                plan.major = version.split('.').next().and_then(|major| major.parse().ok());
            }
        }
        // The driver removes the folders that it made for its temporary files.
        let paths = plan.jobs.iter().flat_map(|job| &job.args).map(Path::new);
        for folder in paths.filter_map(Path::parent).filter(|folder| folder.starts_with(scratch)) {
            let _ = std::fs::create_dir_all(folder);
        }
        Ok(exit.succeeded().then_some(plan))
    }

    pub(crate) fn makes_spirv(&self) -> bool {
        self.jobs
            .iter()
            .any(|job| job.is_backend() || job.translation().is_some() || job.wraps_translator())
    }

    /// The program that writes the plan's bitcode.
    pub(crate) fn front_end(&self) -> Option<&Path> {
        self.jobs.iter().find(|job| job.has("-cc1")).map(|job| job.program.as_path())
    }

    /// The name of the source file that a job's input was made from.
    pub(crate) fn source_of(&self, job: usize) -> String {
        let name = self.jobs[..=job].iter().rev().find_map(|job| job.value("-main-file-name"));
        name.map_or("<input>".into(), |name| name.display().to_string())
    }

    /// `job` taken apart, if it makes SPIR-V. A front end is told to write to `bitcode`.
    pub(crate) fn emission(&self, job: &Job, bitcode: &Path) -> Result<Option<Emission>> {
        let Some(Translation { input, output, as_text, options }) = job.translation() else {
            return Ok(job.split_backend(bitcode));
        };
        let translator = match find_program(job.program.as_os_str()) {
            Ok(found) if !shim::is_shim(&found) => found,
            // Before 19, clang asks for the plain name, which distributions do not install.
            _ => shim::find_translator(
                &self.major.map_or(job.name(), |it| format!("llvm-spirv-{it}")),
                None,
            )?,
        };
        let producer = Producer::translator(translator, options);
        Ok(Some(Emission { front_end: None, bitcode: input, producer, output, as_text }))
    }
}

impl Job {
    /// Reads a job from its first line, and more if an argument holds a line break.
    fn parse<'a>(first: &[u8], rest: &mut impl Iterator<Item = &'a [u8]>) -> Option<Self> {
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

    fn name(&self) -> String {
        self.program.file_name().unwrap_or_default().display().to_string()
    }

    fn has(&self, flag: &str) -> bool {
        self.args.iter().any(|arg| arg == flag)
    }

    fn value(&self, flag: &str) -> Option<&OsStr> {
        self.args
            .array_windows()
            .rfind(|[name, _]| name == flag)
            .map(|[_, value]| value.as_os_str())
    }

    pub(crate) fn output(&self) -> Option<PathBuf> {
        let joined = || self.args.iter().find_map(|arg| arg.to_str()?.strip_prefix("-output="));
        self.value("-o").map(PathBuf::from).or_else(|| joined().map(PathBuf::from))
    }

    /// Whether this job only turns the text in `file` into a binary.
    pub(crate) fn assembles(&self, file: &Path) -> bool {
        (self.name().starts_with("spirv-as") || self.has("-to-binary"))
            && self.args.iter().any(|it| it == file)
    }

    fn translation(&self) -> Option<Translation> {
        Translation::parse(&self.args).filter(|_| self.name().contains("llvm-spirv"))
    }

    /// Whether this job starts the translator on its own, out of the plan's sight.
    pub(crate) fn wraps_translator(&self) -> bool {
        self.name().starts_with("clang-linker-wrapper")
            && self.args.iter().any(|arg| arg.to_string_lossy().contains("spirv"))
    }

    fn is_backend(&self) -> bool {
        let triple = self.value("-triple").and_then(OsStr::to_str).unwrap_or_default();
        self.has("-cc1")
            && (triple.starts_with("spirv32") || triple.starts_with("spirv64"))
            && (self.has("-emit-obj") || self.has("-S"))
            && !self.has("-emit-llvm")
    }

    fn split_backend(&self, bitcode: &Path) -> Option<Emission> {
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
            producer: Producer::cc1(self.program.clone(), back),
            output,
            as_text: self.has("-S"),
        })
    }

    /// Runs the job with more environment variables. Unless `quiet`, it has this process's streams.
    pub(crate) fn run(&self, environment: &[(&str, OsString)], quiet: bool) -> Result<Exit> {
        let mut command = Command::new(&self.program);
        command.args(&self.args).envs(environment.iter().cloned());
        if !quiet {
            command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
        }
        run(&mut command)
    }
}
