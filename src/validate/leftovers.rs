//! Calls that should have been lowered. spirv-val passes calls of imports that nothing supplies.

use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::marker;
use crate::module::Module;
use crate::names::symbol;
use crate::options::Options;
use crate::target::Target;

pub(super) fn check(module: &Module, options: &Options, target: &Target) -> Result<()> {
    if !module.is_edited() {
        return Ok(());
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
        None => return Ok(()),
    };
    Err(Error::unsupported(Diagnostic::error(Code::Leftover, message)))
}
