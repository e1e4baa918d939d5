//! Replaces integers of the widths that the target lacks.
//!
//! LLVM's optimizer makes types such as `i33` from ordinary code, and SPIR-V has them only under an
//! extension. This pass is a scheme for [`retype`]. A narrow integer is held in the next width that
//! the target has, and a wide one in a pair of the widest. Both have LLVM's size and alignment for
//! the original. The bits above a value's width are unspecified, so an instruction whose result
//! depends on them extends its operands first.
//!
//! ```text
//! %s = OpIAdd %i33 %x %y          %s = OpIAdd %u64 %x %y
//! %q = OpUDiv %i33 %s %ten   =>   %m = OpBitwiseAnd %u64 %s %low_33_bits
//!                                 %q = OpUDiv %u64 %m %ten
//! ```
//!
//! A shader's integers of 8, 16 and 64 bits are replaced in the same way if the consumer lacks them.
//! By then `buffer-words` has taken them out of the memory that the host sees.
//!
//! Rules write arithmetic on `i1` as on any other width, so that is rewritten here too. Where the
//! input has such arithmetic, it is a defect, which the repair `boolean-operands` mends.

mod arithmetic;
mod bits;
pub(in crate::passes) mod booleans;
mod number;
mod scheme;
mod shader;
mod wide;

pub(in crate::passes) use bits::cast;
pub(in crate::passes) use scheme::Widths;

use crate::diagnostic::Result;
use crate::module::Module;
use crate::passes::pass::{Context, Pass};
use crate::passes::retype::{self, Replacement};
use crate::target::Support;

pub(crate) const RULE: &str = Widths::NAME;

pub(in crate::passes) const PASS: Pass = Pass {
    name: RULE,
    is_due: |module, cx| !cx.target.supports(Support::ANY_WIDTH) || module.bound() > cx.input_bound,
    run,
};

fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    let mut from_rules = Vec::new();
    if module.bound() > cx.input_bound {
        from_rules = booleans::used_as_integers(module);
        from_rules.retain(|&at| module.inst(at).result().is_some_and(|id| id >= cx.input_bound));
    }
    let target = &cx.target.without_replaced_widths(module);
    let scheme = Widths::new(module, target);
    cx.for_target(target, |cx| retype::run(module, cx, &scheme, &from_rules))
}
