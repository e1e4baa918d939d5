//! Splits the arrays of an initializer that have more elements than one instruction can list.
//!
//! Such an array becomes rows of a fixed length and a remainder, which has the same layout. The
//! variable is rebuilt with that type, and its uses get a cast.
//!
//! ```text
//! [70000 x i8]   =>   { [2 x [32768 x i8]], [4464 x i8] }
//! ```

use super::context::IrContext;
use super::detect::{has_long_array, is_long_array, is_too_long};
use super::pass::Pass;
use super::quirks::Quirks;
use crate::diagnostic::Result;
use crate::llvm::{Ir, Shape, Type, Value};

const ROW: u32 = 1 << 15;

pub(crate) const PASS: Pass = Pass::prepare(
    "long-arrays",
    |cx| cx.is_affected_by(Quirks::LONG_ARRAYS) && !cx.target.enables("SPV_INTEL_long_composites"),
    run,
);

fn run(ir: &Ir, _: &IrContext) -> Result<()> {
    for old in Vec::from_iter(ir.variables()) {
        let too_long = old.initializer().filter(|&it| is_too_long(it));
        if let (Some(constant), Some(space)) = (too_long, old.ty().space())
            && let Some(split) = split_constant(ir, constant)
        {
            let align = old.alignment().max(ir.align_of(constant.ty()));
            let new = ir.variable_for(old, split.ty(), space, align);
            ir.initialize(new, split);
            ir.replace(old, new.as_pointer(old.ty()));
        }
    }
    Ok(())
}

fn split_type<'ir>(ir: &'ir Ir, ty: Type<'ir>) -> Type<'ir> {
    if !has_long_array(ty) {
        return ty;
    }
    let parts = Vec::from_iter(ty.parts().into_iter().map(|it| split_type(ir, it)));
    match ty.shape() {
        Shape::Array(length) if is_long_array(ty) => {
            let (rows, rest) = (parts[0].array(ROW).array(length / ROW), length % ROW);
            if rest == 0 { rows } else { ir.structure(&[rows, parts[0].array(rest)], false) }
        }
        Shape::Array(length) => parts[0].array(length),
        // A struct that is aligned to one byte has no padding, whether or not it is packed.
        _ => ir.structure(&parts, ir.align_of(ty) == 1),
    }
}

fn split_constant<'ir>(ir: &'ir Ir, constant: Value<'ir>) -> Option<Value<'ir>> {
    let ty = split_type(ir, constant.ty());
    if ty == constant.ty() {
        return Some(constant);
    } else if constant.is_null() {
        return Some(ty.null());
    }
    let members = constant.members()?.into_iter().map(|it| split_constant(ir, it));
    let members: Vec<Value> = members.collect::<Option<_>>()?;
    if !is_long_array(constant.ty()) {
        return Some(ty.composite(&members));
    }
    let array = |items: &[Value<'ir>]| items[0].ty().array(items.len() as u32).composite(items);
    let rows = members.chunks_exact(ROW as usize);
    let (rest, rows) = (rows.remainder(), array(&Vec::from_iter(rows.map(array))));
    Some(if rest.is_empty() { rows } else { ty.composite(&[rows, array(rest)]) })
}
