//! Rebuilds initializers that contain addresses.
//!
//! The producer gets such a variable with plain data, and a function that computes each address and
//! passes it to a placeholder. This pass turns that code into specialization constants, puts them
//! into the initializer, and sorts the globals so that each follows what it uses. If the variable's
//! type changes, its users get a cast to the old type, which is called its view.
//!
//! ```text
//! before: %v = OpVariable %ptr CrossWorkgroup %zeros
//!         %a = OpPtrAccessChain %ptr_int %table %one
//!              ir.initialize(%v, %a, 0)
//! after:  %a = OpSpecConstantOp %ptr_int PtrAccessChain %table %one
//!         %c = OpSpecConstantComposite %struct %a
//!         %v = OpVariable %ptr CrossWorkgroup %c
//! ```

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spirv::Op;

use super::slots::{self, Slot};
use crate::builder::{Builder, Value};
use crate::diagnostic::{Code, Diagnostic, Error, Result, demangle};
use crate::marker::{self, Marker, Origin};
use crate::module::{Edits, Graph, Id, IdSet, Inst, Module, Section, Symbols, Type, Words};
use crate::target::Target;

/// The placeholder that takes a variable, an address as an integer, and its path in the initializer.
pub(crate) const NAME: &str = "ir.initialize";

/// SPIR-V allows no deeper nesting of structs.
const MAX_DEPTH: usize = 255;

/// Maps a global to itself, and the result of an instruction to the constant that replaces it.
type Constants = FxHashMap<Id, Id>;

pub(super) fn run(module: &mut Module, target: &Target) -> Result<()> {
    let (b, first_new) = (Builder::new(module, target), module.bound());
    let mut markers = marker::find(module, |_| false)?;
    markers.retain(|it| it.callee.origin == Origin::Placeholder && it.callee.name == NAME);
    let globals = module.range(0..module.section_end(Section::Globals)).filter_map(Inst::result);
    let mut constants: Constants = globals.map(|id| (id, id)).collect();
    for calls in markers.chunk_by(|a, b| a.site.function == b.site.function) {
        for inst in module.function(calls[0].site.function).into_iter().flat_map(|it| it.insts()) {
            constants.extend(hoist(&b, inst, &constants).map(|constant| (inst.id(), constant)));
            b.substitute(inst, None);
        }
    }
    let mut slots = BTreeMap::<Id, Vec<Option<Slot>>>::new();
    for marker in &markers {
        let variable = module.uncast(marker.args.first().copied().unwrap_or(0));
        slots.entry(variable).or_default().push(slot(module, marker, &constants));
    }
    let (symbols, initialized) = (Symbols::new(module), Vec::from_iter(slots.keys().copied()));
    let (mut views, mut faults) = (FxHashMap::default(), Vec::new());
    for (variable, slots) in slots {
        match initialize(&b, variable, slots) {
            Some(view) => views.extend((view != variable).then_some((variable, view))),
            None => {
                let name =
                    symbols.name(variable).map_or(format!("%{variable}"), |it| demangle(&it));
                let message = format!("the initializer of `{name}` cannot be a constant in SPIR-V");
                faults.push(
                    Diagnostic::error(Code::Unsupported, message)
                        .help("set the variable in a kernel"),
                );
            }
        }
    }
    Error::unless_empty(faults)?;
    module.commit(b.finish())?;
    redirect(module, &views)?;
    sort_globals(module, (first_new..module.bound()).chain(initialized))
}

/// Declares the constant for what an instruction computes, if there can be one.
fn hoist(b: &Builder, inst: Inst, constants: &Constants) -> Option<Id> {
    use Op::*;
    let constant = |id: &Id| constants.get(id).copied();
    let (op, operands) = match inst.op() {
        CopyObject => return constant(&inst.operand(0)),
        SpecConstantOp => (Op::from_u32(inst.operation())?, inst.from(4)),
        op => (op, inst.operands()),
    };
    let is_allowed = inst.is(SpecConstantOp)
        || inst.is_access_chain()
        || matches!(
            op,
            Bitcast | PtrCastToGeneric | GenericCastToPtr | ConvertPtrToU | ConvertUToPtr
        )
        || matches!(
            op,
            UConvert
                | SConvert
                | IAdd
                | ISub
                | IMul
                | BitwiseAnd
                | BitwiseOr
                | BitwiseXor
                | ShiftLeftLogical
        );
    let operands: Words =
        operands.iter().map(constant).collect::<Option<_>>().filter(|_| is_allowed)?;
    Some(b.constant_op(op, inst.type_id(), &operands))
}

fn slot(module: &Module, marker: &Marker, constants: &Constants) -> Option<Slot> {
    let &[_, number, ref path @ ..] = marker.args else { return None };
    let path = path.iter().map(|&index| u32::try_from(module.constant(index)?).ok());
    let is_whole = module.type_of(number).map(Type::bits) == module.address_bits();
    let conversion = module.def(number).filter(|it| it.is(Op::ConvertPtrToU) && is_whole);
    let value = conversion.map_or(number, |it| it.operand(0));
    Some(Slot {
        path: path.collect::<Option<Vec<_>>>().filter(|it| it.len() <= MAX_DEPTH)?,
        value: Value { id: *constants.get(&value)?, ty: module.type_of(value)? },
    })
}

/// Fills in the initializer. Returns the view of the variable, or itself if its type is unchanged.
fn initialize(b: &Builder, variable: Id, slots: Vec<Option<Slot>>) -> Option<Id> {
    let variable = b.module.def(variable).filter(|it| it.initializer() != 0)?;
    let (old, mut slots) =
        (b.value(variable.initializer())?, slots.into_iter().collect::<Option<Vec<_>>>()?);
    slots.sort_by(|a, b| a.path.cmp(&b.path));
    let new = slots::fill(b, old, &slots)?;
    let mut words = variable.with_word(variable.words.len() - 1, new.id);
    let mut view = variable.id();
    if variable.is(Op::UntypedVariableKHR) {
        words[4] = new.ty.id;
    } else if new.ty != old.ty {
        words[1] = b.pointer_type(variable.storage_class(), new.ty).id;
        view = b.intern(Op::SpecConstantOp, &[variable.type_id(), Op::Bitcast as u32, view]);
    }
    b.replace(variable, &words);
    Some(view)
}

/// Replaces each of these variables with its view, except in names, interfaces and debug records.
fn redirect(module: &mut Module, views: &FxHashMap<Id, Id>) -> Result<()> {
    let (mut edits, variables) =
        (Edits::new(module), IdSet::of(module.bound(), views.keys().copied()));
    for inst in module.mentions(&variables) {
        let only_names =
            inst.annotated().is_some() || inst.is(Op::EntryPoint) || module.is_debug(inst);
        let is_view =
            inst.is(Op::SpecConstantOp) && views.get(&inst.operand(1)) == Some(&inst.id());
        if !only_names && !is_view {
            edits.replace(inst, &module.with_uses(inst, |id| views.get(&id).copied()));
        }
    }
    module.apply(edits)
}

/// Moves each value that depends on a `changed` one after those that it uses.
fn sort_globals(module: &mut Module, changed: impl Iterator<Item = Id>) -> Result<()> {
    let globals = module.range(0..module.section_end(Section::Globals));
    let values =
        Vec::from_iter(globals.filter(|&it| it.result_type().is_some() && !module.is_debug(it)));
    let mut uses = Vec::from_iter(values.iter().map(|it| (it.id(), it.type_id())));
    values.iter().for_each(|&it| module.for_each_use(it, |used| uses.push((it.id(), used))));
    let graph = Graph::new(uses);
    let ids = || values.iter().map(|it| it.id());
    let moved = graph.reaching(changed);
    let mut edits = Edits::new(module);
    let sorted = graph.postorder(ids().filter(|id| moved.contains(id)));
    let sorted = sorted.into_iter().filter(|id| moved.contains(id)).filter_map(|id| module.def(id));
    for inst in sorted.filter(|it| it.result_type().is_some()) {
        edits.remove(inst);
        edits.append(Section::Globals, inst.words);
    }
    module.apply(edits)
}
