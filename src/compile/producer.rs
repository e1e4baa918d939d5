//! A stock program that turns LLVM IR into SPIR-V, with the arguments that it was given.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::process::{Exit, command_in, name_of, run};
use super::shim;
use crate::diagnostic::Result;
use crate::ir::quirks::{Family, ProducerVersion, Quirks};
use crate::ir::{ANY_WIDTH_EXTENSION, ProducerFacts};
use crate::llvm;
use crate::module::Version;
use crate::target::{Profile, Target};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Kind {
    /// Khronos's `llvm-spirv`.
    Translator,
    /// LLVM's own backend, in `llc`.
    Llc,
    /// LLVM's own backend, in `clang -cc1`.
    Cc1,
}

#[derive(Clone, Debug)]
pub(crate) struct Producer {
    pub(super) program: PathBuf,
    kind: Kind,
    /// All but the input and the output.
    args: Vec<OsString>,
    /// The limit on the version, where no argument states it.
    limit: Option<Version>,
    /// Where it runs. Empty for the current folder.
    folder: PathBuf,
    /// The triple of the build, for IR that cannot be read and a `clang -cc1` that is given none.
    planned_triple: Option<String>,
    major: OnceCell<Option<u32>>,
}

impl ProducerFacts for Producer {
    fn name(&self) -> String {
        name_of(&self.program)
    }

    /// The version of the program, and not of the libLLVM that prepares its IR. An unknown version
    /// counts as the newest.
    fn version(&self) -> ProducerVersion {
        let family = if self.is_translator() { Family::Translator } else { Family::Backend };
        ProducerVersion(family, self.major().unwrap_or(u32::MAX))
    }

    fn allows(&self, extension: &str) -> bool {
        let is_about_it =
            |it: &String| it.ends_with(extension) || it.trim_start_matches(['+', '-']) == "all";
        // The backend enables all extensions for Intel's triples.
        let is_default = || self.triple().is_some_and(|it| it.split('-').nth(1) == Some("intel"));
        self.extensions()
            .into_iter()
            .rfind(is_about_it)
            .map_or_else(is_default, |it| !it.starts_with('-'))
    }
}

impl Producer {
    pub(super) fn new(kind: Kind, program: PathBuf, args: Vec<OsString>) -> Self {
        let (folder, major) = (PathBuf::new(), OnceCell::new());
        Self { program, kind, args, limit: None, folder, planned_triple: None, major }
    }

    /// The same producer, as a job of a build that runs in `folder` and is for `triple`.
    pub(super) fn in_build(self, folder: &Path, triple: Option<&str>) -> Self {
        Self { folder: folder.into(), planned_triple: triple.map(Into::into), ..self }
    }

    /// The backend of `clang`, at the level of optimization that its own HIP builds use.
    pub(super) fn backend_of(clang: &Path) -> Self {
        Self::new(
            Kind::Cc1,
            clang.into(),
            ["-cc1", "-O2", "-Wno-override-module"].map(Into::into).into(),
        )
    }

    /// The backend of `clang`, with this translator's limit and the extensions that it names.
    pub(super) fn replaced_by_backend_of(&self, clang: &Path) -> Self {
        let mut backend = Self { limit: self.max_version(), ..Self::backend_of(clang) };
        let named: Vec<String> =
            self.extensions().into_iter().filter(|it| it.starts_with("+SPV_")).collect();
        if !named.is_empty() {
            backend.push_llvm_option(&format!("--spirv-ext={}", named.join(",")));
        }
        backend
    }

    fn command(&self) -> Command {
        let mut command = command_in(&self.folder, &self.program);
        // A crash is explained by a diagnostic, so its slow symbolized stack trace is of no use.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1").env("PATH", shim::path_without_shims());
        command
    }

    /// The major version of its LLVM, if it tells.
    pub(super) fn major(&self) -> Option<u32> {
        *self
            .major
            .get_or_init(|| llvm::version_of(&self.program).or_else(|| self.stated_version()))
    }

    fn stated_version(&self) -> Option<u32> {
        major_version_in(&String::from_utf8_lossy(
            &run(self.command().arg("--version")).ok()?.messages,
        ))
    }

    pub(super) fn is_translator(&self) -> bool {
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

    /// The highest SPIR-V version that the user allows the producer.
    pub(super) fn max_version(&self) -> Option<Version> {
        let from_triple = || Version::of_triple(&self.triple()?);
        self.option("spirv-max-version")
            .and_then(|it| it.parse().ok())
            .or_else(from_triple)
            .or(self.limit)
    }

    pub(super) fn args_of_cc1(&self) -> Option<&[OsString]> {
        (self.kind == Kind::Cc1).then_some(&self.args)
    }

    /// The triple in the arguments.
    pub(super) fn triple(&self) -> Option<String> {
        self.option("mtriple").or_else(|| self.option("triple")).filter(|it| !it.is_empty())
    }

    /// The triple that a backend builds for, if the IR states this one. llc's `-march` replaces
    /// the architecture.
    pub(super) fn triple_for(&self, stated: &str) -> String {
        let mut triple = self.triple().unwrap_or_else(|| backend_triple(stated).into());
        if let Some(architecture) = self.option("march").filter(|it| !it.is_empty()) {
            triple.replace_range(..triple.find('-').unwrap_or(triple.len()), &architecture);
        }
        triple
    }

    /// Such as `+all` and `-SPV_INTEL_optnone`, in order.
    fn extensions(&self) -> Vec<String> {
        self.options("spirv-ext")
            .iter()
            .flat_map(|(_, list)| list.split(','))
            .map(Into::into)
            .collect()
    }

    /// `profile`, with what the arguments and the IR's triple say of the consumer. Not every producer
    /// writes that into the module.
    pub(super) fn profile(&self, triple_of_ir: Option<&str>, profile: &Profile) -> Profile {
        let mut profile = profile.clone();
        // An extension of the device helps only if the producer may use it.
        profile.enabled.retain(|it| self.allows(it));
        for extension in self.extensions() {
            match extension.split_at_checked(1) {
                Some(("+", name)) if name != "all" => profile.enabled.push(name.into()),
                Some(("-", name)) => profile.enabled.retain(|it| it != name),
                _ => {}
            }
        }
        // A version on the command line overrides that of the IR.
        if let Some(limit) = self.max_version().or_else(|| Version::of_triple(triple_of_ir?)) {
            profile.limit_version(limit);
        }
        if let Some(triple) = triple_of_ir {
            profile.adopt_triple(triple);
        }
        profile
    }

    /// What the user adds to the command to turn an extension on.
    pub(super) fn flag_for(&self, extension: &str) -> String {
        let prefix = if self.kind == Kind::Cc1 { "-mllvm " } else { "" };
        format!("{prefix}--spirv-ext=+{extension}")
    }

    /// The same producer, with integers of any width allowed.
    pub(super) fn with_any_width(mut self, target: &Target) -> Self {
        // The backend ignores the extension in a shader, so there it must make no widths of its own.
        if target.is_shader() && !self.is_translator() {
            self.push_llvm_option("--disable-lsr");
        }
        let is_renamed = self.version().quirks().contains(Quirks::ALTERA_EXTENSION);
        let vendor = if is_renamed { "ALTERA" } else { "INTEL" };
        self.with_extension(&format!("+SPV_{vendor}{ANY_WIDTH_EXTENSION}"))
    }

    /// The same producer, with an extension turned on by `+` or off by `-`.
    pub(super) fn with_extension(mut self, extension: &str) -> Self {
        // The backend heeds only the last list.
        match self.options("spirv-ext").pop() {
            Some((index, _)) => self.args[index].push(format!(",{extension}")),
            None => self.push_llvm_option(&format!("--spirv-ext={extension}")),
        }
        self
    }

    /// Whether the arguments turn an extension off, by its name or with all.
    pub(super) fn turns_off(&self, extension: &str) -> bool {
        self.extensions()
            .iter()
            .filter_map(|it| it.strip_prefix('-'))
            .any(|it| it == extension || it == "all")
    }

    /// The same translator with a lower limit. The backend takes its version from the triple alone.
    pub(super) fn with_max_version(&self, limit: Version) -> Option<Self> {
        let is_lower = self.is_translator() && self.max_version().is_none_or(|old| limit < old);
        let mut lowered = is_lower.then(|| self.clone())?;
        match self.options("spirv-max-version").pop() {
            Some((index, old)) => {
                lowered.args[index] =
                    self.args[index].to_string_lossy().replace(&old, &limit.to_string()).into();
            }
            None => lowered.push_llvm_option(&format!("--spirv-max-version={limit}")),
        }
        Some(lowered)
    }

    /// The same producer, told to import the intrinsics that it does not know.
    pub(super) fn importing_unknown_intrinsics(mut self) -> Self {
        self.push_llvm_option(match self.kind {
            Kind::Translator => "--spirv-allow-unknown-intrinsics",
            Kind::Llc | Kind::Cc1 => "--spv-allow-unknown-intrinsics=llvm.",
        });
        self
    }

    pub(super) fn push_llvm_option(&mut self, option: &str) {
        self.args.extend((self.kind == Kind::Cc1).then(|| "-mllvm".into()));
        self.args.push(option.into());
    }

    /// The same producer, set up for IR of this target triple.
    pub(super) fn for_triple(mut self, triple: &str) -> Self {
        if !self.is_translator() && self.triple().is_none() {
            let mut triple = backend_triple(triple).to_owned();
            if let Some(limit) = self.limit.filter(|_| Version::of_triple(&triple).is_none()) {
                triple.insert_str(triple.find('-').unwrap_or(triple.len()), &format!("v{limit}"));
            }
            let option = if self.kind == Kind::Llc { "mtriple" } else { "triple" };
            self.args.push(format!("-{option}={triple}").into());
        }
        self
    }

    /// The same producer, set up for IR whose triple is not known. llc reads that itself, but
    /// `clang -cc1` would build for the host.
    pub(super) fn for_unread_ir(self) -> Self {
        match self.planned_triple.clone() {
            Some(triple) if self.kind == Kind::Cc1 => self.for_triple(&triple),
            _ => self,
        }
    }

    pub(super) fn run(&self, input: &Path, output: &Path) -> Result<Exit> {
        let mode: &[&str] = match self.kind {
            Kind::Translator => &[],
            Kind::Llc => &["-filetype=obj"],
            Kind::Cc1 => &["-emit-obj", "-disable-llvm-passes", "-x", "ir"],
        };
        run(self.command().args(&self.args).args(mode).arg(input).arg("-o").arg(output))
    }
}

/// The number in a text such as `Debian clang version 22.1.0` or `LLVM version 19.1.7`.
pub(super) fn major_version_in(text: &str) -> Option<u32> {
    let (_, version) = text.split_once("clang version ").or(text.split_once("LLVM version "))?;
    version.split('.').next()?.parse().ok()
}

/// The backend's name for the target of a module, which may have the translator's `spir` triple.
pub(super) fn backend_triple(triple: &str) -> &str {
    match triple.split('-').next().unwrap_or_default() {
        "spir" => "spirv32-unknown-unknown",
        architecture if architecture.starts_with("spirv") => triple,
        _ => "spirv64-unknown-unknown",
    }
}
