//! The size of a shader's buffer or push constants, as its decorations alone give it.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

use crate::module::{Id, Module};

/// The end of the last byte of each type whose decorations place all of its parts.
pub(super) fn sizes(module: &Module) -> FxHashMap<Id, u64> {
    use Op::*;
    let pointers = module.find_any([TypePointer, TypeUntypedPointerKHR]);
    let pointer_size = super::pointer_size(module).into();
    let mut sizes = FxHashMap::from_iter(pointers.map(|pointer| (pointer.id(), pointer_size)));
    let ops = [TypeInt, TypeFloat, TypeVector, TypeArray, TypeRuntimeArray, TypeStruct];
    for ty in module.find_any(ops) {
        let size = || match ty.op() {
            TypeVector => u64::checked_mul(*sizes.get(&ty.element_type())?, ty.lanes().into()),
            TypeArray => {
                let stride = module.decoration(ty.id(), Decoration::ArrayStride)?;
                module.default_value(ty.operand(1))?.checked_mul(stride.decoration_value().into())
            }
            TypeStruct => (0..).zip(ty.operands()).try_fold(0, |end, (index, &member)| {
                Some(member_end(module, &sizes, ty.id(), index, member)?.max(end))
            }),
            TypeRuntimeArray => Some(0),
            _ => Some((ty.width() / 8).into()),
        };
        sizes.extend(size().map(|size| (ty.id(), size)));
    }
    sizes
}

fn member_end(
    module: &Module,
    sizes: &FxHashMap<Id, u64>,
    parent: Id,
    index: u32,
    ty: Id,
) -> Option<u64> {
    let value = |decoration| {
        Some(u64::from(module.member_decoration(parent, index, decoration)?.decoration_value()))
    };
    // A matrix has no size of its own: its stride and its order are decorations of the member.
    let size = match module.def(ty).filter(|it| it.is(Op::TypeMatrix)) {
        Some(matrix) => {
            let (rows, columns) = (module.def(matrix.operand(0))?.lanes(), matrix.operand(1));
            let vectors = if value(Decoration::RowMajor).is_some() { rows } else { columns };
            value(Decoration::MatrixStride)? * u64::from(vectors)
        }
        None => *sizes.get(&ty)?,
    };
    value(Decoration::Offset)?.checked_add(size)
}
