//! Removes the functions, variables, types and imports that nothing needs.
//!
//! `--strip unused` asks for it. Under `--device` or `--forbid` it happens only if the module has
//! something that the consumer lacks. Then an export that no kernel needs goes too if it is in the
//! way, unless the module is a library.

use spirv::Op;

use crate::diagnostic::{Action, Result, Rewrite, demangle};
use crate::module::{IdSet, Module, Symbols};
use crate::options::Strip;
use crate::passes::pass::{Context, Pass};

/// Before the lowering, so that a call in dead code needs no rule.
pub(in crate::passes) const EARLY: Pass = Pass { name: "strip-unused", is_due, run };

/// After it, since that removes calls.
pub(in crate::passes) const LATE: Pass = Pass { name: "strip-unused-again", is_due, run };

fn is_due(module: &Module, cx: &Context) -> bool {
    cx.options.strip.contains(&Strip::Unused) || !cx.target.refused_features(module).is_empty()
}

fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    let before = module.len();
    remove(module, &IdSet::default())?;
    let obstacles = obstacles(module, cx);
    if !obstacles.is_empty() {
        let (symbols, needed) = (Symbols::new(module), module.live([]));
        for id in module.offered().filter(|&id| obstacles.contains(id) && !needed.contains(id)) {
            let name = symbols.name(id).map_or(format!("%{id}"), |it| demangle(&it));
            let subject = format!("`{name}`, which no kernel needs and the consumer cannot take");
            cx.log.rewrites.push(Rewrite::new(Action::Stripped, "unused", subject));
        }
        remove(module, &obstacles)?;
    }
    if module.len() < before {
        let subject = format!("{} instructions fewer", before - module.len());
        cx.log.rewrites.push(Rewrite::new(Action::Stripped, "unused", subject));
    }
    Ok(())
}

/// Keeps what the entry points need, and what the module offers but for `withdrawn`.
fn remove(module: &mut Module, withdrawn: &IdSet) -> Result<()> {
    let live = module.live(module.offered().filter(|&id| !withdrawn.contains(id)));
    module.apply(module.without_dead(&live))
}

/// The functions and globals that need what the consumer lacks, if any offered one may go.
fn obstacles(module: &Module, cx: &Context) -> IdSet {
    let is_library = cx.options.is_for_linking || !module.has(Op::EntryPoint);
    if is_library || !cx.target.has_limits() || module.offered().next().is_none() {
        return IdSet::default();
    }
    let uses =
        Vec::from_iter(cx.target.refused_features(module).into_iter().flat_map(|it| it.uses));
    let users = module.dependent_sites(&uses).into_iter().map(|site| site.function);
    let mut obstacles = module.dependents(&uses);
    for function in module.call_graph().reaching(users) {
        obstacles.insert(function);
    }
    obstacles
}
