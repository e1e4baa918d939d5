//! Lets a trap stop its callers in other units.
//!
//! An exported function keeps its type, so it cannot tell its caller of a trap. In a unit for
//! linking, each trap therefore also calls an empty function with a known name. In the linked
//! module all callers are known, and those calls are unwound as traps once more.
//!
//! ```text
//! in the unit                     after the link
//! void f() { stop(); return; }    void f(int *flag) { *flag = 1; return; }
//! ```

use spirv::Op;

use super::unwinding::Unwinding;
use crate::builder::{Builder, Value};
use crate::diagnostic::Result;
use crate::module::{Id, Module, Section, encode, string_words};
use crate::passes::pass::{Context, Pass};

const STOP: &str = "spirv-mend.stop";

pub(in crate::passes) const PASS: Pass = Pass {
    name: "linked-traps",
    // A module without an entry point is still a library.
    is_due: |module, cx| {
        !cx.options.is_for_linking && module.has(Op::EntryPoint) && !stops(module).is_empty()
    },
    run,
};

/// Defines the empty function, and returns what writes a call of it.
pub(super) fn define_stop(b: &Builder) -> impl Fn() {
    let (id, void) = (b.fresh_id(), b.ty(b.intern(Op::TypeVoid, &[])));
    let code = b.function_code(id, 0, void, &[], |_| Value { id, ty: void });
    b.append(Section::Definitions, &code);
    b.append(Section::Names, &encode(Op::Name, &[&[id], &string_words(STOP)[..]].concat()));
    move || {
        b.call(id, void, &[]);
    }
}

/// The empty function of each unit.
fn stops(module: &Module) -> Vec<Id> {
    let name = string_words(STOP);
    module.find(Op::Name).filter(|it| *it.from(2) == name[..]).map(|it| it.target()).collect()
}

fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    let (b, stops) = (Builder::new(module, cx.target), stops(module));
    let calls = module.find(Op::FunctionCall).filter(|call| stops.contains(&call.callee()));
    let traps = Vec::from_iter(module.sites(calls));
    Unwinding::plan(&b, &traps).write(&traps, |_| {}, &mut cx.log);
    for stop in stops.iter().filter_map(|&id| module.function(id)) {
        module.range(stop.range.clone()).for_each(|inst| b.remove(inst));
    }
    module.commit(b.finish())
}
