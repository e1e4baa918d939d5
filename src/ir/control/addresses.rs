//! Numbers that stand for the addresses of functions and labels.

use crate::llvm::{Cursor, Ir, Kind, Value, opcode};

/// Has the commit replace a function or a label, and each constant cast of it, with `number`.
///
/// The casts go too, because a device may change an address that moves to another address space.
pub(super) fn replace(ir: &Ir, address: Value, number: u32) {
    for cast in address.users().into_iter().filter(|&it| it.is(Kind::Expression) && is_cast(it)) {
        replace(ir, cast, number);
    }
    let new = match address.ty().space() {
        Some(_) => ir.size_type().number(number).as_pointer(address.ty()),
        None => address.ty().number(number),
    };
    if address.is_global() { ir.replace(address, new) } else { ir.replace_constant(address, new) }
}

/// The number in a pointer. A cast between address spaces at run time keeps these 32 bits.
pub(super) fn number_in<'ir>(at: &Cursor<'ir>, pointer: Value<'ir>) -> Value<'ir> {
    let address = at.reinterpret(uncast(pointer), at.ir.size_type());
    at.resize(address, at.ir.int(32), opcode::ZEXT)
}

/// The pointer that a pointer was cast from.
pub(super) fn uncast(pointer: Value<'_>) -> Value<'_> {
    /// Unreachable code may cast a pointer to itself.
    const MAX_STEPS: usize = 8;
    let sources = std::iter::successors(Some(pointer), |&it| is_cast(it).then(|| it.operand(0)));
    sources.take(MAX_STEPS).last().unwrap_or(pointer)
}

fn is_cast(value: Value) -> bool {
    let casts = [opcode::BITCAST, opcode::ADDRESS_SPACE_CAST, opcode::PTR_TO_INT];
    value.opcode().is_some_and(|it| casts.contains(&it)) && value.operand(0).ty().space().is_some()
}
