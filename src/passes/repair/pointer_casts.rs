//! A cast to or from the generic storage class that changes the pointee too.

use spirv::Op;

use super::{Mending, Repair};
use crate::module::{Section, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "pointer-casts",
    defect: "a constant cast to or from a generic pointer also changes the type that it points to",
    cure: "a bitcast changes the type first",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
    let casts = [Op::PtrCastToGeneric as u32, Op::GenericCastToPtr as u32];
    let end = module.section_end(Section::Globals);
    for cast in
        module.find(Op::SpecConstantOp).filter(|it| it.at < end && casts.contains(&it.operation()))
    {
        let types = [Some(cast.type_id()), module.type_of(cast.operand(1)).map(|ty| ty.id)];
        let pointers = types.map(|ty| module.def(ty?).filter(|def| def.is(Op::TypePointer)));
        if let [Some(to), Some(from)] = pointers
            && to.pointee() != from.pointee()
        {
            let (ty, retyped) = (mending.edits.fresh_id(), mending.edits.fresh_id());
            mending.edits.insert(
                cast.at,
                &encode(Op::TypePointer, &[ty, from.storage_class(), to.pointee()]),
            );
            let bitcast = [ty, retyped, Op::Bitcast as u32, cast.operand(1)];
            mending.edits.insert(cast.at, &encode(Op::SpecConstantOp, &bitcast));
            mending.edits.replace(cast, &cast.with_word(4, retyped));
            mending.mended(
                cast,
                format!("the cast %{} changes the type that is pointed to", cast.id()),
            );
        }
    }
}
