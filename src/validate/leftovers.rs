//! Finds calls that should have been lowered. spirv-val passes calls of imports that nothing supplies.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::marker;
use crate::module::Module;
use crate::names::symbol;
use crate::options::Options;
use crate::target::Target;

/// The first such call. If no pass has edited the module, it has none that they did not report.
pub(super) fn find(
    module: &Module,
    target: &Target,
    options: &Options,
) -> Result<Option<Diagnostic>> {
    if !module.is_edited() {
        return Ok(None);
    }
    let is_leftover = |marker::Callee { name, .. }: &marker::Callee| {
        let is_wanted = options.rules.own(name).is_some()
            || options.rules.imports(name)
            || (target.takes_intrinsics() && symbol::is_intrinsic(name));
        !is_wanted && options.rules.claims(name, target)
    };
    let message = match marker::find(module, is_leftover)?.first() {
        Some(marker) => format!("a call of `{}` is left after the rewrite", marker.callee.name),
        None if !marker::scaffolding(module).is_empty() => {
            "the marker set or a placeholder is still in use".into()
        }
        None => return Ok(None),
    };
    Ok(Some(Diagnostic::error(Code::Leftover, message)))
}
