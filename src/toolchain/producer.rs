//! A stock program that turns LLVM IR into SPIR-V, with the arguments that it was given.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::process::{Exit, run};
use super::shim;
use crate::diagnostic::Result;
use crate::module::Version;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Kind {
    /// Khronos's `llvm-spirv`.
    Translator,
    /// LLVM's own backend, in `llc`.
    Llc,
    /// LLVM's own backend, in `clang -cc1`.
    Cc1,
}

#[derive(Clone, Debug)]
pub(crate) struct Producer {
    pub(crate) program: PathBuf,
    kind: Kind,
    /// All but the input and the output.
    args: Vec<OsString>,
}

impl Producer {
    pub(crate) fn translator(program: PathBuf, args: Vec<OsString>) -> Self {
        Self { program, kind: Kind::Translator, args }
    }

    pub(crate) fn llc(program: PathBuf, args: Vec<OsString>) -> Self {
        Self { program, kind: Kind::Llc, args }
    }

    pub(super) fn cc1(program: PathBuf, args: Vec<OsString>) -> Self {
        Self { program, kind: Kind::Cc1, args }
    }

    pub(crate) fn name(&self) -> String {
        self.program.file_name().unwrap_or_default().display().to_string()
    }

    pub(crate) fn is_translator(&self) -> bool {
        self.kind == Kind::Translator
    }

    /// The last value of one of LLVM's options, which take one dash or two, and `=` or a space.
    fn option(&self, name: &str) -> Option<String> {
        self.options(name).pop().map(|(_, value)| value)
    }

    /// Each value of an option, with the index of the argument that ends with it.
    fn options(&self, name: &str) -> Vec<(usize, String)> {
        let values = self.args.iter().enumerate().filter_map(|(index, arg)| {
            match arg.to_str()?.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)? {
                "" => Some((index + 1, self.args.get(index + 1)?.to_str()?.into())),
                rest => Some((index, rest.strip_prefix('=')?.into())),
            }
        });
        values.collect()
    }

    /// The version that the user keeps the producer to.
    pub(crate) fn max_version(&self) -> Option<Version> {
        let from_triple = || {
            let triple = self.option("mtriple").or_else(|| self.option("triple"))?;
            Some(triple.split('-').next()?.rsplit_once('v')?.1.to_owned())
        };
        self.option("spirv-max-version").or_else(from_triple)?.parse().ok()
    }

    /// Whether the user asked for integers of any width by the extension's name. `+all` does not
    /// count, since clang passes that on its own for every HIP build.
    pub(crate) fn keeps_any_width(&self) -> bool {
        let lists = self.options("spirv-ext");
        let mut extensions = lists.iter().flat_map(|(_, list)| list.split(','));
        extensions
            .rfind(|it| it.ends_with("_arbitrary_precision_integers"))
            .is_some_and(|it| it.starts_with('+'))
    }

    pub(crate) fn allows_all(&self) -> bool {
        let lists = self.options("spirv-ext");
        lists.iter().flat_map(|(_, list)| list.split(',')).any(|it| it == "+all" || it == "all")
    }

    /// The same producer, with integers of any width allowed.
    pub(crate) fn with_any_width(mut self, llvm_major: u32) -> Self {
        let vendor = if llvm_major >= 22 { "ALTERA" } else { "INTEL" };
        let extension = format!("+SPV_{vendor}_arbitrary_precision_integers");
        // The backend heeds only the last list.
        match self.options("spirv-ext").pop() {
            Some((index, _)) => self.args[index].push(format!(",{extension}")),
            None => self.push_llvm_option(&format!("--spirv-ext={extension}")),
        }
        self
    }

    /// The same producer, told to import the intrinsics that it does not know.
    pub(crate) fn with_hatch(mut self) -> Self {
        self.push_llvm_option(match self.kind {
            Kind::Translator => "--spirv-allow-unknown-intrinsics",
            Kind::Llc | Kind::Cc1 => "--spv-allow-unknown-intrinsics=llvm.",
        });
        self
    }

    fn push_llvm_option(&mut self, option: &str) {
        self.args.extend((self.kind == Kind::Cc1).then(|| "-mllvm".into()));
        self.args.push(option.into());
    }

    /// The same producer, set up for IR of this target triple.
    pub(crate) fn for_triple(mut self, triple: &str) -> Self {
        if self.kind == Kind::Llc && self.option("mtriple").is_none() {
            self.args.push(format!("-mtriple={}", backend_triple(triple)).into());
        }
        self
    }

    pub(crate) fn run(&self, input: &Path, output: &Path) -> Result<Exit> {
        let mode: &[&str] = match self.kind {
            Kind::Translator => &[],
            Kind::Llc => &["-filetype=obj"],
            Kind::Cc1 => &["-emit-obj", "-disable-llvm-passes", "-x", "ir"],
        };
        let mut command = Command::new(&self.program);
        command.args(&self.args).args(mode).args([
            input.as_os_str(),
            OsStr::new("-o"),
            output.as_os_str(),
        ]);
        // A crash is explained by a diagnostic, so its slow symbolized stack trace is of no use.
        run(command.env("LLVM_DISABLE_SYMBOLIZATION", "1").env("PATH", shim::path_without_shims()))
    }
}

/// The backend's name for the target of a module, which may have the translator's `spir` triple.
pub(crate) fn backend_triple(triple: &str) -> &str {
    match triple.split('-').next().unwrap_or_default() {
        "spir" => "spirv32-unknown-unknown",
        architecture if architecture.starts_with("spirv") => triple,
        _ => "spirv64-unknown-unknown",
    }
}
