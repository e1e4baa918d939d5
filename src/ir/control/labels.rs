//! Turns a computed `goto` into a switch.
//!
//! ```text
//! blockaddress(@f, %a)                     =>   inttoptr (i64 1 to ptr)
//! indirectbr ptr %p, [label %a, label %b]  =>   switch i32 %p, label %trap [1: %a, 2: %b]
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::{addresses, traps};
use crate::diagnostic::Result;
use crate::ir::context::IrContext;
use crate::ir::pass::Pass;
use crate::ir::quirks::Quirks;
use crate::llvm::{Ir, Kind, Value, opcode};

pub(crate) const PASS: Pass =
    Pass::prepare("computed-gotos", |cx| cx.is_affected_by(Quirks::COMPUTED_GOTOS), run);

fn run(ir: &Ir, _: &IrContext) -> Result<()> {
    let code = Vec::from_iter(ir.functions().flat_map(Value::instructions));
    let operands = ir.variables().chain(code.iter().copied()).flat_map(Value::operands);
    let (mut labels, mut numbers) = (Vec::new(), FxHashMap::default());
    for label in operands.flat_map(Value::referenced_constants).filter(|it| it.is(Kind::Label)) {
        numbers.entry(label).or_insert_with(|| {
            labels.push(label);
            labels.len() as u32
        });
    }
    let jumps = code.into_iter().filter(|it| it.has_opcode(opcode::INDIRECT_BRANCH));
    for (jump, function) in jumps.filter_map(|it| Some((it, it.function()?))) {
        // A phi has an entry for each edge, so even one that cannot be taken gets a case.
        let (mut seen, mut spare) = (FxHashSet::default(), labels.len() as u32);
        let cases = jump.block().successors().into_iter().map(|block| {
            spare += 1;
            let number = numbers.get(&block.address()).filter(|_| seen.insert(block));
            (number.copied().unwrap_or(spare), block)
        });
        let cases = Vec::from_iter(cases);
        let trap = traps::block(ir, function, jump, "a computed `goto` has no such label");
        let at = ir.before(jump);
        at.switch(addresses::number_in(&at, jump.operand(0)), &cases, trap);
        ir.erase(jump);
    }
    labels.into_iter().for_each(|label| addresses::replace(ir, label, numbers[&label]));
    Ok(())
}
