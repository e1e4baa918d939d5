//! Runs the table.

use super::order::Step;
use super::pass::Context;
use super::table::{STEPS, Work};
use crate::diagnostic::{ErrorKind, Log, Result};
use crate::module::Module;
use crate::options::Options;
use crate::target::Target;

/// Runs every pass on SPIR-V that can run. What cannot be rewritten is an error in the log, so
/// that one run finds it all.
pub(crate) fn run(module: &mut Module, options: &Options, target: &Target) -> Result<Log> {
    module.check_complete()?;
    let input_bound = module.bound();
    let mut cx =
        Context { options, target, input_bound, log: Log::default(), traps: Default::default() };
    for Step { pass: work, .. } in STEPS {
        let before = module.revision();
        let outcome = match work {
            Work::IfLowered(_) | Work::RepairIfLowered(_) if cx.log.has_errors() => continue,
            Work::Run(pass) | Work::IfLowered(pass) if (pass.is_due)(module, &cx) => {
                (pass.run)(module, &mut cx)
            }
            Work::Repair(repair) | Work::RepairIfLowered(repair)
                if options.makes_repair(repair.name) =>
            {
                repair.make(module, target, &mut cx.log)
            }
            _ => continue,
        };
        match outcome {
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                error.diagnostics().iter().for_each(|fault| cx.log.say(fault.clone()));
            }
            outcome => outcome?,
        }
        if module.revision() != before {
            options.dump.module(work.name(), module)?;
        }
    }
    if let Err(error) = module.check_bound() {
        cx.log.say(error.diagnostics()[0].clone());
    }
    Ok(cx.log)
}
