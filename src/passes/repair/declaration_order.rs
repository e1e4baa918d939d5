//! Moves function declarations in front of the first definition, as the logical layout requires.
//!
//! ```text
//! before                           after
//! %f = OpFunction (with a body)    %g = OpFunction (without)
//! %g = OpFunction (without)        %f = OpFunction (with a body)
//! ```

use super::{Context, Repair};
use crate::module::Section;

pub(crate) const REPAIR: Repair = Repair {
    name: "declaration-order",
    defect: "a function is declared after a definition",
    cure: "the declaration moves in front of the definitions",
    basis: "SPIR-V: declarations of functions come before definitions.",
    run,
};

fn run(cx: &mut Context) {
    let after_first_definition = cx.module.functions().skip_while(|it| !it.has_body());
    for declaration in after_first_definition.filter(|it| !it.has_body()) {
        for inst in declaration.insts() {
            cx.edits.append(Section::Declarations, inst.words);
            cx.edits.remove(inst);
        }
        cx.repaired(declaration.head(), REPAIR.defect);
    }
}
