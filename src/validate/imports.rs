//! Finds the imports that are used, and that no runtime is known to supply. spirv-val passes them.

use rustc_hash::FxHashSet;
use spirv::{Decoration, Op, StorageClass};

use super::blame::Author;
use crate::diagnostic::{Code, Diagnostic, Result, demangle};
use crate::marker;
use crate::module::{IdSet, Inst, Module, Symbols};
use crate::names::symbol;
use crate::options::Options;
use crate::target::Target;

/// A warning at the first use of each such import that has no rule.
pub(super) fn find(
    module: &Module,
    target: &Target,
    options: &Options,
    author: Option<Author>,
) -> Result<Vec<Diagnostic>> {
    let help = |name: &str| match author {
        Some(Author::Producer(_)) => "define it, or make an `inline` function `static`; if it is \
            linked in later, pass `--for-linking`"
            .into(),
        _ => format!("if it is linked in later, pass `--allow-import {name}`"),
    };
    let is_unknown = |name: &str| {
        !symbol::is_intrinsic(name)
            && options.rules.get(name).is_none()
            && !options.rules.imports(name)
            && target.supplier(name).is_none()
    };
    let warning = |name: &str, verb: &str| {
        let message =
            format!("`{}` is {verb}, and no runtime is known to supply it", demangle(name));
        Diagnostic::warning(Code::Import, message).about(name).help(help(name))
    };
    let (symbols, mut seen) = (Symbols::new(module), FxHashSet::default());
    let calls = marker::find(module, |callee| is_unknown(&callee.name))?;
    let calls = calls.iter().filter(|call| {
        call.site.inst.is(Op::FunctionCall)
            && is_unknown(&call.callee.name)
            && seen.insert(call.callee.id)
    });
    let mut warnings: Vec<Diagnostic> =
        calls.map(|call| call.locate(warning(&call.callee.name, "called"), &symbols)).collect();

    let built_ins =
        IdSet::of(module.bound(), module.decorations(Decoration::BuiltIn).map(Inst::target));
    for import in module.linkages().filter(|it| it.is_import() && !built_ins.contains(it.target()))
    {
        let Some(variable) = module.def(import.target()).filter(|it| it.is_variable()) else {
            continue;
        };
        let is_local = variable.storage_class() == StorageClass::Workgroup as u32;
        if is_unknown(&import.name())
            && !(is_local && target.sizes_local_arrays())
            && let Some(user) = first_use(module, variable)
        {
            let mut warning = warning(&import.name(), "used");
            if is_local {
                warning = dynamic_shared(warning);
            }
            warnings.extend(
                module.sites([user].into_iter()).map(|site| symbols.locate(warning.clone(), site)),
            );
        }
    }
    Ok(warnings)
}

/// Explains a diagnostic about an external array in local memory.
pub(crate) fn dynamic_shared(diagnostic: Diagnostic) -> Diagnostic {
    diagnostic
        .note("SPIR-V has no dynamic shared memory: it has to become an argument of the kernel")
        .help("give the array a size, or let chipStar's `--hipspv-pass-plugin` rewrite it")
}

fn first_use<'m>(module: &'m Module, variable: Inst) -> Option<Inst<'m>> {
    module.semantic_uses_of(variable.id()).map(|it| it.inst).find(|it| !it.is(Op::EntryPoint))
}
