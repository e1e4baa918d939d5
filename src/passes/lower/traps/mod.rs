//! Lowers calls that do not return, such as `llvm.trap`, `abort` and a failed `assert`.
//!
//! By default a trap is reported to the host ([`report`]), and then ends the work-item: with
//! `OpAbortKHR` if the target has it, and otherwise by returning through all callers
//! ([`unwinding`]).
//!
//! ```text
//! before           after
//! llvm.trap()      printf("trap in ...")
//! OpUnreachable    OpReturn
//! ```

mod linked;
mod report;
mod strings;
mod unwinding;

use super::continue_constructs;
use crate::builder::Builder;
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::module::{Module, Site, Symbols};
use crate::options::Trap;
use crate::passes::pass::{Context, Pass};
use crate::target::Support;
pub(in crate::passes) use linked::PASS as LINKED;
use report::Reporter;
use unwinding::{Unwinding, replace, trapping_functions};

pub(in crate::passes) const PASS: Pass =
    Pass { name: "traps", is_due: |_, cx| !cx.traps.is_empty(), run };

fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    if cx.target.is_structured() {
        open_continue_constructs(module, cx)?;
    }
    let (b, traps) = (Builder::new(module, cx.target), sites(module, cx));
    let wants_report = cx.options.trap == Trap::Report;
    let reporter = (wants_report && cx.target.supports(Support::PRINTF))
        .then(|| Reporter::new(&b, cx.options));
    let report = |trap: Site| {
        if let Some(reporter) = &reporter {
            reporter.write(trap, &cx.traps[&trap.inst.id()]);
        }
    };
    if cx.options.trap == Trap::Unreachable {
        traps.iter().for_each(|&trap| replace(&b, trap, || b.unreachable()));
    } else if wants_report && cx.target.supports(Support::ABORT) {
        for &trap in &traps {
            replace(&b, trap, || {
                report(trap);
                b.abort();
            });
        }
    } else {
        let unwinding = Unwinding::plan(&b, &traps);
        let call_stop = (cx.options.is_for_linking && unwinding.has_outside_callers())
            .then(|| linked::define_stop(&b));
        let announce = |trap: Site| {
            report(trap);
            if let Some(call_stop) = &call_stop {
                call_stop();
            }
        };
        unwinding.write(&traps, announce, &mut cx.log);
        if wants_report && reporter.is_none() {
            cx.log.remark("a trap can only stop here, and the host is not told");
        }
    }
    if let Some(reason) = b.take_refusal() {
        let diagnostic = Diagnostic::error(Code::Unsupported, format!("a trap {reason}"));
        return Err(Error::unsupported(Symbols::new(module).locate(diagnostic, traps[0])));
    }
    drop(reporter);
    module.commit(b.finish())
}

/// The traps in module order.
fn sites<'m>(module: &'m Module, cx: &Context) -> Vec<Site<'m>> {
    let mut traps = Vec::from_iter(cx.traps.keys().filter_map(|&id| module.def(id)));
    traps.sort_unstable_by_key(|trap| trap.at);
    module.sites(traps.into_iter()).collect()
}

fn open_continue_constructs(module: &mut Module, cx: &Context) -> Result<()> {
    let traps = sites(module, cx);
    let (_, calls) = trapping_functions(module, &traps);
    let blocks = calls.into_iter().chain(traps).map(|site| site.block).collect();
    let Some(block) = continue_constructs::open(module, cx.target, &blocks)? else { return Ok(()) };
    let message =
        "a trap cannot leave the step of a loop whose body has a `continue` inside a switch";
    let diagnostic =
        Diagnostic::error(Code::Unsupported, message).help("move the step into the body");
    let sites = module.sites(module.def(block).into_iter());
    Error::unless_empty(
        sites.map(|site| Symbols::new(module).locate(diagnostic.clone(), site)).collect(),
    )
}
