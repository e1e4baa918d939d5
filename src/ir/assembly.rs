//! Removes empty inline assembly, which programs use as an optimization barrier.
//!
//! Producers refuse all inline assembly. Each output is replaced by the input that is tied to it,
//! and a memory clobber by a single-thread fence.
//!
//! ```text
//! %y = call i32 asm "", "=r,0"(i32 %x)   =>   (uses of %y get %x)
//! ```

use super::context::IrContext;
use super::detect::is_empty_assembly;
use super::pass::Pass;
use super::quirks::Quirks;
use super::{atomics, placeholder};
use crate::diagnostic::Result;
use crate::llvm::{Access, Cursor, Ir, Shape, Type, Value, opcode};
use crate::marker::Facts;

pub(crate) const PASS: Pass =
    Pass::prepare("empty-assembly", |cx| cx.is_affected_by(Quirks::EMPTY_ASSEMBLY), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let code =
        cx.affected_functions(ir, Quirks::EMPTY_ASSEMBLY).into_iter().flat_map(Value::instructions);
    for call in Vec::from_iter(code.filter(|&it| is_empty_assembly(it))) {
        let (at, mut results) = (ir.before(call), Vec::new());
        if may_touch_memory(call) {
            let facts = atomics::facts(["acq_rel"], Some("singlethread".into()));
            atomics::write_fence(&at, call, facts);
        }
        let mut types =
            if call.ty().is_aggregate() { call.ty().members() } else { vec![call.ty()] }
                .into_iter();
        for Output { place, tied } in outputs(call) {
            match (place, tied) {
                (Some(place), Some(value)) => {
                    at.store(through_register(&at, value, value.ty()), place, 0, Access::aligned(1))
                }
                (Some(_), None) => {}
                (None, _) => results.extend(
                    types
                        .next()
                        .map(|ty| tied.map_or(ty.null(), |it| through_register(&at, it, ty))),
                ),
            }
        }
        match results[..] {
            [] => ir.erase(call),
            [result] if !call.ty().is_aggregate() => ir.replace(call, result),
            _ => ir.replace(call, at.pack(call.ty(), &results)),
        }
    }
    Ok(())
}

/// Whether assembly clobbers memory or has an operand in it. Accesses must not move across that.
fn may_touch_memory(call: Value) -> bool {
    let constraints = call.assembly().unwrap_or_default().1;
    constraints.split(',').any(|it| it == "~{memory}" || it.contains('*'))
}

struct Output<'ir> {
    /// The address of an indirect output. `None` if the output is a result of the call.
    place: Option<Value<'ir>>,
    /// The input that shares its register. Without one, the output is undefined.
    tied: Option<Value<'ir>>,
}

fn outputs(call: Value<'_>) -> Vec<Output<'_>> {
    let constraints = call.assembly().unwrap_or_default().1;
    let (mut outputs, mut args) = (Vec::new(), call.arguments().into_iter());
    for constraint in constraints.split(',').filter(|it| !it.starts_with('~')) {
        match constraint.strip_prefix('=') {
            Some(rest) => outputs.push(Output {
                place: rest.contains('*').then(|| args.next()).flatten(),
                tied: None,
            }),
            None => {
                let (input, number) =
                    (args.next(), constraint.split('|').next().and_then(|it| it.parse().ok()));
                if let Some(output) = number.and_then(|it: usize| outputs.get_mut(it)) {
                    output.tied = input;
                }
            }
        }
    }
    outputs
}

/// Reinterprets `value` as `ty`. A float gets an arithmetic fence, so that the assembly remains a
/// barrier to fast math.
fn through_register<'ir>(at: &Cursor<'ir>, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    let value = match (value.ty().shape(), ty.shape()) {
        (Shape::Int(_), Shape::Int(_)) => at.resize(value, ty, opcode::ZEXT),
        _ => at.reinterpret(value, ty),
    };
    if !matches!(ty.lane().shape(), Shape::Float(_)) {
        return value;
    }
    let fence =
        placeholder::declare(at.ir, "llvm.arithmetic.fence", &Facts::default(), ty, &[value]);
    at.call(fence, &[value])
}
