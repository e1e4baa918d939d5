//! The things in some IR that a producer may have refused, and how to hide them from it.

use crate::diagnostic::{Diagnostic, Location};
use crate::llvm::{Ir, Shape, Value, opcode};
use crate::marker::Facts;
use crate::module::CallGraph;
use crate::passes::on_ir::{IrContext, Lack, Types, placeholder};
use crate::symbol;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Suspect {
    /// An intrinsic that has no rule.
    Intrinsic(String),
    DynamicAlloca,
    /// An external variable in local memory, by its name.
    DynamicShared(String),
    Type(Lack),
}

/// A suspect, and where it is.
pub(super) struct Sighting {
    pub(super) suspect: Suspect,
    location: Option<Location>,
    function: String,
    kernels: Vec<String>,
}

impl Sighting {
    pub(super) fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at(self.location.clone()).inside(Some(&self.function), self.kernels.clone())
    }
}

fn calls_for_stack(instruction: Value) -> bool {
    let name = instruction.callee().map(Value::name).unwrap_or_default();
    matches!(symbol::stem(&name), "llvm.stacksave" | "llvm.stackrestore")
}

/// The external variable in local memory that a constant address is made from.
fn external_local_in(constant: Value) -> Option<Value> {
    const LOCAL: u32 = 3;
    let is_derived = |value: &Value| value.opcode().is_none() && value.object_type().is_none();
    let chain = std::iter::successors(Some(constant), |value| {
        Some(*value).filter(is_derived)?.operands().next()
    });
    let variable = chain.last().filter(|it| it.opcode().is_none() && it.object_type().is_some())?;
    (variable.ty().address_space() == Some(LOCAL) && variable.operands().next().is_none())
        .then_some(variable)
}

/// What an instruction is suspected of. Of its types, only the hardest to carry counts.
fn suspect_in(instruction: Value, types: &mut Types, cx: &IrContext) -> Option<Suspect> {
    let lacks_rule = |name: &String| {
        let is_producers_own = name.starts_with("llvm.dbg.") || name.starts_with("llvm.spv.");
        cx.options.rules.claims(name, &cx.target)
            && cx.options.rules.get(name).is_none()
            && !is_producers_own
            && !calls_for_stack(instruction)
    };
    if let Some(name) = instruction.callee().map(Value::name).filter(lacks_rule) {
        return Some(Suspect::Intrinsic(name));
    }
    if instruction.opcode() == Some(opcode::ALLOCA)
        && !instruction.operands().all(Value::is_constant_int)
    {
        return Some(Suspect::DynamicAlloca);
    }
    if let Some(variable) = instruction.operands().find_map(external_local_in) {
        return Some(Suspect::DynamicShared(variable.name()));
    }
    let lacks = Types::around(instruction).filter_map(|ty| types.lacks(ty).iter().max().copied());
    lacks.max().map(Suspect::Type)
}

/// Each suspect call and `alloca`, and in each function the first use of each suspect type.
pub(super) fn find(ir: &Ir, cx: &IrContext) -> Vec<Sighting> {
    let calls = CallGraph::new(ir.functions().flat_map(|function| {
        function.instructions().filter_map(move |call| Some((function.key(), call.callee()?.key())))
    }));
    let kernels: Vec<Value> = ir.functions().filter(|it| it.is_kernel()).collect();
    let (mut types, mut sightings) = (Types::new(cx.target), Vec::new());
    for function in ir.functions() {
        let mut found: Vec<(Suspect, Option<Location>)> = Vec::new();
        for instruction in function.instructions() {
            let Some(suspect) = suspect_in(instruction, &mut types, cx) else { continue };
            let location = instruction.location();
            match found.iter_mut().rfind(|(known, _)| *known == suspect) {
                Some((_, known)) if known.is_none() => *known = location,
                Some((_, known))
                    if matches!(suspect, Suspect::Type(_) | Suspect::DynamicShared(_))
                        || *known == location => {}
                _ => found.push((suspect, location)),
            }
        }
        if !found.is_empty() {
            let reaching = calls.reaching([function.key()]);
            let kernels = kernels.iter().filter(|it| reaching.contains(&it.key()));
            let kernels: Vec<String> = kernels.map(|it| it.name()).collect();
            sightings.extend(found.into_iter().map(|(suspect, location)| Sighting {
                suspect,
                location,
                function: function.name(),
                kernels: kernels.clone(),
            }));
        }
    }
    sightings
}

/// Takes the instructions that hold any of `hidden` out of the code. What is left computes
/// nonsense, and serves only to see whether the producer takes it.
pub(super) fn hide(ir: &Ir, hidden: &[&Suspect], cx: &IrContext) {
    let mut types = Types::new(cx.target);
    let hides_stack = hidden.contains(&&Suspect::DynamicAlloca);
    for instruction in ir.functions().flat_map(Value::instructions) {
        let is_hidden = suspect_in(instruction, &mut types, cx)
            .is_some_and(|it| hidden.contains(&&it))
            || (hides_stack && calls_for_stack(instruction));
        let ty = instruction.ty();
        match instruction.opcode() {
            _ if !is_hidden => continue,
            Some(opcode::RETURN | opcode::SWITCH) => continue,
            _ if ty.shape() == Shape::Void => ir.replace(instruction, None),
            Some(opcode::PHI) => ir.replace(instruction, Value::null(ty)),
            _ if !types.lacks(ty).is_empty() => ir.replace(instruction, Value::null(ty)),
            _ => drop(placeholder::replace(ir, instruction, "hidden", Facts::default(), &[])),
        }
        // Its type may hold the suspect too.
        if let Some(callee) = instruction.callee() {
            ir.erase_unused(callee);
        }
    }
}
