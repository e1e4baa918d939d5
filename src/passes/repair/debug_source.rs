//! Removes the text of a `DebugSource` if it cannot be the source code.
//!
//! The translator stores the file's checksum in that operand, and spirv-val then refuses every line
//! number past its end. The text is dropped if it is not a string, or if a record refers to a line
//! that it does not have.
//!
//! ```text
//! before                         after
//! DebugSource %file %checksum    DebugSource %file
//! ```

use rustc_hash::FxHashMap;
use spirv::{Op, OpenclDebuginfo100Op as Debug};

use super::{Context, Repair};
use crate::module::grammar::OperandKind;
use crate::module::{ExtSet, Field, Id, Inst, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "debug-source",
    defect: "the text of a debug source is no string, or ends before the lines that records point to, as a checksum does",
    cure: "the text is left out, and the file name stays",
    basis: "The debug information sets: the text is optional, and is the source if it is there.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    let records = || module.ext_insts(ExtSet::OpenClDebug);
    let sources = || records().filter(|it| it.number() == Debug::DebugSource as u32);
    let lines = |source: Inst| Some(module.string(source.word(6))?.split('\n').count() as u32);
    let mut with_text: FxHashMap<Id, u32> =
        sources().filter_map(|it| Some((it.id(), lines(it)?))).collect();
    for source in sources().filter(|it| it.words.len() > 6 && lines(*it).is_none()) {
        leave_out_text(cx, source);
    }
    for record in records() {
        // Wherever a literal follows a source, it is a line.
        let mut last_id = 0;
        module.walk(record, |field, at| {
            let id = if field == Field::Id { record.word(at.start) } else { 0 };
            let source = std::mem::replace(&mut last_id, id);
            if field == Field::Other(OperandKind::LiteralInteger)
                && with_text.get(&source).is_some_and(|&lines| record.word(at.start) > lines)
                && let Some(def) = module.def(source)
            {
                with_text.remove(&source);
                leave_out_text(cx, def);
            }
        });
    }
}

fn leave_out_text<'m>(cx: &mut Context<'m>, source: Inst<'m>) {
    cx.edits.replace(source, &encode(Op::ExtInst, &source.words[1..6]));
    let defect = format!("the text of the debug source %{} is not the source", source.id());
    cx.repaired(source, defect);
}
