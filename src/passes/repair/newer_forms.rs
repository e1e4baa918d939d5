//! Rewrites instructions that need SPIR-V 1.4 when the target's version is lower.
//!
//! Selects and logical copies of composites are done member by member. A copy with two sets of
//! memory operands gets one that covers both. Pointers are compared as integers.
//!
//! ```text
//! before                            after
//! %same = OpPtrEqual %bool %p %q    %a = OpConvertPtrToU %ulong %p
//!                                   %b = OpConvertPtrToU %ulong %q
//!                                   %same = OpIEqual %bool %a %b
//! ```

use spirv::Op;

use super::{Context, Repair};
use crate::builder::{Access, Builder, Value};
use crate::module::{Inst, Kind, Module, Type, Version, encode};
use crate::target::since;

pub(crate) const REPAIR: Repair = Repair {
    name: "newer-forms",
    defect: "a select, a copy or a comparison of pointers needs SPIR-V 1.4, which is over the limit",
    cure: "selects and logical copies go by lanes or members, a copy gets one set of memory operands, \
        and pointers are compared as integers",
    basis: "SPIR-V: these forms came with version 1.4.",
    run,
};

const SINCE: Version = Version::new(1, 4);

/// The most members, at any depth, that a composite is split into.
const MAX_MEMBERS: u32 = 1024;

fn find(module: &Module) -> impl Iterator<Item = Inst<'_>> {
    use Op::*;
    let all = module.find_any([
        Select,
        CopyMemory,
        CopyMemorySized,
        CopyLogical,
        PtrEqual,
        PtrNotEqual,
        PtrDiff,
    ]);
    all.take_while(|_| module.version() < SINCE)
        .filter(|&inst| since::of_instruction(module, inst) == SINCE)
}

fn run(cx: &mut Context) {
    let module = cx.module;
    if cx.target.max_version() >= SINCE || find(module).next().is_none() {
        return;
    }
    let b = Builder::new(module, cx.target);
    for site in module.sites(find(module)) {
        let inst = site.inst;
        let rewritten = match inst.op() {
            Op::Select => b.before(site, || select(&b, inst)),
            Op::CopyLogical => b.before(site, || copy_logically(&b, inst)),
            Op::CopyMemory | Op::CopyMemorySized => copy(&b, inst),
            _ => b.before(site, || compare_pointers(&b, inst)),
        };
        if rewritten.is_some() {
            let limit = cx.target.max_version();
            cx.repaired(
                inst,
                format!(
                    "Op{:?} needs SPIR-V {SINCE}, which is over the limit of {limit}",
                    inst.op()
                ),
            );
        }
    }
    cx.edits = b.finish().edits;
}

fn copy(b: &Builder, inst: Inst) -> Option<()> {
    let (write, rest) = Access::parse(inst.memory_operands())?;
    let (read, _) = Access::parse(rest)?;
    let both = Access { align: write.align.min(read.align), flags: write.flags | read.flags };
    let head = &inst.words[1..inst.words.len() - inst.memory_operands().len()];
    b.replace(inst, &encode(inst.op(), &[head, &both.words()].concat()));
    Some(())
}

/// Needs physical addressing, since logical pointers cannot be converted to integers.
fn compare_pointers(b: &Builder, inst: Inst) -> Option<()> {
    let [x, y] = [0, 1].map(|index| b.value(inst.operand(index)).filter(|it| it.ty.is_pointer()));
    let (x, y, ty) = (x.filter(|_| b.target.has_addresses())?, y?, b.ty(inst.type_id()));
    let (first, second) = (b.address(x), b.address(y));
    let result = match inst.op() {
        Op::PtrEqual => b.eq(first, second),
        Op::PtrNotEqual => b.ne(first, second),
        // Untyped pointers differ by bytes.
        _ if b.module.pointee(x.ty).is_none() => b.sext(b.sub(first, second), ty),
        _ => {
            let next = b.op(Op::PtrAccessChain, x.ty, &[x, b.int(first.ty, 1)]);
            let stride = b.sub(b.address(next), first);
            b.sext(b.op(Op::SDiv, first.ty, &[b.sub(first, second), stride]), ty)
        }
    };
    b.substitute(inst, Some(result));
    Some(())
}

fn copy_logically(b: &Builder, inst: Inst) -> Option<()> {
    let (source, ty) = (b.value(inst.operand(0))?, b.ty(inst.type_id()));
    b.match_logically(source.ty, ty).then(|| b.substitute(inst, Some(b.copy_logically(source, ty))))
}

fn select(b: &Builder, inst: Inst) -> Option<()> {
    let [condition, yes, no] = [0, 1, 2].map(|index| b.value(inst.operand(index)));
    let (condition, yes, no) = (condition.filter(|it| it.ty.is_bool())?, yes?, no?);
    let mut budget = MAX_MEMBERS;
    (yes.ty == no.ty && is_within_budget(b, yes.ty, &mut budget))
        .then(|| b.substitute(inst, Some(select_members(b, condition, yes, no))))
}

/// The number of members of a struct or an array, or `u32::MAX` if that is unknown.
fn member_count(b: &Builder, ty: Type) -> Option<u32> {
    let def = b.module.def(ty.id)?;
    let count = match ty.kind {
        Kind::Struct => Some(def.operands().len() as u128),
        Kind::Array => b.module.constant(def.operand(1)),
        _ => return None,
    };
    Some(count.and_then(|count| count.try_into().ok()).unwrap_or(u32::MAX))
}

fn is_within_budget(b: &Builder, ty: Type, budget: &mut u32) -> bool {
    (0..member_count(b, ty).unwrap_or(0)).all(|index| {
        *budget = budget.saturating_sub(1);
        *budget > 0 && is_within_budget(b, b.member_type(ty, index), budget)
    })
}

fn select_members(b: &Builder, condition: Value, yes: Value, no: Value) -> Value {
    let member = |index| select_members(b, condition, b.extract(yes, index), b.extract(no, index));
    match member_count(b, yes.ty) {
        Some(count) => b.compose(yes.ty, (0..count).map(member)),
        None => b.select(b.splat(condition, yes.ty.lanes), yes, no),
    }
}
