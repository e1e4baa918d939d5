//! Removes repeated parent blocks from phis.
//!
//! LLVM lists a parent once for each edge, so a switch may appear several times. SPIR-V lists it
//! once. The repeats are removed if their values agree.
//!
//! ```text
//! before                          after
//! OpPhi %int %x %a %x %a %y %b    OpPhi %int %x %a %y %b
//! ```

use rustc_hash::FxHashMap;
use spirv::Op;

use super::{Context, Repair};
use crate::module::{Words, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "phi-parents",
    defect: "an OpPhi lists a parent block more than once",
    cure: "each parent is listed once, if its values agree",
    basis: "SPIR-V: an OpPhi has one pair for each parent block.",
    run,
};

fn run(cx: &mut Context) {
    let mut values = FxHashMap::default();
    for phi in cx.module.find(Op::Phi) {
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
            cx.cannot_repair(phi, format!("%{} has different values for one parent", phi.id()));
        } else if values.len() < pairs.len() {
            cx.edits.replace(phi, &encode(Op::Phi, &operands));
            cx.repaired(phi, format!("%{} lists a parent more than once", phi.id()));
        }
    }
}
