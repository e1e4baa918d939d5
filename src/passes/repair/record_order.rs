//! Moves non-semantic records behind the functions that they describe.
//!
//! With `--spirv-preserve-auxdata`, the translator records a function's attributes among the
//! globals, and so uses the function before its definition. SPV_KHR_non_semantic_info allows no
//! forward reference, but it allows records after the last function. A record that uses a moved one
//! moves too. If other code uses one, nothing is moved.
//!
//! ```text
//! before                               after
//! %r = OpExtInst %void %aux 1 %f %s    %f = OpFunction ...
//! %f = OpFunction ...                  %r = OpExtInst %void %aux 1 %f %s
//! ```

use spirv::Op;

use super::{Context, Repair};
use crate::module::{ExtSet, IdSet, Section};

pub(crate) const REPAIR: Repair = Repair {
    name: "record-order",
    defect: "a non-semantic record uses a function before its definition",
    cure: "the record moves behind the functions",
    basis: "SPV_KHR_non_semantic_info: a record makes no forward reference.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    // A consumer that takes intrinsics reads the module back as the translator wrote it.
    if cx.target.takes_intrinsics() {
        return;
    }
    let (end, mut moved) = (module.section_end(Section::Globals), IdSet::new(module.bound()));
    let is_function = |&id: &u32| module.def(id).is_some_and(|it| it.is(Op::Function));
    let mut records = Vec::new();
    for record in module.ext_insts(ExtSet::NonSemantic).filter(|it| it.at < end) {
        if record.arguments().iter().any(is_function) || moved.contains_any(record.arguments()) {
            moved.insert(record.id());
            records.push(record);
        }
    }
    let mut uses = records.iter().flat_map(|it| module.uses_of(it.id()));
    if uses.any(|it| it.inst.result().is_some_and(|id| !moved.contains(id))) {
        return;
    }
    for &record in &records {
        cx.edits.remove(record);
        cx.edits.append(Section::Definitions, record.words);
    }
    if let Some(&first) = records.first() {
        cx.repaired(first, REPAIR.defect);
    }
}
