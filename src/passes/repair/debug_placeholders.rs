//! Removes `DebugInfoNone` from the two operands where spirv-val refuses it.
//!
//! A function's declaration is optional, so it is omitted. A composite type's linkage name must be
//! a string, so the type's name is used.
//!
//! ```text
//! before                                    after
//! DebugFunction ... %code %none             DebugFunction ... %code
//! DebugTypeComposite %name ... %none ...    DebugTypeComposite %name ... %name ...
//! ```

use spirv::{Op, OpenclDebuginfo100Op as Debug};

use super::{Context, Repair};
use crate::module::{ExtSet, Inst, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "debug-placeholders",
    defect: "DebugInfoNone stands for a function's declaration or for a type's linkage name",
    cure: "the declaration is left out, and the linkage name is the type's name",
    basis: "The debug information sets: these operands may not be DebugInfoNone.",
    run,
};

/// The words of `DebugFunction` and `DebugTypeComposite` that matter here.
const DECLARATION: usize = 15;
const NAME: usize = 5;
const LINKAGE_NAME: usize = 11;

fn run(cx: &mut Context) {
    let module = cx.module;
    let kind = |inst: Inst| {
        Debug::from_u32(inst.number()).filter(|_| module.set_of(inst) == Some(ExtSet::OpenClDebug))
    };
    let is_none = |id| module.def(id).and_then(kind) == Some(Debug::DebugInfoNone);
    for record in module.ext_insts(ExtSet::OpenClDebug) {
        let mended = match kind(record) {
            Some(Debug::DebugFunction) if is_none(record.word(DECLARATION)) => {
                encode(Op::ExtInst, &record.words[1..DECLARATION])
            }
            Some(Debug::DebugTypeComposite) if is_none(record.word(LINKAGE_NAME)) => {
                record.with_word(LINKAGE_NAME, record.word(NAME))
            }
            _ => continue,
        };
        cx.edits.replace(record, &mended);
        cx.repaired(
            record,
            format!("the debug record %{} has DebugInfoNone where it may not", record.id()),
        );
    }
}
