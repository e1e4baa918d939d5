//! The way of a module from markers and defects to validated SPIR-V.

use super::{gate, structure};
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Log, Report, Result};
use crate::module::Module;
use crate::options::{Expand, Options};
use crate::repair::{self, Stage};
use crate::rewrite;

/// Rewrites a module and runs the gate on the result.
pub(crate) fn fix(module: &mut Module, options: &Options) -> Result<Report> {
    let log = mend(module, options)?;
    if log.has_errors() {
        let errors = log.diagnostics.into_iter().filter(Diagnostic::is_error).collect();
        return Err(Error::many(ErrorKind::Unsupported, errors));
    }
    let mut report = Report { rewrites: log.rewrites, warnings: log.diagnostics, validated: false };
    gate::run(module, options, &mut report)?;
    Ok(report)
}

/// Runs every pass that can run. What cannot be rewritten is an error in the log.
pub(super) fn mend(module: &mut Module, options: &Options) -> Result<Log> {
    let mut log = Log::default();
    structure::check(module)?;
    repair::run(module, Stage::Layout, options, &mut log)?;
    structure::report_foreign_types(module, &mut log);
    rewrite::lower(module, options, &mut log)?;
    if !log.has_errors() {
        rewrite::expand(module, &options.expand, &mut log)?;
    }
    if !log.has_errors() {
        rewrite::widths::legalize(
            module,
            options.expand.contains(&Expand::IntegerWidths),
            &mut log,
        )?;
    }
    rewrite::strip(module, &options.strip, &mut log)?;
    repair::run(module, Stage::Declarations, options, &mut log)?;
    Ok(log)
}
