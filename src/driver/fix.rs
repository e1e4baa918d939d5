//! The way of a module from markers and defects to validated SPIR-V.

use crate::diagnostic::{Code, Diagnostic, Error, Report, Result};
use crate::module::Module;
use crate::names::symbol;
use crate::options::Options;
use crate::passes;
use crate::target::Target;
use crate::validate;
use crate::validate::Author;

/// Rewrites a module and runs the gate on the result.
pub(crate) fn fix(module: &mut Module, author: Author, options: &Options) -> Result<Report> {
    let target = &Target::new(module, &options.profile);
    let log = passes::run(module, options, target)?;
    let (errors, warnings) = log.diagnostics.into_iter().partition(Diagnostic::is_error);
    Error::unless_empty(errors)?;
    let mut report = Report { rewrites: log.rewrites, warnings, validated: false };
    validate::run(module, author, options, target, &mut report)?;
    Ok(report)
}

/// A warning for each `--erase`, `--fold` and `--rename` that the report shows no use of. It is no
/// error, since one command line serves many modules, and a module may be fixed twice.
pub(crate) fn unmatched_rules(report: &Report, options: &Options) -> Vec<Diagnostic> {
    let is_used = |name: &str| {
        let key = symbol::key(name);
        report.rewrites.iter().any(|it| symbol::key(&it.rule) == key)
    };
    let unmatched = options.rules.requested().filter(|(_, name)| !is_used(name));
    let warnings = unmatched.map(|(option, name)| {
        Diagnostic::warning(Code::NoMatch, format!("`{option} {name}` matches no call"))
            .about(name)
            .help("rules apply to markers and imports, which `spirv-mend inspect` lists")
    });
    warnings.collect()
}
