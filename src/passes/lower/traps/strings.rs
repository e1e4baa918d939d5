//! Finds the string literals that a pointer may point to.

use rustc_hash::FxHashSet;
use spirv::Op;

use crate::builder::Value;
use crate::module::{Id, Inst, Module};

/// Bounds the search, and the code that tells the literals apart.
const MAX_SOURCES: usize = 64;

/// Each variable that holds a literal, with its text. The optimizer merges the calls of two
/// assertions, so the search follows phis, selects and parameters.
pub(super) fn possible_literals(module: &Module, pointer: Id) -> Vec<(Value, String)> {
    let (mut pending, mut seen, mut found) = (vec![pointer], FxHashSet::default(), Vec::new());
    while let Some(id) = pending.pop().filter(|_| seen.len() < MAX_SOURCES) {
        let Some(source) = module.def(module.uncast(id)).filter(|it| seen.insert(it.id())) else {
            continue;
        };
        match source.op() {
            Op::Phi => pending.extend(source.operands().iter().step_by(2)),
            Op::Select => pending.extend(source.operands().iter().skip(1)),
            Op::FunctionParameter => pending.extend(arguments_for(module, source)),
            _ => {
                let variable = Value { id: source.id(), ty: module.ty(source.type_id()) };
                found.extend(text_of(module, source.initializer()).map(|text| (variable, text)));
            }
        }
    }
    found
}

fn arguments_for<'m>(module: &'m Module, parameter: Inst) -> impl Iterator<Item = Id> + 'm {
    let before = module.range(0..parameter.at).rev();
    let index = before.clone().take_while(|it| !it.is(Op::Function));
    let index = index.filter(|it| it.is(Op::FunctionParameter)).count();
    let function = before.into_iter().find(|it| it.is(Op::Function)).map(Inst::id);
    let calls = function.into_iter().flat_map(|function| module.calls_of(function));
    calls.filter_map(move |call| call.arguments().get(index).copied())
}

fn text_of(module: &Module, constant: Id) -> Option<String> {
    let array = module.def(constant).filter(|it| it.is(Op::ConstantComposite))?;
    let bytes = array.operands().iter().map(|&id| u8::try_from(module.constant(id)?).ok());
    let bytes: Vec<u8> = bytes.take_while(|&byte| byte != Some(0)).collect::<Option<_>>()?;
    Some(String::from_utf8_lossy(&bytes).into())
}
