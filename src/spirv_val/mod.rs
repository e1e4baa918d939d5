//! Runs spirv-val, and reads its verdict.

pub(crate) mod complaint;
mod program;

use std::any::Any;
use std::fmt::Debug;
use std::io;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub(crate) use complaint::Complaint;
use complaint::Verdict;
use program::Program;
pub(crate) use program::find_program;

use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Result};
use crate::module::Module;
use crate::target::Environment;

/// A `spirv-val` program.
#[derive(Clone, Debug)]
pub struct Validator {
    path: PathBuf,
    pub(crate) environment: Environment,
    timeout: Option<Duration>,
    version: Arc<OnceLock<String>>,
    host: Arc<dyn Host>,
}

/// Hooks through which the command line runs the validator faster, and ends it on a signal. A library
/// leaves processes and signals to its caller, so the defaults just start the program.
pub(crate) trait Host: Debug + Send + Sync + RefUnwindSafe {
    /// A verdict that is reached without starting the program.
    fn verdict(&self, _: &Module, _arguments: &[&str], _: Duration) -> Option<Verdict> {
        None
    }

    /// Starts the program. The second value is dropped once that has ended.
    fn spawn(&self, command: &mut Command) -> io::Result<(Child, Box<dyn Any>)> {
        Ok((command.spawn()?, Box::new(())))
    }
}

#[derive(Debug)]
struct Unassisted;

impl Host for Unassisted {}

impl Validator {
    /// The program at this path, or of this name on `PATH`.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self {
            path: program.into(),
            environment: Environment::default(),
            timeout: None,
            version: Arc::default(),
            host: Arc::new(Unassisted),
        }
    }

    /// The program that `$SPIRV_VAL` names, or else the `spirv-val` on `PATH`, if there is one.
    pub fn find() -> Option<Self> {
        let named = std::env::var_os("SPIRV_VAL").filter(|name| !name.is_empty());
        named.map(PathBuf::from).or_else(|| which::which("spirv-val").ok()).map(Self::new)
    }

    /// Validates for an environment such as `opencl2.2`. Repairs keep to its SPIR-V version.
    ///
    /// The default is `auto`: a Vulkan shader is judged by Vulkan's rules with every optional layout,
    /// and any other module by those of SPIR-V alone.
    #[must_use]
    pub fn target_env(mut self, name: &str) -> Self {
        self.environment.name = Some(name.into());
        self
    }

    /// Gives up on a module after this time. The default is 20 seconds, and 20 more for each MiB.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// The same validator, set to judge by other rules.
    pub(crate) fn judging_by(&self, environment: Environment) -> Self {
        Self { environment, ..self.clone() }
    }

    /// Sets the host, which `make` builds from the program's path.
    pub(crate) fn hosted_by<H: Host + 'static>(self, make: impl FnOnce(&Path) -> H) -> Self {
        Self { host: Arc::new(make(&self.path)), ..self }
    }

    fn program(&self) -> Program<'_> {
        Program { path: &self.path, spawn: Box::new(|command| self.host.spawn(command)) }
    }

    /// Such as `spirv-val v2026.4`. Versions disagree, so a refusal names it.
    pub(crate) fn version(&self) -> &str {
        self.version.get_or_init(|| {
            let version = self.program().version(self.time_for(0));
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
        let arguments = self.environment.arguments();
        let hosted = self.host.verdict(module, &arguments, timeout);
        hosted.map_or_else(|| self.program().verdict(module, &arguments, timeout), Ok)
    }

    fn time_for(&self, bytes: usize) -> Duration {
        self.timeout.unwrap_or(Duration::from_secs(20 * (1 + (bytes as u64 >> 20))))
    }
}
