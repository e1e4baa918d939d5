//! Moves local variables to the start of their function's entry block.
//!
//! LLVM allows an `alloca` anywhere. The variable's initializer becomes a store at its old
//! position. A variable in a loop is not moved if its address may outlive the iteration.
//!
//! ```text
//! before                                        after
//! %entry: ...                                   %entry: %v = OpVariable %ptr Function
//! %later: %v = OpVariable %ptr Function %one    %later: OpStore %v %one
//! ```

use std::cell::LazyCell;

use spirv::Op;

use super::addresses::Addresses;
use super::{Context, Repair};
use crate::module::{Cfg, ExtSet, Inst, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "variable-order",
    defect: "an OpVariable comes after other instructions of its function",
    cure: "it moves to the start, and its initializer becomes a store where it was",
    basis: "SPIR-V: variables are the first instructions of a function.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    let addresses = LazyCell::new(|| Addresses::new(module));
    let may_lead = |inst: Inst| {
        inst.is_variable()
            || (module.is_debug(inst) && module.set_of(inst) != Some(ExtSet::ShaderDebug))
    };
    let mut variables = module.variables().peekable();
    for function in module.functions() {
        let entry = function.body_start();
        let body = module.range(entry + 1..function.range.end).find(|&inst| !may_lead(inst));
        let body = body.map_or(function.range.end, |inst| inst.at);
        let loops = LazyCell::new(|| {
            let cfg = Cfg::new(module, &function);
            (cfg.repeats(), cfg.blocks)
        });
        let inside = std::iter::from_fn(|| variables.next_if(|it| it.at < function.range.end));
        for variable in inside.filter(|variable| variable.at > body && variable.words.len() >= 4) {
            let (id, (repeats, blocks)) = (variable.id(), &*loops);
            // Each iteration allocates new memory. One variable cannot replace all of those if an
            // address outlives its iteration.
            let block = blocks.partition_point(|block| block.range.end <= variable.at);
            if repeats.get(block) == Some(&true) && addresses.escapes(id) {
                cx.cannot_repair(variable, format!("the variable %{id} is made in a loop, and its address may outlive the iteration"));
                continue;
            }
            let end = variable.words.len() - usize::from(variable.initializer() != 0);
            cx.edits.insert_after(entry, &encode(variable.op(), &variable.words[1..end]));
            match variable.initializer() {
                0 => cx.edits.remove(variable),
                initializer => cx.edits.replace(variable, &encode(Op::Store, &[id, initializer])),
            }
            cx.repaired(variable, format!("the variable %{id} comes after other instructions"));
        }
    }
}
