//! What an instruction does with each of its generic operands.

use smallvec::SmallVec;
use spirv::{Op, OpenclStd100Op};

use super::is_generic;
use crate::module::{ExtSet, Field, Id, Inst, Module};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// This value, parameter or function's result points into the same class.
    FlowsInto(Id),
    /// The memory that it points to is read or written.
    Accessed,
    /// It is cast to a named class, or asked for its class.
    Queried,
    /// Its address is used, but no pointer can be made from the result.
    Compared,
    /// It goes where inference does not follow it: into memory, a composite or an integer.
    Escapes,
    /// The instruction is not known to work with a tag.
    Unknown,
}

/// The index of each word of `inst` that is a generic pointer, with its role. `function` holds `inst`.
pub(super) fn operands(module: &Module, function: Id, inst: Inst) -> SmallVec<[(usize, Role); 2]> {
    let mut found = SmallVec::new();
    let is_pointer =
        |id| is_generic(module, id) && module.def(id).is_some_and(|it| !it.is(Op::Function));
    if inst.from(1).iter().any(|&word| is_pointer(word)) && !module.is_debug(inst) {
        module.walk(inst, |field, words| match field {
            _ if !is_pointer(inst.word(words.start)) => {}
            Field::Id => found.push((words.start, role(module, function, inst, words.start))),
            Field::Opaque => found.push((words.start, Role::Unknown)),
            _ => {}
        });
    }
    found
}

fn role(module: &Module, function: Id, inst: Inst, word: usize) -> Role {
    use Op::*;
    let is_derived = matches!(inst.op(), Bitcast | CopyObject | Phi | Select);
    match inst.op() {
        _ if (is_derived || inst.is_access_chain()) && is_generic(module, inst.id()) => {
            Role::FlowsInto(inst.id())
        }
        ReturnValue if is_generic(module, function) => Role::FlowsInto(function),
        FunctionCall => parameter(module, inst, word).map_or(Role::Unknown, Role::FlowsInto),
        Store if word == 2 => Role::Escapes,
        Load | Store | CopyMemory | CopyMemorySized | GroupWaitEvents => Role::Accessed,
        LifetimeStart | LifetimeStop => Role::Accessed,
        SubgroupBlockReadINTEL | SubgroupBlockWriteINTEL => Role::Accessed,
        _ if inst.scope_word() == Some(word + 1) => Role::Accessed,
        _ if inst.scope_word().is_some() => Role::Escapes,
        ExtInst if module.set_of(inst) == Some(ExtSet::OpenCl) => {
            let is_printed = inst.number() == OpenclStd100Op::printf as u32 && word > 5;
            if is_printed { Role::Compared } else { Role::Accessed }
        }
        GenericCastToPtr | GenericCastToPtrExplicit | GenericPtrMemSemantics => Role::Queried,
        PtrEqual | PtrNotEqual | SizeOf => Role::Compared,
        ConvertPtrToU if is_only_compared(module, inst.id()) => Role::Compared,
        PtrDiff | ConvertPtrToU | Bitcast | Variable => Role::Escapes,
        CompositeConstruct | CompositeInsert | FunctionPointerCallINTEL => Role::Escapes,
        ConstantComposite | SpecConstantComposite | SpecConstantOp => Role::Escapes,
        _ => Role::Unknown,
    }
}

/// The generic parameter that gets the argument in this word of a call.
fn parameter(module: &Module, call: Inst, word: usize) -> Option<Id> {
    let callee = module.def(call.callee()).filter(|it| it.is(Op::Function))?;
    let head = module.range(callee.at + 1..module.len()).filter(|it| !module.is_debug(*it));
    let parameter = head.take_while(|it| it.is(Op::FunctionParameter)).nth(word.checked_sub(4)?)?;
    Some(parameter.id()).filter(|&id| is_generic(module, id))
}

fn is_only_compared(module: &Module, address: Id) -> bool {
    module
        .semantic_uses_of(address)
        .all(|it| (Op::IEqual..=Op::SLessThanEqual).contains(&it.inst.op()))
}
