//! The options that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::render::{self, Sources};
use crate::diagnostic::{Error, Result, printable};
use crate::dump::Dump;
use crate::emit::find_program;
use crate::module::Version;
use crate::{Expand, Gate, Options, Report, Rule, Strip, Trap, Validator};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Validate {
    /// Fail on any spirv-val error
    Strict,
    /// Fail only if the module was valid before the rewrite
    New,
    /// Run only the built-in checks
    Off,
}

#[derive(Args)]
#[command(next_help_heading = "Validation")]
pub(super) struct GateFlags {
    /// Which spirv-val errors fail the run [default: strict; new for cc and the shim]
    #[arg(long, value_name = "MODE")]
    pub(super) validate: Option<Validate>,
    /// The validator [default: $SPIRV_VAL, else spirv-val on PATH]
    #[arg(long, value_name = "PROG")]
    spirv_val: Option<PathBuf>,
    /// The environment for spirv-val, such as opencl2.2, or auto for each module's own kind
    #[arg(long, value_name = "ENV")]
    target_env: Option<String>,
    /// Give up on spirv-val after this long on one module [default: 20, and 20 for each MiB]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    spirv_val_timeout: Option<u32>,
    /// A capability or an extension that the consumer lacks
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    forbid: Vec<String>,
}

impl GateFlags {
    /// Adds the gate to `options`. Without a validator, only a gate that `is_required` fails.
    pub(super) fn apply(
        &self,
        options: Options,
        default: Gate,
        is_required: bool,
    ) -> Result<Options> {
        let options = self
            .target_env
            .as_deref()
            .and_then(Version::of_target_env)
            .into_iter()
            .fold(options, Options::limit_version);
        let options = self.forbid.iter().try_fold(options, |options, name| options.forbid(name))?;
        let gate = match self.validate {
            None => default,
            Some(Validate::Strict) => Gate::Strict,
            Some(Validate::New) => Gate::New,
            Some(Validate::Off) => return Ok(options),
        };
        let named = self
            .spirv_val
            .as_deref()
            .map(|name| find_program(name.as_os_str()).map(Validator::new));
        match named.transpose()?.or_else(Validator::find) {
            Some(validator) => {
                let validator =
                    self.target_env.iter().fold(validator, |it, env| it.target_env(env));
                let timeout =
                    self.spirv_val_timeout.map(|seconds| Duration::from_secs(seconds.into()));
                let validator = timeout.into_iter().fold(validator, Validator::timeout);
                Ok(options.validate(validator.through_library(), gate))
            }
            None if is_required || self.validate.is_some() => Err(Error::tool(
                "cannot find spirv-val: put it on PATH, name it with `--spirv-val` or $SPIRV_VAL, or pass `--validate off`",
            )),
            None => Ok(options),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Math {
    /// OpenCL.std instructions
    #[default]
    Opencl,
    /// Calls of the __hipstdpar_* functions
    Hipstdpar,
}

#[derive(Args)]
#[command(next_help_heading = "Rewriting")]
pub(super) struct RewriteFlags {
    /// Remove calls of an intrinsic or import that has no result
    #[arg(long, value_name = "NAME")]
    erase: Vec<String>,
    /// Replace calls with a constant: a number, true, false or null
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    fold: Vec<(String, String)>,
    /// Call another function instead
    #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
    rename: Vec<(String, String)>,
    /// Leave calls for the runtime to resolve
    #[arg(long, value_name = "NAME", visible_alias = "allow-import")]
    keep: Vec<String>,
    /// Turn calls of undefined functions into traps, by their mangled or plain names; * is any text
    #[arg(long, value_name = "PATTERN")]
    trap_on: Vec<String>,
    /// What math calls become
    #[arg(long, value_name = "TARGET", default_value = "opencl")]
    math: Math,
    /// What a trap becomes
    #[arg(long, value_name = "HOW", default_value = "stop")]
    trap: Trap,
    /// Replace valid constructs that some drivers refuse
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    expand: Vec<Expand>,
    /// Remove what the module can do without
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    strip: Vec<Strip>,
    /// Turn off the named repairs, or all of them
    #[arg(long, value_name = "NAME", value_delimiter = ',', num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    no_repair: Vec<String>,
    /// Never raise the module's SPIR-V version above this one
    #[arg(long, value_name = "1.N", alias = "spirv-max-version")]
    max_version: Option<Version>,
    /// Bring the module down to this version, or say what stands in the way
    #[arg(long, value_name = "1.N")]
    lower_version: Option<Version>,
    /// Write the IR or the module into this folder after each pass that changed it
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
    /// Print no summary line
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    gate: GateFlags,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(name, value)| !name.is_empty() && !value.is_empty());
    pair.map(|(name, value)| (name.into(), value.into()))
        .ok_or("expected two words with `=` between them")
}

impl RewriteFlags {
    pub(super) fn options(&self, default: Gate) -> Result<Options> {
        let mut options =
            Options { dump: Dump::to(self.dump.clone()), ..Options::default() }.trap(self.trap);
        if self.math == Math::Hipstdpar {
            options = options.hipstdpar_math();
        }
        options = self.own_rules()?.into_iter().fold(options, Options::rule);
        options = self.trap_on.iter().fold(options, |options, pattern| options.trap_on(pattern));
        options = self.expand.iter().copied().fold(options, Options::expand);
        options = self.strip.iter().copied().fold(options, Options::strip);
        options = self.max_version.into_iter().fold(options, Options::limit_version);
        options = self.lower_version.into_iter().fold(options, Options::demand_version);
        for name in &self.no_repair {
            options = if name == "all" {
                options.without_repairs()
            } else {
                options.without_repair(name)?
            };
        }
        self.gate.apply(options, default, false)
    }

    fn own_rules(&self) -> Result<Vec<Rule>> {
        let mut rules: Vec<Rule> =
            self.fold.iter().map(|(name, value)| Rule::fold(name, value)).collect::<Result<_>>()?;
        rules.extend(self.erase.iter().map(|name| Rule::erase(name)));
        rules.extend(self.rename.iter().map(|(old, new)| Rule::rename(old, new)));
        rules.extend(self.keep.iter().map(|name| Rule::keep(name)));
        rules.sort_by(|a, b| a.name.cmp(&b.name));
        match rules.array_windows().find(|[a, b]| a.name == b.name) {
            Some([rule, _]) => {
                Err(Error::usage(format!("`{}` is given more than one rule", rule.name)))
            }
            None => Ok(rules),
        }
    }

    /// Prints a report's warnings and its one line. A compiler is silent about routine, so with
    /// `only_news` the line is left out if it has nothing to tell.
    pub(super) fn conclude(
        &self,
        place: &str,
        report: &Report,
        options: &Options,
        sources: Sources,
        only_news: bool,
    ) {
        render::diagnostics(&report.warnings, place, sources);
        let lacks_validator = options.gate.is_none() && self.gate.validate.is_none();
        let is_routine = only_news && report.rewrites.is_empty();
        if lacks_validator || !(self.quiet || is_routine) {
            let remark =
                if lacks_validator { "; spirv-val did not run, as it was not found" } else { "" };
            render::relay(
                format!("spirv-mend: {}: {report}{remark}\n", printable(place)).as_bytes(),
            );
        }
    }
}
