//! Replaces integers of the widths that SPIR-V lacks, and arithmetic on booleans.
//!
//! Each odd type is redefined where it stands: a narrow one as the next standard width, and one of
//! 65 to 128 bits as a struct of two 64-bit halves. Both have LLVM's size and alignment for the
//! original, so layouts stay, and so do the instructions that only pass values on. The bits above
//! a value's width are unspecified; an instruction whose result depends on them extends first.

mod arithmetic;
mod bits;
mod declarations;
mod instructions;
mod number;
mod wide;

use rustc_hash::FxHashSet;
use spirv::{Capability, Op};

use crate::diagnostic::{Action, Code, Diagnostic, Log, Result};
use crate::module::{
    Builder, Edits, IdSet, Inst, Kind, Module, Section, Site, Symbols, Type, encode, string_words,
};
use crate::repair::merge_duplicate_types;

pub(crate) const RULE: &str = "integer-widths";

/// An `OpSourceExtension` with this text says that the producer was given its extension for any
/// width only to get the module through.
const REQUEST: &str = "spirv-mend.integer-widths";

const CAPABILITIES: [Capability; 2] =
    [Capability::ArbitraryPrecisionIntegersALTERA, Capability::Int4TypeINTEL];
const EXTENSIONS: [&str; 3] = [
    "SPV_ALTERA_arbitrary_precision_integers",
    "SPV_INTEL_arbitrary_precision_integers",
    "SPV_INTEL_int4",
];

/// Why an instruction cannot be rewritten.
type Obstacle = &'static str;

fn is_odd(ty: Type) -> bool {
    matches!(ty.kind, Kind::Int(bits) if !matches!(bits, 8 | 16 | 32 | 64))
}

fn is_wide(ty: Type) -> bool {
    matches!(ty.kind, Kind::Int(65..))
}

/// Marks a module so that its odd widths are replaced, although it declares them.
pub(crate) fn request(module: &mut Module) -> Result<()> {
    let mut edits = Edits::new(module);
    edits.append(Section::Strings, &encode(Op::SourceExtension, &string_words(REQUEST)));
    module.apply(edits)
}

/// Replaces odd widths if that `is_requested`, if the module asks for it, or if it fails to declare
/// them. Arithmetic on booleans is never valid, and is always replaced.
pub(crate) fn legalize(module: &mut Module, is_requested: bool, log: &mut Log) -> Result<()> {
    let requests: Vec<Inst> =
        module.find(Op::SourceExtension).filter(|it| it.string(1) == REQUEST).collect();
    let is_declared = CAPABILITIES.iter().any(|&capability| module.has_capability(capability));
    let replaces_types = is_requested || !requests.is_empty() || !is_declared;
    let types =
        module.find_any([Op::TypeBool, Op::TypeInt, Op::TypeVector]).map(|it| module.ty(it.id()));
    let (odd, bools): (Vec<Type>, Vec<Type>) = types
        .filter(|&ty| ty.is_bool() || (replaces_types && is_odd(ty)))
        .partition(|&ty| is_odd(ty));
    let bools = IdSet::of(module.bound(), bools.iter().map(|ty| ty.id));
    let on_bools: Vec<Inst> = instructions::on_booleans(module, &bools).collect();
    if odd.is_empty()
        && on_bools.is_empty()
        && !(replaces_types && is_declared)
        && requests.is_empty()
    {
        return Ok(());
    }

    let (b, symbols) = (Builder::new(module), Symbols::new(module));
    requests.into_iter().for_each(|request| b.remove(request));
    if replaces_types {
        drop_declarations(&b);
    }
    let pass = instructions::Pass::new(&b, &odd);
    let on_bools: FxHashSet<usize> = on_bools.iter().map(|inst| inst.at).collect();
    let is_affected = |inst: &Inst| pass.touches(*inst) || on_bools.contains(&inst.at);
    let mut reported = IdSet::new(module.bound());
    let mut obstacles = Vec::new();
    for site in module.sites(module.insts().filter(is_affected)) {
        let outcome = pass.rewrite(site).and_then(|()| b.take_refusal().map_or(Ok(()), Err));
        obstacles.extend(outcome.err().map(|obstacle| (site, obstacle)));
        if site.inst.is(Op::TypeInt)
            || (on_bools.contains(&site.inst.at) && reported.insert(site.function))
        {
            let bits = if site.inst.is(Op::TypeInt) { site.inst.width() } else { 1 };
            log.rewrites.push(symbols.rewrite(Action::Expanded, RULE, &format!("i{bits}"), site));
        }
    }
    if !obstacles.is_empty() {
        report(obstacles, &symbols, log);
        return Ok(());
    }
    module.commit(b.finish())?;
    let mut edits = Edits::new(module);
    merge_duplicate_types(module, &mut edits);
    module.apply(edits)
}

fn drop_declarations(b: &Builder) {
    for inst in b.module.find_any([Op::Capability, Op::Extension]) {
        let is_for_widths = match inst.op() {
            Op::Capability => {
                CAPABILITIES.iter().any(|&capability| capability as u32 == inst.capability())
            }
            _ => EXTENSIONS.contains(&inst.string(1).as_str()),
        };
        if is_for_widths {
            b.remove(inst);
        }
    }
}

/// Reports each obstacle once for each function, with a line if any of its uses has one. A
/// declaration has no location, so it is named only if no code is.
fn report(mut obstacles: Vec<(Site, Obstacle)>, symbols: &Symbols, log: &mut Log) {
    if obstacles.iter().any(|(site, _)| site.function != 0) {
        obstacles.retain(|(site, _)| site.function != 0);
    }
    obstacles.sort_by_key(|(site, obstacle)| {
        (site.function, *obstacle, symbols.location(*site).is_none())
    });
    obstacles.dedup_by_key(|(site, obstacle)| (site.function, *obstacle));
    for (site, obstacle) in obstacles {
        let message = format!("an integer of an odd width cannot be replaced: {obstacle}");
        let diagnostic = Diagnostic::error(Code::Width, message)
            .about(RULE)
            .note(format!("the instruction is Op{:?}", site.inst.op()));
        log.say(symbols.locate(diagnostic, site));
    }
}
