//! Removes illegal types from `alloca`, `getelementptr` and parameter attributes.
//!
//! Allocations and attributes get a storage type with the same layout (see `storage.rs`), and
//! address computations become byte offsets.
//!
//! ```text
//! alloca <5 x float>                        =>   alloca [8 x float], align 32
//! getelementptr <5 x float>, ptr %p, i64 2  =>   getelementptr i8, ptr %p, i64 64
//! ```

use super::context::IrContext;
use super::pass::{Pass, Role};
use super::prepare::remove_dead_casts;
use super::storage::Storage;
use crate::diagnostic::Result;
use crate::llvm::{Ir, Shape, Type, Value, opcode};

pub(crate) const PASS: Pass = Pass::prepare("layouts", |cx| !cx.type_quirks().is_empty(), run);

/// A retry that computes addresses in bytes, since producers sometimes infer conflicting pointee
/// types.
pub(crate) const IN_BYTES: Pass = Pass {
    name: "addresses-in-bytes",
    role: Role::Retry { loss: None },
    is_due: |cx| !cx.target.takes_intrinsics(),
    run: all_in_bytes,
};

fn all_in_bytes(ir: &Ir, _: &IrContext) -> Result<()> {
    let is_address =
        |it: &Value| it.has_opcode(opcode::GET_ELEMENT_PTR) && it.ty().space().is_some();
    for address in Vec::from_iter(ir.functions().flat_map(Value::instructions).filter(is_address)) {
        if let Some(ty) =
            address.object_type().filter(|ty| ty.is_aggregate() || ty.space().is_some())
        {
            ir.replace(
                address,
                ir.before(address).reinterpret(in_bytes(ir, address, ty), address.ty()),
            );
        }
    }
    Ok(())
}

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let illegal = cx.illegal();
    let replaces = |ty: Type| illegal.in_memory(ty);
    let storage = Storage { ir, replaces: &replaces };
    let code = Vec::from_iter(ir.functions().flat_map(Value::instructions));
    for &instruction in &code {
        let Some(ty) = instruction.object_type().filter(|&ty| replaces(ty)) else { continue };
        let at = ir.before(instruction);
        let new = match instruction.opcode() {
            Some(opcode::ALLOCA) => {
                let variable = at.alloca(storage.of_type(ty), instruction.alignment());
                ir.set_operand(variable, 0, instruction.operand(0));
                variable
            }
            _ if instruction.ty().space().is_none() => continue,
            _ => in_bytes(ir, instruction, ty),
        };
        ir.replace(instruction, at.reinterpret(new, instruction.ty()));
    }
    for owner in ir.functions().chain(code.into_iter().filter(|it| it.is_call())) {
        // A typed pointer would have to change with its attribute.
        let pointees = owner.pointees().into_iter().filter(|_| !ir.has_typed_pointers());
        for (index, name, ty) in pointees.filter(|it| replaces(it.2)) {
            let align = ir.align_of_pointee(owner, index, ty);
            // An empty type must stay empty here, since variadic arguments follow each other
            // directly.
            let new =
                if ir.size_of(ty) == 0 { ir.structure(&[], true) } else { storage.of_type(ty) };
            owner.set_pointee_of(index, name, new, align);
            ir.note_change();
        }
    }
    remove_dead_casts(ir);
    Ok(())
}

/// Rewrites a `getelementptr` with source type `ty` as a byte offset.
fn in_bytes<'ir>(ir: &'ir Ir, address: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    let (at, size) = (ir.before(address), ir.size_type());
    let (mut around, mut sum) = (ty.array(1), size.null());
    for index in address.operands().skip(1) {
        let offset;
        (offset, around) = match around.shape() {
            Shape::Struct => {
                let (offset, member) = ir.fields(around)[index.bits().unwrap_or(0) as usize];
                (size.number(offset), member)
            }
            _ => {
                let (element, index) = (around.parts()[0], at.resize(index, size, opcode::SEXT));
                (at.binary(opcode::MUL, index, size.number(ir.size_of(element))), element)
            }
        };
        if !offset.is_null() {
            sum = if sum.is_null() { offset } else { at.binary(opcode::ADD, sum, offset) };
        }
    }
    at.moved(address.operand(0), sum)
}
