//! Integer instructions on booleans. LLVM's `i1` is an integer and SPIR-V's boolean is not, yet
//! producers sometimes translate an instruction on `i1` as they would for any other width.
//!
//! Arithmetic modulo two becomes logic. Any other instruction works on the booleans extended to
//! integers, as for an odd width.
//!
//! ```text
//! %r = OpBitwiseAnd %bool %x %y   =>   %r = OpLogicalAnd %bool %x %y
//! ```

use super::{Context, Repair};
use crate::passes::fit::widths::{Widths, booleans};
use crate::passes::retype;

pub(crate) const REPAIR: Repair = Repair {
    name: "boolean-operands",
    defect: "a boolean is used as an integer",
    cure: "the instruction becomes logic, or works on an integer made from the boolean",
    basis: "SPIR-V: a boolean has no bits, and integer instructions do not take one.",
    run,
};

fn run(cx: &mut Context) {
    let (module, target) = (cx.module, cx.target);
    let found = booleans::used_as_integers(module);
    if found.is_empty() {
        return;
    }
    for site in retype::first_in_each_function(module, &found) {
        cx.repaired(site.inst, REPAIR.defect);
    }
    cx.retype(&Widths::new(module, target), &[], &found);
}
