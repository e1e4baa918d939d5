//! Refuses constants of more than 64 bits that the producer would silently truncate.
//!
//! Those that are operands of instructions have already been marked. This pass searches
//! initializers and constant aggregates for the rest, and does not change the IR.

use rustc_hash::FxHashSet;

use super::context::IrContext;
use super::pass::{Pass, Role};
use super::quirks::Quirks;
use crate::diagnostic::{Error, Result, demangle};
use crate::llvm::{Ir, Value};

pub(crate) const PASS: Pass = Pass {
    name: "check-wide-constants",
    role: Role::Mark,
    is_due: |cx| cx.is_affected_by(Quirks::WIDE_CONSTANTS),
    run,
};

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let mut seen = FxHashSet::default();
    let faults = ir.variables().chain(ir.functions()).filter_map(|owner| {
        let mut users = [owner].into_iter().chain(owner.instructions());
        let user = users.find(|&user| holds_wide_constant(user, &mut seen))?;
        let what = format!("the constant of more than 64 bits in `{}`", demangle(&owner.name()));
        Some(cx.producer.cannot_carry(&what, Quirks::WIDE_CONSTANTS).at(user.location()))
    });
    Error::unless_empty(faults.collect())
}

fn holds_wide_constant(user: Value, seen: &mut FxHashSet<usize>) -> bool {
    let mut pending: Vec<Value> = user.operands().collect();
    while let Some(value) = pending.pop() {
        if value.is_constant() && !value.is_global() && seen.insert(value.key()) {
            let number = (value.ty().width() > Some(64)).then(|| value.decimal()).flatten();
            if number.is_some_and(|number| number.parse::<u64>().is_err()) {
                return true;
            }
            pending.extend(value.operands());
        }
    }
    false
}
