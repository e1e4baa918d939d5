//! The options that several commands share.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::render::{self, Sources};
use crate::diagnostic::{Result, printable};
use crate::driver::settings::{Math, Settings, Validate, pair};
use crate::module::Version;
use crate::options::dump::Dump;
use crate::os::validator_pool::Pool;
use crate::{Expand, Gate, Options, Relax, Report, Strip, Trap};

#[derive(Args, Clone)]
#[command(next_help_heading = "Validation")]
pub(super) struct GateFlags {
    /// Which spirv-val errors fail the run [default: strict; new for cc and the shim]
    #[arg(long, value_name = "MODE")]
    pub(super) validate: Option<Validate>,
    /// The validator [default: $SPIRV_VAL, else spirv-val on PATH]
    #[arg(long, value_name = "PROG")]
    spirv_val: Option<PathBuf>,
    /// The environment for spirv-val, such as vulkan1.2 [default: auto, for each module's own kind]
    #[arg(long, value_name = "ENV")]
    target_env: Option<String>,
    /// Give up on spirv-val after this long on one module [default: 20, and 20 for each MiB]
    #[arg(long, value_name = "SECONDS")]
    spirv_val_timeout: Option<NonZeroU32>,
    /// What the module must run on: a preset, or the JSON of clinfo, vulkaninfo or a Vulkan profile
    #[arg(long, value_name = "FILE|NAME")]
    device: Option<PathBuf>,
    /// Choose among the file's devices by a part of the name
    #[arg(long, value_name = "TEXT")]
    device_name: Option<String>,
    /// Something that the consumer lacks, such as Float64, cl_khr_fp16 or shaderInt8
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    forbid: Vec<String>,
    #[command(flatten)]
    relaxed: RelaxFlags,
}

/// One flag for each [`Relax`].
#[derive(Clone)]
struct RelaxFlags(BTreeSet<Relax>);

impl Args for RelaxFlags {
    fn augment_args(command: Command) -> Command {
        command.args(Relax::ALL.iter().map(|rule| {
            let flag = Arg::new(rule.name()).long(rule.name()).action(ArgAction::SetTrue);
            flag.help(rule.meaning()).hide_short_help(*rule != Relax::ScalarBlockLayout)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for RelaxFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(Relax::ALL.iter().copied().filter(|it| matches.get_flag(it.name())).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| self.0.extend(given.0))
    }
}

impl GateFlags {
    pub(super) fn settings(&self) -> Settings {
        let Self {
            validate,
            spirv_val,
            target_env,
            spirv_val_timeout,
            device,
            device_name,
            forbid,
            relaxed,
        } = self.clone();
        Settings {
            validate,
            spirv_val,
            target_env,
            spirv_val_timeout,
            device,
            device_name,
            forbid,
            relaxed: relaxed.0,
            ..Settings::default()
        }
    }
}

/// The same options, but with the validator's library where it has one.
pub(super) fn through_library(options: Options) -> Options {
    let gate = options.gate.map(|(validator, gate)| (validator.hosted_by(Pool::of), gate));
    Options { gate, ..options }
}

#[derive(Args, Clone)]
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
    #[arg(long, value_name = "HOW", default_value = "report")]
    trap: Trap,
    /// Replace valid constructs that some drivers refuse
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    expand: Vec<Expand>,
    /// Remove what the module can do without
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    strip: Vec<Strip>,
    /// Keep only the entry points that match, and what they reach; * is any text
    #[arg(long, value_name = "PATTERN")]
    only_kernel: Vec<String>,
    /// Drop each entry point that cannot be fitted, and name it
    #[arg(long)]
    drop_unsupported: bool,
    /// Give an entry point another name
    #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
    rename_kernel: Vec<(String, String)>,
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

impl RewriteFlags {
    pub(super) fn options(&self, default: Gate) -> Result<Options> {
        let flags = self.clone();
        let settings = Settings {
            erase: flags.erase,
            fold: flags.fold,
            rename: flags.rename,
            keep: flags.keep,
            trap_on: flags.trap_on,
            math: flags.math,
            trap: flags.trap,
            expand: flags.expand,
            strip: flags.strip,
            only_kernel: flags.only_kernel,
            drop_unsupported: flags.drop_unsupported,
            rename_kernel: flags.rename_kernel,
            no_repair: flags.no_repair,
            max_version: flags.max_version,
            lower_version: flags.lower_version,
            ..self.gate.settings()
        };
        let options = through_library(settings.options(default, false)?);
        Ok(Options { dump: Dump::to(flags.dump), ..options })
    }

    /// Prints a report's warnings and summary. With `only_news`, a routine summary is omitted, as
    /// users expect of a compiler.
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
