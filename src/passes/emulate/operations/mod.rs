//! Emulation of single instructions: atomics, group functions, shuffles, and those on untyped pointers.

mod aliases;
pub(in crate::passes) mod atomics;
mod collectives;
pub(in crate::passes) mod groups;
mod pointees;
pub(in crate::passes) mod shuffles;
pub(in crate::passes) mod untyped;
mod work_items;

use crate::builder::{Builder, Value};
use crate::diagnostic::{Action, Code, Diagnostic, Error, Result};
use crate::module::{Inst, Site, Symbols};
use crate::passes::pass::Context;
use crate::target::{Feature, Target};

/// The value for an instruction's uses, if it has a result, or the reason why it cannot be emulated.
type Emulated = Result<Option<Value>, String>;

const MALFORMED: &str = "has malformed operands";

fn lacks_extension(target: &Target, name: &str) -> bool {
    target.profile().lacks(&Feature::Extension(name.into()))
}

/// The first `N` operands of an instruction, as values.
fn operands<const N: usize>(b: &Builder, inst: Inst) -> Result<[Value; N], &'static str> {
    let values = inst.operands().get(..N).and_then(|ids| b.values(ids));
    values.and_then(|it| it.try_into().ok()).ok_or(MALFORMED)
}

fn refusal(symbols: &Symbols, pass: &str, site: Site, reason: &str) -> Diagnostic {
    let message = format!("Op{:?} cannot be emulated: it {reason}", site.inst.op());
    symbols.locate(Diagnostic::error(Code::Emulation, message).about(pass), site)
}

/// Replaces each of `insts`, which are in module order, with what `emulate` writes.
fn replace_each<'m>(
    b: &Builder<'m>,
    cx: &mut Context,
    pass: &str,
    insts: impl Iterator<Item = Inst<'m>>,
    mut emulate: impl FnMut(Inst<'m>) -> Emulated,
) -> Result<()> {
    let (symbols, mut faults) = (Symbols::new(b.module), Vec::new());
    for site in b.module.sites(insts) {
        let emulated = b.before(site, || emulate(site.inst));
        match b.take_refusal().map_or(emulated, Err) {
            Ok(value) => {
                b.substitute(site.inst, value);
                let subject = format!("Op{:?}", site.inst.op());
                cx.log.rewrites.push(symbols.rewrite(Action::Emulated, pass, &subject, site));
            }
            Err(reason) => faults.push(refusal(&symbols, pass, site, &reason)),
        }
    }
    Error::unless_empty(faults)
}
