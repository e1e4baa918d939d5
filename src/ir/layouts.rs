//! Keeps the types that the producer is not to see out of local variables, addresses and the
//! attributes of parameters.

use super::context::IrContext;
use super::pass::{Pass, Role};
use super::prepare::drop_idle_casts;
use super::stand_in::StandIn;
use crate::diagnostic::Result;
use crate::llvm::{Ir, Shape, Type, Value, opcode};

pub(crate) const PASS: Pass = Pass::prepare("layouts", |cx| !cx.retypes().is_empty(), run);

/// Producers deduce what each pointer points to, and sometimes contradict themselves.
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
    let unfit = cx.unfit();
    let replaces = |ty: Type| unfit.in_memory(ty);
    let stand_in = StandIn { ir, replaces: &replaces };
    let code = Vec::from_iter(ir.functions().flat_map(Value::instructions));
    for &instruction in &code {
        let Some(ty) = instruction.object_type().filter(|&ty| replaces(ty)) else { continue };
        let at = ir.before(instruction);
        let new = match instruction.opcode() {
            Some(opcode::ALLOCA) => {
                let variable = at.alloca(stand_in.of_type(ty), instruction.alignment());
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
            let align = owner.alignment_of(index).unwrap_or(ir.align_of(ty));
            // A variadic argument has others right behind it.
            let new =
                if ir.size_of(ty) == 0 { ir.structure(&[], true) } else { stand_in.of_type(ty) };
            owner.set_pointee_of(index, name, new, align);
            ir.note_change();
        }
    }
    drop_idle_casts(ir);
    Ok(())
}

/// The address that a `getelementptr` into a `ty` gives.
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
