//! Finds arithmetic on `i1`, which LLVM has and SPIR-V lacks.

use spirv::Op;

use super::arithmetic::ON_INTEGERS;
use crate::module::{ExtSet, IdSet, Inst, Module};

/// The positions of the instructions that take a boolean for an integer, in module order.
pub(in crate::passes) fn used_as_integers(module: &Module) -> Vec<usize> {
    if !module.has(Op::TypeBool) {
        return Vec::new();
    }
    let types = module.find_any([Op::TypeBool, Op::TypeVector]).map(Inst::id);
    let bools = IdSet::of(module.bound(), types.filter(|&id| module.ty(id).is_bool()));
    let is_bool = |id| module.def(id).is_some_and(|def| bools.contains(def.type_id()));
    let candidates = module.find_any(ON_INTEGERS).chain(module.find_any([
        Op::ExtInst,
        Op::Switch,
        Op::ConvertPtrToU,
        Op::ConvertUToPtr,
    ]));
    let found = candidates.filter(|inst| match inst.op() {
        Op::Switch => is_bool(inst.selector()),
        Op::ExtInst => {
            bools.contains(inst.type_id()) && module.set_of(*inst) == Some(ExtSet::OpenCl)
        }
        op if (Op::IEqual..=Op::SLessThanEqual).contains(&op) => is_bool(inst.operand(0)),
        op if (Op::ConvertFToU..=Op::Bitcast).contains(&op) => {
            bools.contains(inst.type_id()) || is_bool(inst.operand(0))
        }
        _ => bools.contains(inst.type_id()),
    });
    let mut positions = Vec::from_iter(found.map(|inst| inst.at));
    positions.sort_unstable();
    positions
}
