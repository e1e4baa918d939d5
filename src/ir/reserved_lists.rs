//! Removes the lists of `used` and annotated variables that a producer cannot translate.
//!
//! Producers take these lists for data of the program. Neither changes what the program computes,
//! and the variables that they name stay.
//!
//! ```text
//! @llvm.used = appending global [1 x ptr] [addrspacecast (ptr addrspace(2) @v to ptr)]   =>   nothing
//! ```

use super::context::IrContext;
use super::detect::of_list;
use super::pass::Pass;
use super::quirks::Quirks;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::llvm::{Ir, Kind, Value};

pub(crate) const PASS: Pass = Pass::prepare(
    "reserved-lists",
    |cx| cx.is_affected_by(Quirks::USED_VARIABLES | Quirks::ANNOTATED_VARIABLES),
    run,
);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    for list in ir.variables().filter(|&it| !cx.producer_has(of_list(it)).is_empty()) {
        if of_list(list) == Quirks::ANNOTATED_VARIABLES {
            let producer = cx.producer.name();
            let message = format!(
                "the annotations of globals were dropped, since `{producer}` cannot carry that of a variable"
            );
            cx.say(Diagnostic::warning(Code::Caveat, message));
        }
        ir.erase_unused(list);
        // The texts of the annotations go with their list.
        let named = list.initializer().into_iter().flat_map(Value::referenced_constants);
        for text in named.filter(|&it| it.is(Kind::Variable) && it.section() == "llvm.metadata") {
            ir.replace(text, text.ty().null());
        }
    }
    Ok(())
}
