//! The jobs that a clang command stands for, as `-###` prints them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::job::{Job, Role};
use crate::compile::process::run;
use crate::compile::producer::major_version_in;
use crate::compile::response;
use crate::diagnostic::Result;
use crate::os::files;
use crate::os::files::Scratch;

/// Edits the driver's arguments. `+` adds one at the end, `^` at the start, and `#` keeps it quiet.
const OVERRIDE_VARIABLE: &str = "CCC_OVERRIDE_OPTIONS";

pub(super) struct Plan {
    /// The driver's command.
    pub(super) command: Job,
    /// Empty if the driver rejects the command, or is not clang.
    pub(super) jobs: Vec<Job>,
    /// All that the driver printed.
    pub(super) listing: Vec<u8>,
    /// Its warnings alone.
    pub(super) warnings: Vec<u8>,
    pub(super) major: Option<u32>,
    /// Whether the program answered as a clang does, even if with an error.
    pub(super) is_clangs: bool,
    target: String,
    /// The driver's own options, wherever it gets them from.
    options: Vec<OsString>,
    /// Where the jobs run. Empty for the current folder.
    pub(super) folder: PathBuf,
}

impl Plan {
    /// Asks the driver, which puts its temporary files in `scratch`.
    pub(super) fn of(command: &Job, scratch: Option<&Scratch>) -> Result<Self> {
        let scratch = scratch.map(Scratch::path);
        let exit = run(keep_colour(&mut Command::new(&command.program))
            .arg("-###")
            .args(&command.args)
            .envs(scratch.map(|it| ("TMPDIR", it))))?;
        let succeeded = exit.succeeded();
        let mut plan = Self::from_listing(command, exit.messages);
        if !succeeded {
            plan.jobs.clear();
        }
        // The driver changes to this folder before it does anything else.
        if let Some(folder) = plan.option("-working-directory").map(OsStr::as_bytes) {
            let folder = Path::new(OsStr::from_bytes(folder.strip_prefix(b"=").unwrap_or(folder)));
            plan.folder = std::path::absolute(folder).unwrap_or_default();
            plan.jobs.iter_mut().for_each(|job| job.folder.clone_from(&plan.folder));
        }
        // The driver removes the folders that it made for its temporary files.
        let folders = plan.paths().filter_map(Path::parent);
        for folder in folders.filter(|folder| scratch.is_some_and(|it| folder.starts_with(it))) {
            let _ = std::fs::create_dir_all(folder);
        }
        Ok(plan)
    }

    /// Reads what the driver prints of its jobs.
    fn from_listing(command: &Job, listing: Vec<u8>) -> Self {
        let (mut jobs, mut warnings, mut configuration) = (Vec::new(), Vec::new(), Vec::new());
        let (mut is_refused, mut major, mut target) = (false, None, String::new());
        let mut lines = listing.split_inclusive(|&byte| byte == b'\n');
        while let Some(line) = lines.next() {
            let text = String::from_utf8_lossy(line);
            // A message may quote an argument, so only its first label counts.
            let labels = ["error: ", "warning: ", "note: "].map(|it| Some((text.find(it)?, it)));
            if text.starts_with(" \"") {
                jobs.extend(Job::parse(line, &mut lines));
            } else if let Some(triple) = text.strip_prefix("Target: ") {
                target = triple.trim().into();
            } else if let Some(file) = text.strip_prefix("Configuration file: ") {
                configuration.push(format!("@{}", file.trim_end()).into());
            } else if let Some((_, label)) = labels.into_iter().flatten().min() {
                is_refused |= label == "error: ";
                warnings.extend(line);
            } else {
                major = major.or(major_version_in(&text));
            }
        }
        Self {
            command: command.clone(),
            is_clangs: major.is_some() || !jobs.is_empty(),
            jobs: if is_refused { Vec::new() } else { jobs },
            options: own_options(&[&configuration[..], &command.args].concat()),
            folder: PathBuf::new(),
            listing,
            warnings,
            major,
            target,
        }
    }

    pub(super) fn has_option(&self, flag: &str) -> bool {
        self.options.iter().any(|it| it == flag)
    }

    /// The last value of an option of the driver, which is joined to it or is the next argument.
    pub(super) fn option(&self, flag: &str) -> Option<&OsStr> {
        self.options.iter().enumerate().rev().find_map(|(index, arg)| {
            match arg.as_bytes().strip_prefix(flag.as_bytes())? {
                [] => self.options.get(index + 1).map(OsString::as_os_str),
                joined => Some(OsStr::from_bytes(joined)),
            }
        })
    }

    /// The path by which this process reaches a file that the command names.
    pub(super) fn path(&self, name: &Path) -> PathBuf {
        if files::is_standard(name) { name.into() } else { self.folder.join(name) }
    }

    /// The triple that the build makes SPIR-V for, if it says so.
    pub(super) fn spirv_triple(&self) -> Option<&str> {
        let of_jobs = self.jobs.iter().filter_map(|job| job.value("-triple")?.to_str());
        of_jobs.chain([&*self.target]).find(|it| it.starts_with("spirv"))
    }

    /// Whether a job may read a pipe or standard input, so that it can run only once.
    pub(super) fn reads_a_stream(&self) -> bool {
        self.jobs.iter().any(|job| {
            let mut others = job.args.iter().filter(|&arg| job.value("-o") != Some(arg));
            others.any(|arg| response::is_stream(&job.path(arg)))
        })
    }

    fn paths(&self) -> impl Iterator<Item = &Path> {
        self.jobs.iter().flat_map(|job| &job.args).map(Path::new)
    }

    pub(super) fn role(&self, job: &Job) -> Role {
        job.role(&self.target)
    }

    pub(super) fn with_role(&self, role: Role) -> impl Iterator<Item = &Job> {
        self.jobs.iter().filter(move |job| self.role(job) == role)
    }

    /// Whether any job makes or links SPIR-V.
    pub(super) fn makes_spirv(&self) -> bool {
        self.jobs.iter().any(|job| self.role(job) != Role::None)
    }

    /// Whether a job reads a file that the driver writes while it plans, and removes when it ends.
    /// A link with `-fgpu-rdc` does.
    pub(super) fn needs_driver(&self) -> bool {
        self.paths().any(|path| path.extension().is_some_and(|it| it == "mcin") && !path.exists())
    }

    /// The clang that writes the plan's bitcode.
    pub(super) fn clang(&self) -> &Path {
        self.jobs
            .iter()
            .find(|job| job.has("-cc1"))
            .map_or(&self.command.program, |job| &job.program)
    }

    /// The name of the source file that a job's input was made from. A link has its own name.
    pub(super) fn source_of(&self, job: usize) -> Option<String> {
        let mut jobs = self.jobs[..=job].iter().rev();
        let name = match self.role(&self.jobs[job]) {
            Role::Linker => self.jobs[job].value("-o").filter(|_| self.jobs.len() > 1),
            _ => jobs.find_map(|job| job.value("-main-file-name")),
        };
        name.map(|name| name.display().to_string())
    }
}

/// The arguments from the command, its response files and the environment, without those that the
/// driver only passes on.
fn own_options(args: &[OsString]) -> Vec<OsString> {
    let edits = std::env::var(OVERRIDE_VARIABLE).unwrap_or_default();
    let added = |sign| {
        let edits = edits.trim_start_matches('#').split(' ');
        edits.filter_map(move |it| it.strip_prefix(sign)).map(OsString::from)
    };
    let mut all = added('^').chain(response::expand(args).args).chain(added('+'));
    let mut own = Vec::new();
    while let Some(arg) = all.next() {
        match arg.to_str() {
            Some("-Xclang" | "-Xlinker" | "-Xpreprocessor" | "-mllvm") => drop(all.next()),
            _ => own.push(arg),
        }
    }
    own
}

/// The driver chooses colour by its own standard error, which here is a pipe.
fn keep_colour(driver: &mut Command) -> &mut Command {
    let has_colour =
        anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never;
    if has_colour && std::env::var_os(OVERRIDE_VARIABLE).is_none() {
        // The flag comes first, where the user's own override it.
        driver.env(OVERRIDE_VARIABLE, "#^-fcolor-diagnostics");
    }
    driver
}
