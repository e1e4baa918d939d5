//! The size of a multisampled image, asked for at a level that it cannot have.

use spirv::Op;

use super::{Mending, Repair};
use crate::module::encode;

pub(crate) const REPAIR: Repair = Repair {
    name: "image-size",
    defect: "OpImageQuerySizeLod asks for level 0 of a multisampled image",
    cure: "it becomes OpImageQuerySize",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
    for query in module.find(Op::ImageQuerySizeLod) {
        let image = module.type_of(query.operand(0)).and_then(|ty| module.def(ty.id));
        if image.is_some_and(|it| it.multisampled() == 1)
            && module.constant(query.operand(1)) == Some(0)
        {
            let operands = [query.type_id(), query.id(), query.operand(0)];
            mending.edits.replace(query, &encode(Op::ImageQuerySize, &operands));
            mending.mended(query, REPAIR.defect);
        }
    }
}
