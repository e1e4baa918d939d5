//! Markers: calls of an intrinsic or a C function that have yet to be lowered.
//!
//! A marker is an `OpExtInst` of the marker set. Calls of imports count as markers too, without
//! being rewritten first. `docs/markers.md` specifies the format.

mod facts;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use spirv::Op;

pub(crate) use facts::Facts;

use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Result};
use crate::module::{Edits, ExtSet, Id, Inst, Module, Site, Symbols, encode};
use crate::names::symbol;

/// The one instruction of the marker set.
pub(crate) const CALL: u32 = 1;

/// What the marking step puts before a marker's text, to name the function that stands in for it.
pub(crate) const PLACEHOLDER_PREFIX: &str = "spirv-mend.1:";

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Origin {
    /// An `OpExtInst` of the marker set.
    Instruction,
    /// A call that the marking step put in.
    Placeholder,
    /// A call of any other import.
    Import,
}

/// What a marker calls. Markers that share a string or a declaration share this too.
pub(crate) struct Callee {
    /// The `OpString` or the function.
    pub(crate) id: Id,
    pub(crate) origin: Origin,
    /// The name as the module spells it, without facts.
    pub(crate) symbol: String,
    /// The name as LLVM spells it.
    pub(crate) name: String,
    pub(crate) facts: Facts,
}

impl Callee {
    fn parse(id: Id, origin: Origin, text: &str) -> Self {
        let (symbol, facts) = match origin {
            Origin::Import => (text, Facts::default()),
            _ => Facts::split(text),
        };
        Self { id, origin, symbol: symbol.into(), name: symbol::llvm_spelling(symbol), facts }
    }
}

pub(crate) struct Marker<'m> {
    pub(crate) site: Site<'m>,
    pub(crate) callee: Rc<Callee>,
    pub(crate) args: &'m [Id],
}

impl Marker<'_> {
    /// Says in `diagnostic` what this marker calls, where it lies and which kernels reach it.
    pub(crate) fn locate(&self, diagnostic: Diagnostic, symbols: &Symbols) -> Diagnostic {
        let diagnostic = diagnostic.about(&self.callee.name).at(self.callee.facts.location.clone());
        symbols.locate(diagnostic, self.site)
    }
}

/// Every marker and every call of an import that `claims` picks, in module order.
pub(crate) fn find(module: &Module, claims: impl Fn(&Callee) -> bool) -> Result<Vec<Marker<'_>>> {
    let imports = module.imported_functions().map(|import| {
        let (id, symbol) = (import.target(), import.name());
        match symbol.strip_prefix(PLACEHOLDER_PREFIX) {
            Some(text) => Callee::parse(id, Origin::Placeholder, text),
            None => Callee::parse(id, Origin::Import, &symbol),
        }
    });
    let claimed = imports.filter(|callee| callee.origin == Origin::Placeholder || claims(callee));
    let mut callees: FxHashMap<Id, Rc<Callee>> = claimed.map(|it| (it.id, Rc::new(it))).collect();
    if let Some(set) = sets(module, ExtSet::FutureMarker).next() {
        let set = module.def(set).map(|import| import.string(2)).unwrap_or_default();
        let message = format!("the module uses the marker set `{set}`, which this version lacks");
        return Err(malformed(Diagnostic::error(Code::Marker, message).help("upgrade spirv-mend")));
    }
    if callees.is_empty() && sets(module, ExtSet::Marker).next().is_none() {
        return Ok(Vec::new());
    }

    let mut found = Vec::new();
    for inst in module.find_any([Op::FunctionCall, Op::ExtInst]) {
        if inst.is(Op::FunctionCall) {
            let callee = callees.get(&inst.callee()).filter(|it| it.origin != Origin::Instruction);
            found.extend(callee.map(|callee| (inst, Rc::clone(callee), inst.arguments())));
        } else if module.ext_set(inst.set()) == ExtSet::Marker {
            let fault = |what: &str| {
                let message = format!("the marker %{} {what}", inst.id());
                malformed(Diagnostic::error(Code::Marker, message))
            };
            if inst.number() != CALL {
                return Err(fault(&format!(
                    "is instruction {}, but the set has only {CALL}",
                    inst.number()
                )));
            }
            let (&id, args) = inst.arguments().split_first().unwrap_or((&0, &[]));
            if !module.def(id).is_some_and(|def| def.is(Op::String)) {
                return Err(fault("needs an OpString with a name as its first operand"));
            }
            let text = || module.string(id).unwrap_or_default();
            let parse = || Rc::new(Callee::parse(id, Origin::Instruction, &text()));
            found.push((inst, Rc::clone(callees.entry(id).or_insert_with(parse)), args));
        }
    }
    let sites = module.sites(found.iter().map(|(inst, ..)| *inst));
    let markers = sites.zip(&found).map(|(site, (_, callee, args))| match site.block {
        0 => Err(malformed(Diagnostic::error(
            Code::Marker,
            format!("`{}` is called outside a block", callee.name),
        ))),
        _ => Ok(Marker { site, callee: Rc::clone(callee), args }),
    });
    markers.collect()
}

fn malformed(diagnostic: Diagnostic) -> Error {
    Error::new(ErrorKind::Malformed, diagnostic)
}

/// The ids under which the module imports `set`.
fn sets(module: &Module, set: ExtSet) -> impl Iterator<Item = Id> {
    let imports = module.find(Op::ExtInstImport).map(Inst::id);
    imports.filter(move |&id| module.ext_set(id) == set)
}

/// Replaces marker instructions with undefined values, so that a validator can judge the rest.
/// Their arguments are copied, so that it still checks that each is defined before its use.
pub(crate) fn blank(module: &mut Module) -> Result<()> {
    let mut edits = Edits::new(module);
    sets(module, ExtSet::Marker).filter_map(|id| module.def(id)).for_each(|it| edits.remove(it));
    let is_value = |def: &Inst| {
        def.result_type().is_some_and(|ty| !module.ty(ty).is_void()) && !def.is(Op::Function)
    };
    for marker in module.ext_insts(ExtSet::Marker) {
        edits.remove(marker);
        for argument in marker.arguments().iter().filter_map(|&id| module.def(id)).filter(is_value)
        {
            let copy = [argument.type_id(), edits.fresh_id(), argument.id()];
            edits.insert(marker.at, &encode(Op::CopyObject, &copy));
        }
        if is_value(&marker) {
            edits.insert(marker.at, &encode(Op::Undef, &[marker.type_id(), marker.id()]));
        }
    }
    module.apply(edits)
}

/// The ids of the marker set and the placeholder declarations, which are removed after lowering.
pub(crate) fn scaffolding(module: &Module) -> Vec<Id> {
    let imports = module.imported_functions();
    let placeholders = imports.filter(|import| import.name_starts_with(PLACEHOLDER_PREFIX));
    sets(module, ExtSet::Marker).chain(placeholders.map(|import| import.target())).collect()
}
