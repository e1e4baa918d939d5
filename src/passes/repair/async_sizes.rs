//! Widens the count and the stride of an asynchronous copy.
//!
//! Both must be as wide as an address. A narrower operand is zero-extended before the copy.
//!
//! ```text
//! before                               after
//! OpGroupAsyncCopy ... %count32 ...    %count = OpUConvert %ulong %count32
//!                                      OpGroupAsyncCopy ... %count ...
//! ```

use spirv::Op;

use super::{Context, Repair};
use crate::module::{Kind, Words, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "async-sizes",
    defect: "the count or the stride of an OpGroupAsyncCopy is narrower than an address",
    cure: "it is extended",
    basis: "SPIR-V: both operands are as wide as the addressing model says.",
    run,
};

fn run(cx: &mut Context) {
    const COUNT_AND_STRIDE: [usize; 2] = [6, 7];
    let module = cx.module;
    let mut integers = module.find(Op::TypeInt);
    let Some(size) = integers.find(|it| Some(it.width()) == cx.target.address_bits) else {
        return;
    };
    let is_narrow = |id| {
        let ty = module.type_of(id).filter(|ty| ty.lanes == 1);
        ty.is_some_and(|ty| matches!(ty.kind, Kind::Int(bits) if bits < size.width()))
    };
    for copy in module.find(Op::GroupAsyncCopy) {
        let mut words = Words::from_slice(copy.words);
        for place in COUNT_AND_STRIDE.into_iter().filter(|&it| is_narrow(copy.word(it))) {
            words[place] = cx.edits.fresh_id();
            let extension = encode(Op::UConvert, &[size.id(), words[place], copy.word(place)]);
            cx.edits.insert(copy.at, &extension);
        }
        if words[..] != *copy.words {
            cx.edits.replace(copy, &words);
            cx.repaired(copy, REPAIR.defect);
        }
    }
}
