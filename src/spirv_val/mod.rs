//! spirv-val: the program, or the library that the program is linked to.

pub(crate) mod complaint;
mod program;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub(crate) use complaint::Complaint;
use complaint::Verdict;
use program::Program;
pub(crate) use program::find_program;

use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Result};
use crate::module::{Module, Version};
use crate::target::Target;

/// The target environment that judges each module by its own kind.
const AUTO: &str = "auto";

/// A shader does not say which Vulkan it is for. This one takes every version of SPIR-V.
const ANY_VULKAN: &str = "vulkan1.3";

/// A `spirv-val` program.
#[derive(Clone, Debug)]
pub struct Validator {
    program: Program,
    target_env: Option<String>,
    timeout: Option<Duration>,
    version: Arc<OnceLock<String>>,
    #[cfg(feature = "cli")]
    workers: Option<Arc<crate::os::validator_pool::Workers>>,
}

impl Validator {
    /// The program at this path, or of this name on `PATH`.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self {
            program: Program::new(program.into()),
            target_env: None,
            timeout: None,
            version: Arc::default(),
            #[cfg(feature = "cli")]
            workers: None,
        }
    }

    /// The program that `$SPIRV_VAL` names, or else the `spirv-val` on `PATH`, if there is one.
    pub fn find() -> Option<Self> {
        let named = std::env::var_os("SPIRV_VAL").filter(|name| !name.is_empty());
        named.map(PathBuf::from).or_else(|| which::which("spirv-val").ok()).map(Self::new)
    }

    /// Validates for an environment such as `opencl2.2`. Repairs keep to its SPIR-V version.
    ///
    /// With `auto`, a shader is judged by Vulkan's rules, and a kernel as without an environment.
    #[must_use]
    pub fn target_env(self, name: &str) -> Self {
        Self { target_env: Some(name.into()), ..self }
    }

    /// Gives up on a module after this time. The default is 20 seconds, and 20 more for each MiB.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// [`target_env`](Self::target_env), unless the user has chosen one.
    #[cfg(feature = "cli")]
    pub(crate) fn or_target_env(self, name: &str) -> Self {
        if self.target_env.as_ref().is_some_and(|it| it != AUTO) {
            self
        } else {
            self.target_env(name)
        }
    }

    /// Uses the program's library if it has one. Only the `spirv-mend` program can do that, since
    /// the workers are copies of it. It also ends its validators when a signal ends it.
    #[cfg(feature = "cli")]
    pub(crate) fn through_library(self) -> Self {
        let workers = crate::os::validator_pool::Workers::of(&self.program.path).map(Arc::new);
        Self { workers, program: self.program.supervised(), ..self }
    }

    /// The highest version that the target environment takes.
    pub(crate) fn max_version(&self) -> Option<Version> {
        Version::of_target_env(self.target_env.as_deref()?)
    }

    /// Such as `spirv-val v2026.4`. Versions disagree, so a refusal names it.
    pub(crate) fn version(&self) -> &str {
        self.version.get_or_init(|| {
            let version = self.program.version(self.time_for(0));
            format!("spirv-val {}", version.as_deref().unwrap_or("of unknown version"))
        })
    }

    /// `None` if spirv-val accepts `module`. If it crashes or hangs, the error has the code
    /// [`Code::Validator`].
    pub(crate) fn complaint(&self, module: &Module) -> Result<Option<Complaint>> {
        let timeout = self.time_for(module.size_as_read());
        let cause = match self.verdict(module, timeout)? {
            Verdict::Valid => return Ok(None),
            Verdict::Invalid(complaint) => return Ok(Some(complaint)),
            Verdict::Crashed(how) => format!("crashed on this module ({how})"),
            Verdict::TimedOut => format!("gave no verdict within {} seconds", timeout.as_secs()),
        };
        let diagnostic = Diagnostic::error(Code::Validator, format!("spirv-val {cause}"))
            .note(format!("the module is not validated; the validator is {}", self.version()));
        Err(Error::new(ErrorKind::Tool, diagnostic))
    }

    fn verdict(&self, module: &Module, timeout: Duration) -> Result<Verdict> {
        let environment = match self.target_env.as_deref() {
            Some(AUTO) => (!Target::of_module(module).is_opencl()).then_some(ANY_VULKAN),
            chosen => chosen,
        };
        #[cfg(feature = "cli")]
        if let Some(workers) = &self.workers
            && let Some(verdict) = workers.verdict(module, environment, timeout)
        {
            return Ok(verdict);
        }
        self.program.verdict(module, environment, timeout)
    }

    fn time_for(&self, bytes: usize) -> Duration {
        self.timeout.unwrap_or(Duration::from_secs(20 * (1 + (bytes as u64 >> 20))))
    }
}
