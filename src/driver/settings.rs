//! Builds `Options` from named settings, as the command line and the bindings receive them.

use std::collections::BTreeSet;
use std::fmt;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use crate::diagnostic::{Error, Result, listed};
use crate::module::Version;
use crate::options::{Expand, Gate, Options, Strip, Trap};
use crate::passes::repairs;
use crate::rules::Rule;
use crate::spirv_val::{Validator, find_program};
use crate::target::{Device, Relax};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Validate {
    /// Fail on any spirv-val error
    Strict,
    /// Fail only if the module was valid before the rewrite
    New,
    /// Run only the built-in checks
    Off,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Math {
    /// OpenCL.std instructions
    #[default]
    Opencl,
    /// Calls of the __hipstdpar_* functions
    Hipstdpar,
}

/// The command line's options under their names, for a program that gets them as text.
///
/// They have the command line's defaults, so spirv-val is used if it can be found.
///
/// ```
/// let mut settings = spirv_mend::Settings::default();
/// settings.set("strip", "hints")?;
/// settings.set("fold", "llvm.amdgcn.wavefrontsize=32")?;
/// let options = settings.for_fix()?;
/// # Ok::<(), spirv_mend::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub(crate) erase: Vec<String>,
    pub(crate) fold: Vec<(String, String)>,
    pub(crate) rename: Vec<(String, String)>,
    pub(crate) keep: Vec<String>,
    pub(crate) trap_on: Vec<String>,
    pub(crate) math: Math,
    pub(crate) trap: Trap,
    pub(crate) expand: Vec<Expand>,
    pub(crate) strip: Vec<Strip>,
    pub(crate) no_repair: Vec<String>,
    pub(crate) max_version: Option<Version>,
    pub(crate) lower_version: Option<Version>,
    pub(crate) forbid: Vec<String>,
    pub(crate) device: Option<PathBuf>,
    pub(crate) device_name: Option<String>,
    pub(crate) only_kernel: Vec<String>,
    pub(crate) rename_kernel: Vec<(String, String)>,
    pub(crate) drop_unsupported: bool,
    pub(crate) validate: Option<Validate>,
    pub(crate) spirv_val: Option<PathBuf>,
    pub(crate) target_env: Option<String>,
    pub(crate) spirv_val_timeout: Option<NonZeroU32>,
    pub(crate) relaxed: BTreeSet<Relax>,
}

impl Settings {
    /// Does what `--NAME VALUE` does. An option that takes several values is set once for each,
    /// and one that takes none is set to `true`.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`](crate::ErrorKind::Usage) if there is no such option, or no such value.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        self.try_set(name, value)
            .map_err(|reason| Error::usage(format!("cannot set `{name}` to `{value}`: {reason}")))
    }

    fn try_set(&mut self, name: &str, value: &str) -> Result<(), Box<dyn std::error::Error>> {
        use {Expand::*, Strip::*, Validate::*};
        match name {
            "erase" => self.erase.push(value.into()),
            "fold" => self.fold.push(pair(value)?),
            "rename" => self.rename.push(pair(value)?),
            "keep" | "allow-import" => self.keep.push(value.into()),
            "trap-on" => self.trap_on.push(value.into()),
            "math" => self.math = one_of([Math::Opencl, Math::Hipstdpar], value)?,
            "trap" => self.trap = one_of([Trap::Report, Trap::Stop, Trap::Unreachable], value)?,
            "expand" => {
                self.expand
                    .push(one_of([CopyMemorySized, ExtendedArithmetic, IntegerWidths], value)?);
            }
            "strip" => self.strip.push(one_of([Hints, Nonsemantic, Debug, Unused], value)?),
            "no-repair" => self.no_repair.push(value.into()),
            "max-version" => self.max_version = Some(value.parse()?),
            "lower-version" => self.lower_version = Some(value.parse()?),
            "forbid" => self.forbid.push(value.into()),
            "device" => self.device = Some(value.into()),
            "device-name" => self.device_name = Some(value.into()),
            "only-kernel" => self.only_kernel.push(value.into()),
            "rename-kernel" => self.rename_kernel.push(pair(value)?),
            "drop-unsupported" => self.drop_unsupported = value.parse()?,
            "validate" => self.validate = Some(one_of([Strict, New, Off], value)?),
            "spirv-val" => self.spirv_val = Some(value.into()),
            "target-env" => self.target_env = Some(value.into()),
            "spirv-val-timeout" => self.spirv_val_timeout = Some(value.parse()?),
            _ => match (Relax::named(name).ok_or("there is no such option")?, value.parse()?) {
                (rule, true) => drop(self.relaxed.insert(rule)),
                (rule, false) => drop(self.relaxed.remove(&rule)),
            },
        }
        Ok(())
    }

    /// The options of `spirv-mend fix`.
    ///
    /// # Errors
    ///
    /// If a value makes no sense, or a validator that was asked for cannot be found.
    pub fn for_fix(&self) -> Result<Options> {
        self.options(Gate::Strict, false)
    }

    /// The options of `spirv-mend check`, for which a module above `max-version` is an error.
    ///
    /// # Errors
    ///
    /// Those of [`for_fix`](Self::for_fix). spirv-val must be found, unless `validate` is `off`.
    pub fn for_check(&self) -> Result<Options> {
        let options = self.options(Gate::Strict, true)?;
        Ok(self.max_version.into_iter().fold(options, Options::demand_version))
    }

    pub(crate) fn options(&self, default_gate: Gate, needs_validator: bool) -> Result<Options> {
        let mut options = Options::default().trap(self.trap);
        if self.math == Math::Hipstdpar {
            options = options.hipstdpar_math();
        }
        options = self.own_rules()?.into_iter().fold(options, Options::rule);
        options = self.trap_on.iter().fold(options, |options, pattern| options.trap_on(pattern));
        options = self.expand.iter().copied().fold(options, Options::expand);
        options = self.strip.iter().copied().fold(options, Options::strip);
        options = self.relaxed.iter().copied().fold(options, Options::relax);
        options = self.max_version.into_iter().fold(options, Options::limit_version);
        if let Some(name) = &self.target_env {
            options.profile.set_environment(name);
        }
        options = self.lower_version.into_iter().fold(options, Options::demand_version);
        options = self.no_repair.iter().try_fold(options, |options, name| match name.as_str() {
            "all" => Ok(options.without_repairs()),
            name => options.without_repair(name),
        })?;
        options = self.forbid.iter().try_fold(options, |options, name| options.forbid(name))?;
        match (&self.device, self.device_name.as_deref()) {
            (Some(device), choice) => options = options.device(Device::find(device, choice)?),
            (None, Some(_)) => return Err(Error::usage("`--device-name` needs a `--device`")),
            (None, None) => {}
        }
        options = self.only_kernel.iter().fold(options, |it, pattern| it.only_kernel(pattern));
        options =
            self.rename_kernel.iter().fold(options, |it, (old, new)| it.rename_kernel(old, new));
        options.drops_unsupported = self.drop_unsupported;
        let gate = match self.validate {
            None => default_gate,
            Some(Validate::Strict) => Gate::Strict,
            Some(Validate::New) => Gate::New,
            Some(Validate::Off) => return Ok(options),
        };
        match self.validator()? {
            Some(validator) => Ok(options.validate(validator, gate)),
            None if needs_validator || self.validate.is_some() => Err(Error::tool(
                "cannot find spirv-val: put it on PATH, name it with `--spirv-val` or $SPIRV_VAL, or pass `--validate off`",
            )),
            None => Ok(options),
        }
    }

    fn own_rules(&self) -> Result<Vec<Rule>> {
        let mut rules: Vec<Rule> =
            self.fold.iter().map(|(name, value)| Rule::fold(name, value)).collect::<Result<_>>()?;
        rules.extend(self.erase.iter().map(|name| Rule::erase(name)));
        rules.extend(self.rename.iter().map(|(old, new)| Rule::rename(old, new)));
        rules.extend(BTreeSet::from_iter(&self.keep).into_iter().map(|name| Rule::keep(name)));
        rules.sort_by(|a, b| a.name.cmp(&b.name));
        match rules.array_windows().find(|[a, b]| a.name == b.name) {
            Some([rule, _]) => {
                Err(Error::usage(format!("`{}` is given more than one rule", rule.name)))
            }
            None => Ok(rules),
        }
    }

    fn validator(&self) -> Result<Option<Validator>> {
        let named =
            self.spirv_val.as_deref().map(|name| find_program(name.as_os_str())).transpose()?;
        Ok(named.map(Validator::new).or_else(Validator::find).map(|validator| {
            let timeout = self.spirv_val_timeout.map(|it| Duration::from_secs(it.get().into()));
            timeout.into_iter().fold(validator, Validator::timeout)
        }))
    }
}

pub(crate) fn pair(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(name, value)| !name.is_empty() && !value.is_empty());
    pair.map(|(name, value)| (name.into(), value.into()))
        .ok_or("expected two words with `=` between them")
}

/// The choice that `value` names, as `copy-memory-sized` names `CopyMemorySized`.
fn one_of<T: Copy + fmt::Debug, const N: usize>(choices: [T; N], value: &str) -> Result<T, String> {
    let names = choices.map(|choice| {
        let name = format!("{choice:?}");
        let dashed = name.chars().flat_map(|c| [c.is_uppercase().then_some('-'), Some(c)]);
        String::from_iter(dashed.flatten().skip(1)).to_lowercase()
    });
    let chosen = names.iter().position(|name| name == value).map(|index| choices[index]);
    chosen.ok_or_else(|| format!("expected {}", listed(names, "or")))
}

// These name rows of the table of passes, which `Options` itself does not know.
impl Options {
    /// Turns off the repair of this name.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`](crate::ErrorKind::Usage) if there is no such repair.
    pub fn without_repair(mut self, name: &str) -> Result<Self> {
        let mut names = repairs().map(|repair| repair.name);
        let all = names.clone().collect::<Vec<_>>().join(", ");
        let unknown =
            || Error::usage(format!("there is no repair `{name}`; the repairs are {all}"));
        self.skipped_repairs.push(names.find(|&known| known == name).ok_or_else(unknown)?);
        Ok(self)
    }

    /// Turns off every repair.
    #[must_use]
    pub fn without_repairs(self) -> Self {
        Self { skipped_repairs: repairs().map(|repair| repair.name).collect(), ..self }
    }
}
