//! Refuses constant access chains whose indices do not lead to their result type.
//!
//! A producer may write an offset in bytes where SPIR-V counts elements, and the module does not
//! tell which was meant. The check follows the indices from the base's pointee type, and compares
//! where they end with the result's pointee type.
//!
//! ```text
//! %p = OpSpecConstantOp %ptr_uchar PtrAccessChain %ints %four    ; leads to an int: refused
//! ```

use spirv::Op;

use crate::diagnostic::{Code, Diagnostic, Error, Result, demangle};
use crate::module::{Id, Inst, Module, Symbols};
use crate::passes::pass::{Context, Pass};

/// It runs before the repairs, which could make such a module valid.
pub(in crate::passes) const PASS: Pass =
    Pass { name: "check-addresses", is_due: |module, _| module.has(Op::SpecConstantOp), run };

fn run(module: &mut Module, _: &mut Context) -> Result<()> {
    let symbols = Symbols::new(module);
    let faults = module
        .find(Op::SpecConstantOp)
        .filter(|&it| has_consistent_type(module, it) == Some(false));
    let faults = faults.map(|chain| {
        let base = module.uncast(chain.operand(1));
        let name = symbols.name(base).map_or(format!("%{base}"), |it| format!("`{}`", demangle(&it)));
        let message = format!(
            "the types of %{}, a constant access chain into {name}, do not add up",
            chain.id()
        );
        Diagnostic::error(Code::Address, message)
            .note("its producer may have meant an offset in bytes, which a runtime counts in elements")
            .help("build the module through `spirv-mend cc` or `spirv-mend emit`")
    });
    Error::unless_empty(faults.collect())
}

/// Whether an access chain ends at the type that its result points to. `None` for any other
/// constant, for untyped pointers, and where the address is that of the base whatever the types.
fn has_consistent_type(module: &Module, chain: Inst) -> Option<bool> {
    let indices = chain.operands().get(2..)?;
    let path = match Op::from_u32(chain.operation())? {
        Op::AccessChain | Op::InBoundsAccessChain => indices,
        Op::PtrAccessChain | Op::InBoundsPtrAccessChain => indices.get(1..)?,
        _ => return None,
    };
    indices.iter().find(|&&index| module.constant(index) != Some(0))?;
    let start = module.pointee(module.type_of(chain.operand(1))?)?;
    let stated = module.pointee(module.ty(chain.type_id()))?;
    let end = path.iter().try_fold(start.id, |ty, &index| {
        // An index may lie past the end of an array, and need not be known.
        let is_struct = module.def(ty)?.is(Op::TypeStruct);
        let index = if is_struct { module.constant(index)?.try_into().ok()? } else { 0 };
        module.member_at(ty, &[index])
    });
    Some(end.is_some_and(|end| are_same_type(module, end, stated.id)))
}

/// Some producers declare a type twice.
fn are_same_type(module: &Module, a: Id, b: Id) -> bool {
    let declaration = |ty| module.def(ty).map(|def| (def.op(), def.operands()));
    declaration(a) == declaration(b)
}
