//! A function declaration after a definition.

use super::{Pass, Repair, Stage};
use crate::module::Section;

pub(super) const REPAIR: Repair = Repair {
    name: "declaration-order",
    defect: "a function is declared after a definition",
    cure: "the declaration moves in front of the definitions",
    stage: Stage::Layout,
    run,
};

fn run(pass: &mut Pass) {
    let after_first_definition = pass.module.functions().skip_while(|it| !it.has_body());
    for declaration in after_first_definition.filter(|it| !it.has_body()) {
        for inst in declaration.insts() {
            pass.edits.append(Section::Declarations, inst.words);
            pass.edits.remove(inst);
        }
        pass.mended(declaration.head(), REPAIR.defect);
    }
}
