//! Makes private pointers generic, in a module with flat pointers.
//!
//! Front ends for other targets use address space 0 for all memory, but in SPIR-V it is private
//! memory. A module has flat pointers if it casts another address space to 0. Every private
//! pointer then becomes generic, and each `alloca` is cast.
//!
//! ```text
//! %p = addrspacecast ptr addrspace(1) %g to ptr   =>   %p = addrspacecast ... to ptr addrspace(4)
//! load i32, ptr %p                                     load i32, ptr addrspace(4) %p
//! ```

use super::driver::{self, Parts, Scheme, Site};
use crate::diagnostic::Result;
use crate::ir::context::IrContext;
use crate::ir::pass::Pass;
use crate::ir::quirks::Quirks;
use crate::ir::{by_value, calls, memory, placeholder};
use crate::llvm::{Cursor, Ir, Kind, Place, Space, Type, Value, opcode};
use crate::names::symbol;

pub(crate) const PASS: Pass =
    Pass::prepare("generic-pointers", |cx| cx.is_affected_by(Quirks::PRIVATE_CASTS), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    ir.definitions().into_iter().for_each(|function| driver::run(ir, function, &Pointers(cx)));
    Ok(())
}

struct Pointers<'a>(&'a IrContext<'a>);

fn generic(ty: Type<'_>) -> Type<'_> {
    if ty.space() == Some(Space::PRIVATE) { ty.moved_to(Space::GENERIC) } else { ty }
}

impl<'ir> Scheme<'ir> for Pointers<'_> {
    fn splits(&self, ty: Type<'ir>) -> bool {
        ty.space() == Some(Space::PRIVATE)
    }

    fn part_types(&self, ty: Type<'ir>) -> Vec<Type<'ir>> {
        vec![generic(ty)]
    }

    fn split(&self, at: &Cursor<'ir>, whole: Value<'ir>) -> Parts<'ir> {
        vec![self.join(at, generic(whole.ty()), &[whole])]
    }

    fn join(&self, at: &Cursor<'ir>, ty: Type<'ir>, parts: &[Value<'ir>]) -> Value<'ir> {
        match parts[0] {
            part if part.ty() == ty => part,
            part if part.is_null() => ty.null(),
            part => at.reinterpret(part, ty),
        }
    }

    fn rewrite(
        &self,
        site @ &Site { instruction, ref at, .. }: &Site<'_, 'ir>,
    ) -> Option<Parts<'ir>> {
        let (ty, part) = (generic(instruction.ty()), |index| site.operand(index)[0]);
        let args = || Vec::from_iter((0..instruction.arguments().len()).map(part));
        Some(vec![match instruction.opcode()? {
            opcode::LOAD => at.load(ty, part(0), 0, instruction.access()?),
            opcode::STORE => {
                at.store(part(0), part(1), 0, instruction.access()?);
                return Some(Vec::new());
            }
            opcode::ATOMIC_RMW | opcode::COMPARE_EXCHANGE => {
                at.ir.set_operand(instruction, 0, part(0));
                return None;
            }
            opcode::CALL if instruction.callee().is_some_and(|it| self.0.has_rule(it)) => {
                call(site, ty, &args())?
            }
            opcode::CALL => {
                for (index, ..) in instruction.pointees().into_iter().filter(|it| it.1 == "byval") {
                    if !memory::is_private(instruction.operand(index)) {
                        by_value::pass_copy(at.ir, instruction, index, part(index));
                    }
                }
                return None;
            }
            opcode::ALLOCA => return None,
            _ => at.like(instruction, ty, &args())?,
        }])
    }
}

/// Rewrites a call that has a rule. Rules accept pointers of any address space.
fn call<'ir>(
    &Site { instruction, ref at, .. }: &Site<'_, 'ir>,
    ty: Type<'ir>,
    args: &[Value<'ir>],
) -> Option<Value<'ir>> {
    let callee = instruction.callee().filter(|_| !memory::is_lifetime(instruction))?;
    let name = placeholder::read(callee).0;
    if !instruction.operands().any(|it| !it.is(Kind::Function) && it.ty() != generic(it.ty()))
        && ty == instruction.ty()
    {
        return None;
    }
    at.ir.erase_unused(callee);
    if !symbol::is_intrinsic(&callee.name()) || !name.contains(".p0") {
        return Some(placeholder::call(
            at,
            instruction,
            &name,
            calls::facts_of(instruction).0,
            ty,
            args,
        ));
    }
    let call = placeholder::call_intrinsic(at, &name.replace(".p0", ".p4"), ty, args)?;
    for place in (0..args.len()).map(Place::Parameter) {
        call.copy_attributes(place, instruction, place);
    }
    Some(call)
}
