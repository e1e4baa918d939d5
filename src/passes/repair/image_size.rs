//! Removes the level of detail from a size query on a multisampled image.
//!
//! Such an image has no levels, so `OpImageQuerySizeLod` is invalid on it. A query of level 0 means
//! the plain size.
//!
//! ```text
//! before                                  after
//! OpImageQuerySizeLod %v2 %image %zero    OpImageQuerySize %v2 %image
//! ```

use spirv::Op;

use super::{Context, Repair};
use crate::module::encode;

pub(crate) const REPAIR: Repair = Repair {
    name: "image-size",
    defect: "OpImageQuerySizeLod asks for level 0 of a multisampled image",
    cure: "it becomes OpImageQuerySize",
    basis: "SPIR-V: a multisampled image has no levels, and is queried with OpImageQuerySize.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    for query in module.find(Op::ImageQuerySizeLod) {
        let image = module.type_of(query.operand(0)).and_then(|ty| module.def(ty.id));
        if image.is_some_and(|it| it.multisampled() == 1)
            && module.constant(query.operand(1)) == Some(0)
        {
            let operands = [query.type_id(), query.id(), query.operand(0)];
            cx.edits.replace(query, &encode(Op::ImageQuerySize, &operands));
            cx.repaired(query, REPAIR.defect);
        }
    }
}
