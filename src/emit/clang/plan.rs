//! The jobs that a clang command stands for, as `-###` prints them.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use super::job::{Emission, Job};
use crate::diagnostic::Result;
use crate::emit::process::{find_program, run};
use crate::emit::producer::{Kind, Producer, major_version_in};
use crate::emit::shim;
use crate::emit::translator::Translation;

pub(super) struct Plan {
    pub(super) jobs: Vec<Job>,
    /// What the driver itself had to say.
    pub(super) warnings: Vec<u8>,
    major: Option<u32>,
}

impl Plan {
    /// Asks the driver, which puts its temporary files in `scratch`. `None` if it finds fault with
    /// the command, or is no clang.
    pub(super) fn of(driver: &Path, args: &[OsString], scratch: &Path) -> Result<Option<Self>> {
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
            } else {
                plan.major = plan.major.or(major_version_in(&text));
            }
        }
        // The driver removes the folders that it made for its temporary files.
        let paths = plan.jobs.iter().flat_map(|job| &job.args).map(Path::new);
        for folder in paths.filter_map(Path::parent).filter(|folder| folder.starts_with(scratch)) {
            let _ = std::fs::create_dir_all(folder);
        }
        Ok(exit.succeeded().then_some(plan))
    }

    pub(super) fn makes_spirv(&self) -> bool {
        self.jobs
            .iter()
            .any(|job| job.is_backend() || job.translation().is_some() || job.wraps_translator())
    }

    /// The program that writes the plan's bitcode.
    pub(super) fn front_end(&self) -> Option<&Path> {
        self.jobs.iter().find(|job| job.has("-cc1")).map(|job| job.program.as_path())
    }

    /// The name of the source file that a job's input was made from.
    pub(super) fn source_of(&self, job: usize) -> String {
        let name = self.jobs[..=job].iter().rev().find_map(|job| job.value("-main-file-name"));
        name.map_or("<input>".into(), |name| name.display().to_string())
    }

    /// `job` taken apart, if it makes SPIR-V. A front end is told to write to `bitcode`.
    pub(super) fn emission(&self, job: &Job, bitcode: &Path) -> Result<Option<Emission>> {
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
        let producer = Producer::new(Kind::Translator, translator, options);
        Ok(Some(Emission { front_end: None, bitcode: input, producer, output, as_text }))
    }
}
