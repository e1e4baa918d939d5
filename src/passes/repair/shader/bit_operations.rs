//! Rewrites bit counts, searches and fields of other widths than 32, which Vulkan forbids.
//!
//! ```text
//! before                        after
//! %n = OpBitCount %u64 %x       %n = the sum of OpBitCount for each half of %x
//! ```

use spirv::{GlslStd450Op as Glsl, Op};

use crate::builder::{Builder, Value};
use crate::module::{ExtSet, Inst, Kind, Module};
use crate::passes::repair::{Context, Repair};
use crate::target::Target;

pub(crate) const REPAIR: Repair = Repair {
    name: "bit-operations",
    defect: "a shader counts, finds, reverses or extracts the bits of an integer that does not have 32",
    cure: "it works on each 32 bits, or by shifts",
    basis: "Vulkan 10824 and GLSL.std.450: these instructions take only 32-bit integers.",
    run,
};

fn run(cx: &mut Context) {
    use Op::*;
    let module = cx.module;
    if !cx.is_for_vulkan() {
        return;
    }
    let all = module.find_any([
        BitCount,
        BitReverse,
        BitFieldInsert,
        BitFieldSExtract,
        BitFieldUExtract,
        ExtInst,
    ]);
    let mut faulty = all.filter(|&inst| is_faulty(module, inst)).peekable();
    if faulty.peek().is_none() {
        return;
    }
    let b = Builder::new(module, cx.target);
    for site in module.sites(faulty) {
        if let Some(value) = b.before(site, || rewrite(&b, site.inst)) {
            b.substitute(site.inst, Some(value));
            cx.repaired(site.inst, "an instruction on bits takes an integer that does not have 32");
        }
    }
    cx.rewritten = Some(b.finish());
}

fn is_faulty(module: &Module, inst: Inst) -> bool {
    let base = match module.set_of(inst) {
        None => inst.operand(0),
        Some(ExtSet::Glsl)
            if matches!(Glsl::from_u32(inst.number()), Some(Glsl::FindUMsb | Glsl::FindSMsb)) =>
        {
            inst.operand(2)
        }
        Some(_) => return false,
    };
    module
        .type_of(base)
        .is_some_and(|ty| matches!(ty.kind, Kind::Int(bits @ ..=Target::WIDEST) if bits != 32))
}

fn rewrite(b: &Builder, inst: Inst) -> Option<Value> {
    let ty = Some(b.ty(inst.type_id())).filter(|it| it.is_int())?;
    let value = match inst.op() {
        Op::ExtInst => b.find_bit(Glsl::from_u32(inst.number())?, b.value(inst.operand(2))?)?,
        op => b.bit_operation(op, &b.values(inst.operands())?)?,
    };
    // A count is small, and a search may give -1.
    Some(b.sext(value, ty))
}
