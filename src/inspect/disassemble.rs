//! Disassembles a module, or some of its functions.

use crate::diagnostic::{demangle, printable};
use crate::module::{Listing, Module, Symbols};
use crate::names::symbol;

/// How a module is shown. The default is all of it, with a number for each id.
#[derive(Clone, Default, Debug)]
pub struct Style {
    pub(crate) names: bool,
    pub(crate) function: Option<String>,
}

impl Style {
    /// Shows ids by name where they have one, as spirv-dis does.
    #[must_use]
    pub fn names(self) -> Self {
        Self { names: true, ..self }
    }

    /// Shows only the functions that have this in their name, mangled or not. `*` is any text.
    #[must_use]
    pub fn function(self, pattern: &str) -> Self {
        Self { function: Some(pattern.into()), ..self }
    }
}

/// Empty if no function matches.
pub(crate) fn disassemble(module: &Module, style: &Style) -> String {
    let listing = if style.names { Listing::named(module) } else { Listing::numbered(module) };
    let Some(pattern) = &style.function else { return listing.to_string() };
    let symbols = Symbols::new(module);
    let functions = module.functions().filter_map(|function| {
        // A function without a name goes by its id.
        let name = symbols.name(function.id).unwrap_or_else(|| format!("%{}", function.id));
        symbol::mentions(&name, pattern).then(|| {
            let code = String::from_iter(function.insts().map(|inst| listing.line(inst)));
            format!("; Function {}\n{code}", printable(&demangle(&name)))
        })
    });
    Vec::from_iter(functions).join("\n")
}
