//! The jobs that a clang command stands for, as `-###` prints them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::job::{Job, Role};
use crate::diagnostic::Result;
use crate::emit::process::run;
use crate::emit::producer::major_version_in;

#[derive(Default)]
pub(super) struct Plan {
    pub(super) driver: PathBuf,
    /// None, if the driver finds fault with the command or is no clang.
    pub(super) jobs: Vec<Job>,
    /// What the driver itself had to say.
    pub(super) warnings: Vec<u8>,
    pub(super) major: Option<u32>,
    /// Whether the program answered as a clang does, be it with an error.
    pub(super) is_clangs: bool,
    /// Whether the only job has run as far as its bitcode.
    pub(super) has_bitcode: bool,
    target: String,
}

impl Plan {
    /// Asks the driver, which puts its temporary files in `scratch`.
    pub(super) fn of(driver: &Path, args: &[OsString], scratch: Option<&Path>) -> Result<Self> {
        let exit = run(keep_colour(&mut Command::new(driver))
            .arg("-###")
            .args(args)
            .envs(scratch.map(|it| ("TMPDIR", it))))?;
        let mut plan = Self::from_listing(driver, &exit.messages);
        if !exit.succeeded() {
            plan.jobs.clear();
        }
        // The driver removes the folders that it made for its temporary files.
        let folders = plan.paths().filter_map(Path::parent);
        for folder in folders.filter(|folder| scratch.is_some_and(|it| folder.starts_with(it))) {
            let _ = std::fs::create_dir_all(folder);
        }
        Ok(plan)
    }

    /// Reads what the driver prints of its jobs.
    pub(super) fn from_listing(driver: &Path, listing: &[u8]) -> Self {
        let mut plan = Self { driver: driver.into(), ..Self::default() };
        let mut is_refused = false;
        let mut lines = listing.split_inclusive(|&byte| byte == b'\n');
        while let Some(line) = lines.next() {
            let text = String::from_utf8_lossy(line);
            if text.starts_with(" \"") {
                plan.jobs.extend(Job::parse(line, &mut lines));
            } else if text.contains("error: ") {
                is_refused = true;
            } else if text.contains("warning: ") || text.contains("note: ") {
                plan.warnings.extend(line);
            } else if let Some(target) = text.strip_prefix("Target: ") {
                plan.target = target.trim().into();
            } else {
                plan.major = plan.major.or(major_version_in(&text));
            }
        }
        plan.is_clangs = plan.major.is_some() || !plan.jobs.is_empty();
        if is_refused {
            plan.jobs.clear();
        }
        plan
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

    /// Whether any job can be mended.
    pub(super) fn makes_spirv(&self) -> bool {
        self.jobs.iter().any(|job| !matches!(self.role(job), Role::None | Role::OutOfReach))
    }

    /// Whether a job reads a file that the driver writes while it plans, and removes when it ends.
    /// A link with `-fgpu-rdc` does.
    pub(super) fn needs_driver(&self) -> bool {
        self.paths().any(|path| path.extension().is_some_and(|it| it == "mcin") && !path.exists())
    }

    /// The clang that writes the plan's bitcode.
    pub(super) fn clang(&self) -> &Path {
        self.jobs.iter().find(|job| job.has("-cc1")).map_or(&self.driver, |job| &job.program)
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

/// The driver chooses colour by its own standard error, which here is a pipe.
pub(super) fn keep_colour(driver: &mut Command) -> &mut Command {
    const VARIABLE: &str = "CCC_OVERRIDE_OPTIONS";
    let has_colour =
        anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never;
    if has_colour && std::env::var_os(VARIABLE).is_none() {
        // `#` keeps it quiet, and `^` puts the flag first, where the user's own override it.
        driver.env(VARIABLE, "#^-fcolor-diagnostics");
    }
    driver
}
