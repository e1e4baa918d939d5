//! Runs the table of passes on IR.

use super::context::IrContext;
use super::pass::{Pass, Role};
use super::survey::Survey;
use super::table::STEPS;
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Result};
use crate::llvm::Ir;
use crate::passes::order::Step;

/// Runs each pass that has work to do. A retry pass runs only if it is in `retries`.
/// Returns the names of those that changed the IR.
pub(crate) fn run(ir: &mut Ir, cx: &mut IrContext, retries: &[&Pass]) -> Result<Vec<&'static str>> {
    let (mut is_valid, mut effective) = (None, Vec::new());
    for Step { pass, .. } in STEPS {
        let is_wanted = !pass.is_retry() || retries.iter().any(|it| std::ptr::eq(*it, pass));
        if !(is_wanted && (pass.is_due)(cx)) {
            continue;
        }
        if pass.role != Role::Mark {
            // Only valid IR can be rewritten. Invalid IR is left for the producer to diagnose.
            if !*is_valid.get_or_insert_with(|| ir.verify().is_ok()) {
                continue;
            }
        }
        // Marking a shader's copies needs the data layout too.
        if pass.role != Role::Mark || cx.target.is_shader() {
            ir.settle_layout(cx.target.is_shader() && cx.producer.version().1 >= 23);
        }
        (pass.run)(ir, cx)?;
        if ir.commit()? {
            effective.push(pass.name);
            cx.options.dump.write(pass.name, "ll", || ir.to_text())?;
            // Marking adds nothing that another pass would look for.
            if pass.role != Role::Mark {
                cx.survey = Survey::of(ir, &cx.target);
            }
        }
    }
    match is_valid.filter(|&it| it).map(|_| ir.verify()) {
        Some(Err(message)) => {
            let diagnostic = Diagnostic::error(Code::Invalid, "spirv-mend made valid IR invalid")
                .note(message.lines().take(2).collect::<Vec<_>>().join(" "))
                .help("this is a bug in spirv-mend; please report it");
            Err(Error::new(ErrorKind::Rewrite, diagnostic))
        }
        _ => Ok(effective),
    }
}
