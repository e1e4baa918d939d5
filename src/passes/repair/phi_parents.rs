//! A phi that lists a parent more than once, as LLVM does for each edge of a switch.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::{Mending, Repair};
use crate::module::{Words, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "phi-parents",
    defect: "an OpPhi lists a parent block more than once",
    cure: "each parent is listed once, if its values agree",
    run,
};

fn run(mending: &mut Mending) {
    let mut values = FxHashMap::default();
    for phi in mending.module.find(Op::Phi) {
        let (pairs, []) = phi.operands().as_chunks::<2>() else { continue };
        if pairs.len() < 2 || matches!(pairs, [[_, first], [_, second]] if first != second) {
            continue;
        }
        values.clear();
        let mut operands = Words::from_slice(&phi.words[1..3]);
        let mut agree = true;
        for &[value, parent] in pairs {
            match values.insert(parent, value) {
                None => operands.extend([value, parent]),
                Some(earlier) => agree &= earlier == value,
            }
        }
        if !agree {
            mending.cannot_mend(phi, format!("%{} has different values for one parent", phi.id()));
        } else if values.len() < pairs.len() {
            mending.edits.replace(phi, &encode(Op::Phi, &operands));
            mending.mended(phi, format!("%{} lists a parent more than once", phi.id()));
        }
    }
}
