//! spirv-val.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use crate::diagnostic::{Error, Result};
use crate::module::{Module, Version};

/// A `spirv-val` program.
#[derive(Clone, Debug)]
pub struct Validator {
    program: PathBuf,
    target_env: Option<String>,
    version: OnceLock<String>,
}

/// Why spirv-val refuses a module, in its own words.
pub(crate) struct Complaint(pub(crate) String);

impl Complaint {
    /// The position of the instruction that it is about. spirv-val counts them as lines, from 1.
    pub(crate) fn position(&self) -> Option<usize> {
        let (line, _) = self.0.strip_prefix("line ")?.split_once(':')?;
        line.parse::<usize>().ok()?.checked_sub(1)
    }
}

impl Validator {
    /// The program at this path, or of this name on `PATH`.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), target_env: None, version: OnceLock::new() }
    }

    /// The program that `$SPIRV_VAL` names, or else the `spirv-val` on `PATH`, if there is one.
    pub fn find() -> Option<Self> {
        let named = std::env::var_os("SPIRV_VAL").filter(|name| !name.is_empty());
        named.map(PathBuf::from).or_else(|| which::which("spirv-val").ok()).map(Self::new)
    }

    /// Validates for an environment such as `opencl2.2`. Repairs keep to its SPIR-V version.
    #[must_use]
    pub fn target_env(self, name: &str) -> Self {
        Self { target_env: Some(name.into()), ..self }
    }

    /// [`target_env`](Self::target_env), unless the user has chosen one.
    #[cfg(feature = "cli")]
    pub(crate) fn or_target_env(self, name: &str) -> Self {
        if self.target_env.is_some() { self } else { self.target_env(name) }
    }

    /// The highest version that the target environment takes.
    pub(crate) fn max_version(&self) -> Option<Version> {
        Version::of_target_env(self.target_env.as_deref()?)
    }

    /// Such as `spirv-val v2026.4`. Versions disagree, so a refusal names it.
    pub(crate) fn version(&self) -> &str {
        self.version.get_or_init(|| {
            let output = Command::new(&self.program).arg("--version").stdin(Stdio::null()).output();
            let text = output
                .map(|it| String::from_utf8_lossy(&it.stdout).into_owned())
                .unwrap_or_default();
            format!("spirv-val {}", text.split_whitespace().nth(1).unwrap_or("of unknown version"))
        })
    }

    /// `None` if the program accepts `module`.
    pub(crate) fn complaint(&self, module: &Module) -> Result<Option<Complaint>> {
        let failure = |cause: String| {
            Error::tool(format!("cannot run the validator `{}`: {cause}", self.program.display()))
        };
        let mut command = Command::new(&self.program);
        command.args(self.target_env.iter().flat_map(|name| ["--target-env", name])).arg("-");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|cause| failure(cause.to_string()))?;
        let input = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // spirv-val misreads the strings of a big-endian module.
            // If it stops reading early, its status and its message say why.
            scope.spawn(move || input.map(|mut input| module.write_little_endian(&mut input)));
            child.wait_with_output()
        });
        let output = output.map_err(|cause| failure(cause.to_string()))?;
        let text =
            String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).trim().to_owned();
        match output.status.code() {
            Some(0) => Ok(None),
            Some(_) if text.contains("Unrecognized target env") => Err(Error::usage(text)),
            Some(1) => Ok(Some(Complaint(text.strip_prefix("error: ").unwrap_or(&text).into()))),
            _ => Err(failure(format!("{} {text}", output.status))),
        }
    }
}
