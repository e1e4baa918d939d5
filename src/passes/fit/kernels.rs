//! `--only-kernel`, `--drop-unsupported` and `--rename-kernel`: chooses and names the entry points.
//!
//! What only the other entry points reach goes with them, exported functions too. A unit for linking
//! keeps its exports. In a module without entry points, the patterns choose among the exports.

use rustc_hash::FxHashSet;
use spirv::Op;

use crate::diagnostic::{Action, Code, Diagnostic, Error, Result, Rewrite, demangle};
use crate::module::{Edits, Id, Inst, Module, Words, encode, string_words};
use crate::names::symbol;
use crate::passes::pass::{Context, Pass};

pub(in crate::passes) const SELECT: Pass = Pass {
    name: "select-kernels",
    is_due: |_, cx| !cx.options.only_kernels.is_empty() || !cx.options.dropped_kernels.is_empty(),
    run: select,
};

pub(in crate::passes) const RENAME: Pass = Pass {
    name: "rename-kernels",
    is_due: |_, cx| !cx.options.renamed_kernels.is_empty(),
    run: rename,
};

fn no_match(option: &str, name: &str) -> Diagnostic {
    Diagnostic::warning(Code::NoMatch, format!("`{option} {name}` matches no kernel"))
        .about(name)
        .help("`spirv-mend inspect` lists the kernels; in a pattern, `*` is any text")
}

fn select(module: &mut Module, cx: &mut Context) -> Result<()> {
    let (patterns, dropped) = (&cx.options.only_kernels, &cx.options.dropped_kernels);
    let exports =
        || module.linkages().filter(|it| !it.is_import()).map(|it| (it.name(), it.target()));
    let candidates: Vec<(String, Id)> = match module.has(Op::EntryPoint) {
        true => module.entry_points().map(|it| (it.name(), it.function())).collect(),
        false => exports().collect(),
    };
    for pattern in patterns
        .iter()
        .filter(|pattern| !candidates.iter().any(|it| symbol::matches_kernel(pattern, &it.0)))
    {
        cx.log.say(no_match("--only-kernel", pattern));
    }
    let is_chosen = |name: &str| {
        cx.options.chooses_kernel(name)
            && (dropped.is_empty() || !dropped.contains(&demangle(name)))
    };
    let (kept, others): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|it| is_chosen(&it.0));
    // A module without any entry point would be invalid, or of no use.
    if kept.is_empty() {
        return Ok(());
    }
    let functions = FxHashSet::from_iter(kept.iter().map(|it| it.1));
    let mut edits = Edits::new(module);
    module.entry_points().filter(|it| !is_chosen(&it.name())).for_each(|it| edits.remove(it.0));
    let modes = module.find_any([Op::ExecutionMode, Op::ExecutionModeId]);
    modes.filter(|it| !functions.contains(&it.target())).for_each(|it| edits.remove(it));
    // The translator also exports the body of each kernel under the kernel's name.
    let names = FxHashSet::from_iter(others.iter().map(|it| &it.0));
    let bodies = FxHashSet::from_iter(exports().filter(|it| names.contains(&it.0)).map(|it| it.1));
    let stays = |id: &Id| {
        let is_function = module.def(*id).is_some_and(|it| it.is(Op::Function));
        !bodies.contains(id) && (cx.options.is_for_linking || !is_function)
    };
    let roots = Vec::from_iter(module.offered().filter(stays).chain(functions.iter().copied()));
    module.apply(edits)?;
    module.apply(module.without_dead(&module.live(roots)))?;
    for (name, _) in others {
        cx.log.rewrites.push(Rewrite::new(Action::Stripped, "kernel", name));
    }
    Ok(())
}

fn rename(module: &mut Module, cx: &mut Context) -> Result<()> {
    let renamed = &cx.options.renamed_kernels;
    let new_name = |old: &str| renamed.iter().find(|it| it.0 == old).map(|it| it.1.as_str());
    let kernels = FxHashSet::from_iter(module.entry_points().map(|it| it.name()));
    for (old, new) in renamed {
        match kernels.contains(old) {
            true => cx.log.rewrites.push(Rewrite::new(
                Action::Renamed,
                "kernel",
                format!("{old} to {new}"),
            )),
            false => cx.log.say(no_match("--rename-kernel", old)),
        }
    }
    let new_name = |old: &str| new_name(old).filter(|_| kernels.contains(old));
    let symbols = module.linkages().map(|it| it.name()).filter(|it| !kernels.contains(it));
    let symbols = FxHashSet::from_iter(symbols);
    let mut taken = FxHashSet::default();
    for entry in module.entry_points() {
        let name = new_name(&entry.name()).map_or_else(|| entry.name(), Into::into);
        if symbols.contains(&name) || !taken.insert((entry.0.word(1), name.clone())) {
            let message = format!("the module already has something called `{name}`");
            return Err(Error::unsupported(
                Diagnostic::error(Code::Unsupported, message).about(RENAME.name),
            ));
        }
    }

    let mut edits = Edits::new(module);
    let named =
        module.entry_points().map(|it| (it.0, 3)).chain(module.linkages().map(|it| (it.0, 3)));
    let is_function = |name: &Inst| module.def(name.target()).is_some_and(|it| it.is(Op::Function));
    for (inst, at) in named.chain(module.find(Op::Name).filter(is_function).map(|it| (it, 2))) {
        if let Some(new) = new_name(&inst.string(at)) {
            edits.replace(inst, &with_string(inst, at, new));
        }
    }
    // The translator keeps the types of a kernel's arguments in strings such as `kernel_arg_type.k.int,`.
    for string in module.find(Op::String) {
        if let Some((key, rest)) =
            string.string(2).split_once('.').filter(|it| it.0.starts_with("kernel_arg_type"))
            && let Some((new, types)) =
                rest.split_once('.').and_then(|(old, types)| Some((new_name(old)?, types)))
        {
            edits.replace(string, &with_string(string, 2, &format!("{key}.{new}.{types}")));
        }
    }
    module.apply(edits)
}

fn with_string(inst: Inst, at: usize, text: &str) -> Words {
    let before = inst.words.get(1..at).unwrap_or_default();
    encode(inst.op(), &[before, &string_words(text), inst.from(inst.string_end(at))].concat())
}
