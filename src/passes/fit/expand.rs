//! `--expand`: replaces valid instructions that some drivers refuse.
//!
//! `OpCopyMemorySized` is lowered as `memcpy` is, or as `memset` if its source is constant zeros. A
//! shader cannot have that instruction, so there the pass runs without the option. Extended
//! arithmetic becomes the plain operation, and a second one for the carry or the high half.
//!
//! ```text
//! %r = OpIAddCarry %pair %x %y   =>   %sum = OpIAdd %u32 %x %y
//!                                     %carry = OpULessThan %bool %sum %x
//!                                     %r = the pair of %sum and %carry as an integer
//! ```

use spirv::{Decoration, Op, OpenclStd100Op as Cl, StorageClass};

use crate::builder::{Access, Builder, Value};
use crate::diagnostic::{Action, Code, Diagnostic, Error, Result};
use crate::module::{Id, IdSet, Inst, Module, Symbols};
use crate::passes::pass::{Context, Pass};
use crate::rules::memory::{self, Region};
use crate::target::Support;

/// Gives the value for the instruction's uses, if it has a result, or the reason why it cannot.
type Expansion<'a> = &'a dyn Fn(&Builder, Inst) -> Result<Option<Value>, String>;

const MALFORMED: &str = "has operands that plain instructions cannot carry";

pub(in crate::passes) const COPIES: Pass = Pass {
    name: "expand-copy-memory-sized",
    is_due: |module, cx| {
        !cx.target.supports(Support::SIZED_COPIES) && module.has(Op::CopyMemorySized)
    },
    run: |module, cx| {
        let zeros = constant_zeros(module);
        let expansion =
            |b: &Builder, inst: Inst| copy(b, inst, &zeros).ok_or(MALFORMED)?.map(|()| None);
        replace_all(module, cx, "copy-memory-sized", [Op::CopyMemorySized], &expansion)
    },
};

pub(in crate::passes) const EXTENDED_ARITHMETIC: Pass = Pass {
    name: "expand-extended-arithmetic",
    is_due: |_, cx| !cx.target.supports(Support::EXTENDED_ARITHMETIC),
    run: |module, cx| {
        let ops = [Op::IAddCarry, Op::ISubBorrow, Op::UMulExtended, Op::SMulExtended];
        replace_all(module, cx, "extended-arithmetic", ops, &|b, inst| {
            Ok(Some(extended(b, inst).ok_or(MALFORMED)?))
        })
    },
};

fn replace_all<const N: usize>(
    module: &mut Module,
    cx: &mut Context,
    rule: &str,
    ops: [Op; N],
    expansion: Expansion,
) -> Result<()> {
    let (b, symbols) = (Builder::new(module, cx.target), Symbols::new(module));
    let mut faults = Vec::new();
    for site in module.sites(module.find_any(ops)) {
        let subject = format!("Op{:?}", site.inst.op());
        let expanded = b.before(site, || expansion(&b, site.inst));
        match b.take_refusal().map_or(expanded, Err) {
            Ok(value) => {
                b.substitute(site.inst, value);
                let rewrite = symbols.rewrite(Action::Expanded, rule, &subject, site);
                let fault = format!("the module has an {subject}, which its target lacks");
                let fault = Diagnostic::error(Code::Leftover, fault).about(&subject);
                cx.log.rewrites.push(rewrite.curing(fault));
            }
            Err(reason) => {
                let message = format!("expanding {subject} failed: it {reason}");
                faults.push(
                    symbols.locate(Diagnostic::error(Code::Unsupported, message).about(rule), site),
                );
            }
        }
    }
    Error::unless_empty(faults)?;
    module.commit(b.finish())
}

fn copy(b: &Builder, inst: Inst, zeros: &IdSet) -> Option<Result<(), String>> {
    let [target, source, length] =
        [inst.pointer(), inst.copy_source(), inst.copy_size()].map(|id| b.value(id));
    let (target, source) =
        (target.filter(|it| it.ty.is_pointer())?, source.filter(|it| it.ty.is_pointer())?);
    let length = length.filter(|it| it.ty.is_int() && it.ty.lanes == 1)?;
    // One group of memory operands serves both sides; a second one is the source's.
    let (write, rest) = Access::parse(inst.memory_operands())?;
    let read = if rest.is_empty() { write } else { Access::parse(rest)?.0 };
    let target = Region { start: target, access: write };
    if zeros.contains(b.module.uncast(source.id))
        && !read.flags.contains(spirv::MemoryAccess::VOLATILE)
    {
        Some(memory::fill(b, target, b.word(0), length))
    } else {
        Some(memory::copy(b, target, Region { start: source, access: read }, length))
    }
}

/// The read-only variables whose every byte is zero.
fn constant_zeros(module: &Module) -> IdSet {
    let decorated = |decoration| module.decorations(decoration).map(Inst::target);
    let read_only = IdSet::of(module.bound(), decorated(Decoration::Constant));
    let mut zeros = IdSet::new(module.bound());
    let ops = [
        Op::ConstantNull,
        Op::Constant,
        Op::ConstantComposite,
        Op::Variable,
        Op::UntypedVariableKHR,
    ];
    for inst in module.find_any(ops) {
        let id: Id = inst.id();
        let is_zero = match inst.op() {
            Op::ConstantComposite => inst.operands().iter().all(|&part| zeros.contains(part)),
            _ if inst.is_variable() => {
                let is_constant = inst.storage_class() == StorageClass::UniformConstant as u32;
                (is_constant || read_only.contains(id))
                    && zeros.contains(inst.initializer())
                    && module.def(inst.initializer()).is_some_and(|it| !it.is_variable())
            }
            _ => inst.operands().iter().all(|&word| word == 0),
        };
        if is_zero {
            zeros.insert(id);
        }
    }
    zeros
}

fn extended(b: &Builder, inst: Inst) -> Option<Value> {
    let (x, y) = (b.value(inst.operand(0)).filter(|x| x.ty.is_int())?, b.value(inst.operand(1))?);
    let parts = match inst.op() {
        Op::IAddCarry => {
            let sum = b.add(x, y);
            [sum, b.zext(b.ult(sum, x), x.ty)]
        }
        Op::ISubBorrow => [b.sub(x, y), b.zext(b.ult(x, y), x.ty)],
        Op::UMulExtended => [b.mul(x, y), b.opencl(Cl::u_mul_hi, x.ty, &[x, y])],
        _ => [b.mul(x, y), b.opencl(Cl::s_mul_hi, x.ty, &[x, y])],
    };
    Some(b.compose(b.ty(inst.type_id()), parts))
}
