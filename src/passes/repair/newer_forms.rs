//! An older opcode in a form that SPIR-V 1.4 brought, where the version may not be raised.

use spirv::Op;

use super::{Mending, Repair};
use crate::builder::{Access, Builder, Value};
use crate::module::{Inst, Kind, Module, Type, Version, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "newer-forms",
    defect: "a select or a copy has a form of SPIR-V 1.4, which is over the limit",
    cure: "a select is made for each lane or member, and a copy gets one set of memory operands",
    run,
};

const SINCE: Version = Version::new(1, 4);

/// The most members, at any depth, for which a select is repeated.
const MAX_MEMBERS: u32 = 1024;

/// The instructions that have such a form in a module of an older version.
pub(super) fn find(module: &Module) -> impl Iterator<Item = Inst<'_>> {
    let all = module.find_any([Op::Select, Op::CopyMemory, Op::CopyMemorySized]);
    all.take_while(|_| module.version() < SINCE).filter(|inst| match inst.op() {
        Op::Select => {
            let ty = module.ty(inst.type_id());
            matches!(ty.kind, Kind::Struct | Kind::Array)
                || (ty.lanes > 1 && module.type_of(inst.operand(0)).is_some_and(|it| it.lanes == 1))
        }
        _ => Access::parse(inst.memory_operands()).is_some_and(|(_, rest)| !rest.is_empty()),
    })
}

fn run(mending: &mut Mending) {
    let module = mending.module;
    if mending.target.max_version >= SINCE || find(module).next().is_none() {
        return;
    }
    let b = Builder::new(module, mending.target);
    for site in module.sites(find(module)) {
        let inst = site.inst;
        let rewritten = match inst.op() {
            Op::Select => b.before(site, || select(&b, inst)),
            _ => copy(&b, inst),
        };
        if rewritten.is_some() {
            let limit = mending.target.max_version;
            mending.mended(
                inst,
                format!(
                    "Op{:?} needs SPIR-V {SINCE}, which is over the limit of {limit}",
                    inst.op()
                ),
            );
        }
    }
    mending.edits = b.finish().edits;
}

fn copy(b: &Builder, inst: Inst) -> Option<()> {
    let (write, rest) = Access::parse(inst.memory_operands())?;
    let (read, _) = Access::parse(rest)?;
    let both = Access { align: write.align.min(read.align), flags: write.flags | read.flags };
    let head = &inst.words[1..inst.words.len() - inst.memory_operands().len()];
    b.replace(inst, &encode(inst.op(), &[head, &both.words()].concat()));
    Some(())
}

fn select(b: &Builder, inst: Inst) -> Option<()> {
    let [condition, yes, no] = [0, 1, 2].map(|index| b.value(inst.operand(index)));
    let (condition, yes, no) = (condition.filter(|it| it.ty.is_bool())?, yes?, no?);
    let mut room = MAX_MEMBERS;
    (yes.ty == no.ty && fits(b, yes.ty, &mut room))
        .then(|| b.substitute(inst, Some(select_members(b, condition, yes, no))))
}

/// The number of members of a struct or an array, or the greatest number if that is unknown.
fn member_count(b: &Builder, ty: Type) -> Option<u32> {
    let def = b.module.def(ty.id)?;
    let count = match ty.kind {
        Kind::Struct => Some(def.operands().len() as u128),
        Kind::Array => b.module.constant(def.operand(1)),
        _ => return None,
    };
    Some(count.and_then(|count| count.try_into().ok()).unwrap_or(u32::MAX))
}

fn fits(b: &Builder, ty: Type, room: &mut u32) -> bool {
    (0..member_count(b, ty).unwrap_or(0)).all(|index| {
        *room = room.saturating_sub(1);
        *room > 0 && fits(b, b.member_type(ty, index), room)
    })
}

fn select_members(b: &Builder, condition: Value, yes: Value, no: Value) -> Value {
    let member = |index| select_members(b, condition, b.extract(yes, index), b.extract(no, index));
    match member_count(b, yes.ty) {
        Some(count) => b.compose(yes.ty, (0..count).map(member)),
        None => b.select(b.splat(condition, yes.ty.lanes), yes, no),
    }
}
