//! Runs the table.

#[cfg(feature = "cli")]
use super::pass::Pass;
use super::pass::{Context, Stage, Work};
#[cfg(feature = "cli")]
use super::table::ON_IR;
use super::table::PASSES;
#[cfg(feature = "cli")]
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::diagnostic::{ErrorKind, Log, Result};
#[cfg(feature = "cli")]
use crate::ir::{IrContext, Survey};
#[cfg(feature = "cli")]
use crate::llvm::Ir;
use crate::module::Module;
use crate::options::Options;
use crate::target::Target;

/// Runs every pass on SPIR-V that can run. What cannot be rewritten is an error in the log, so
/// that one run finds it all.
pub(crate) fn on_module(module: &mut Module, options: &Options, target: Target) -> Result<Log> {
    module.check_whole()?;
    let mut cx = Context { options, target, log: Log::default(), traps: Default::default() };
    for pass in PASSES {
        let before = module.revision();
        let outcome = match &pass.work {
            _ if pass.stage == Stage::Legalize && cx.log.has_errors() => continue,
            Work::OnModule { is_due, run } if is_due(module, &cx) => run(module, &mut cx),
            Work::Repair(repair) if options.makes_repair(repair.name) => {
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
            options.dump.module(pass.name, module)?;
        }
    }
    if let Err(error) = module.check_bound() {
        cx.log.say(error.diagnostics()[0].clone());
    }
    Ok(cx.log)
}

/// Runs the passes on IR that are due, and of the [`Stage::Retry`] those in `retries`.
#[cfg(feature = "cli")]
pub(crate) fn on_ir(ir: &mut Ir, cx: &mut IrContext, retries: &[&Pass]) -> Result<()> {
    let mut is_sound = None;
    for pass in ON_IR {
        let Work::OnIr { is_due, run } = pass.work else { continue };
        let is_wanted = !pass.is_retry() || retries.iter().any(|it| std::ptr::eq(*it, pass));
        if !(is_wanted && is_due(cx)) {
            continue;
        }
        if pass.stage != Stage::Mark {
            // Only sound IR can be reshaped. The producer says what is wrong with any other.
            if !*is_sound.get_or_insert_with(|| ir.verify().is_ok()) {
                continue;
            }
        }
        // Marking a shader's copies measures types too.
        if pass.stage != Stage::Mark || !cx.target.is_opencl() {
            ir.settle_layout(!cx.target.is_opencl() && cx.producer.version().1 >= 23);
        }
        run(ir, cx)?;
        if ir.commit()? {
            cx.options.dump.write(pass.name, "ll", || ir.to_text())?;
            // Marking adds nothing that another pass would look for.
            if pass.stage != Stage::Mark {
                cx.survey = Survey::of(ir, &cx.target);
            }
        }
    }
    match is_sound.filter(|&it| it).map(|_| ir.verify()) {
        Some(Err(words)) => {
            let diagnostic = Diagnostic::error(Code::Invalid, "spirv-mend made valid IR invalid")
                .note(words.lines().take(2).collect::<Vec<_>>().join(" "))
                .help("this is a bug in spirv-mend; please report it");
            Err(Error::new(ErrorKind::Rewrite, diagnostic))
        }
        _ => Ok(()),
    }
}
