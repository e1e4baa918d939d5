//! A function declaration after a definition.

use super::{Mending, Repair};
use crate::module::Section;

pub(crate) const REPAIR: Repair = Repair {
    name: "declaration-order",
    defect: "a function is declared after a definition",
    cure: "the declaration moves in front of the definitions",
    run,
};

fn run(mending: &mut Mending) {
    let after_first_definition = mending.module.functions().skip_while(|it| !it.has_body());
    for declaration in after_first_definition.filter(|it| !it.has_body()) {
        for inst in declaration.insts() {
            mending.edits.append(Section::Declarations, inst.words);
            mending.edits.remove(inst);
        }
        mending.mended(declaration.head(), REPAIR.defect);
    }
}
