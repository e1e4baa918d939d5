//! A local variable that is declared after other instructions.

use std::cell::LazyCell;

use spirv::Op;

use super::addresses::Addresses;
use super::{Mending, Repair};
use crate::module::{Cfg, ExtSet, Inst, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "variable-order",
    defect: "an OpVariable comes after other instructions of its function",
    cure: "it moves to the start, and its initializer becomes a store where it was",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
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
            // Each round of a loop gets memory of its own, which one slot cannot stand for if the
            // address outlives the round.
            let block = blocks.partition_point(|block| block.range.end <= variable.at);
            if repeats.get(block) == Some(&true) && addresses.escapes(id) {
                mending.cannot_mend(variable, format!("the variable %{id} is made in a loop, and its address may outlive the iteration"));
                continue;
            }
            let end = variable.words.len() - usize::from(variable.initializer() != 0);
            mending.edits.insert_after(entry, &encode(variable.op(), &variable.words[1..end]));
            match variable.initializer() {
                0 => mending.edits.remove(variable),
                initializer => {
                    mending.edits.replace(variable, &encode(Op::Store, &[id, initializer]))
                }
            }
            mending.mended(variable, format!("the variable %{id} comes after other instructions"));
        }
    }
}
