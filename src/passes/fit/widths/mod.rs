//! Replaces integers of the widths that the target lacks, and arithmetic on booleans.
//!
//! Each odd type is redefined where it stands: a narrow one as the next standard width, and a wider
//! one as a struct of two halves of the widest. Both have LLVM's size and alignment for the
//! original, so layouts stay, and so do the instructions that only pass values on. The bits above
//! a value's width are unspecified; an instruction whose result depends on them extends first.

mod arithmetic;
mod bits;
mod declarations;
mod instructions;
mod number;
mod wide;

use rustc_hash::FxHashSet;
use spirv::Op;

use crate::builder::Builder;
use crate::diagnostic::{Action, Code, Diagnostic, Error, Result};
use crate::module::{
    Edits, IdSet, Inst, Kind, Module, Section, Site, Symbols, Type, encode, string_words,
};
use crate::passes::pass::{Context, Pass};
use crate::passes::repair::duplicate_types;
use crate::target::{ANY_WIDTH, Support, Target, WIDTHS_REQUEST, width_requests};

pub(crate) const RULE: &str = "integer-widths";

pub(in crate::passes) const PASS: Pass = Pass {
    name: RULE,
    is_due: |module, cx| module.has(Op::TypeBool) || !cx.target.supports(Support::ANY_WIDTH),
    run,
};

const EXTENSIONS: [&str; 3] = [
    "SPV_ALTERA_arbitrary_precision_integers",
    "SPV_INTEL_arbitrary_precision_integers",
    "SPV_INTEL_int4",
];

/// Why an instruction cannot be rewritten.
type Reason = &'static str;

fn is_odd(target: &Target, ty: Type) -> bool {
    matches!(ty.kind, Kind::Int(bits) if !target.has_width(bits))
}

/// Whether an integer is held in two halves.
fn is_wide(b: &Builder, ty: Type) -> bool {
    matches!(ty.kind, Kind::Int(bits) if bits > b.target.word_bits())
}

/// Marks a module so that its odd widths are replaced, although it declares them.
pub(crate) fn request(module: &mut Module) -> Result<()> {
    let mut edits = Edits::new(module);
    let request = encode(Op::SourceExtension, &string_words(WIDTHS_REQUEST));
    edits.append(Section::Strings, &request);
    module.apply(edits)
}

/// Replaces the widths that the target lacks. Arithmetic on booleans is never valid, and is always
/// replaced.
fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    let is_declared = ANY_WIDTH.iter().any(|&capability| module.has_capability(capability));
    let replaces_types = !cx.target.supports(Support::ANY_WIDTH);
    let types =
        module.find_any([Op::TypeBool, Op::TypeInt, Op::TypeVector]).map(|it| module.ty(it.id()));
    let (odd, bools): (Vec<Type>, Vec<Type>) = types
        .filter(|&ty| ty.is_bool() || (replaces_types && is_odd(cx.target, ty)))
        .partition(|&ty| is_odd(cx.target, ty));
    let bools = IdSet::of(module.bound(), bools.iter().map(|ty| ty.id));
    let on_bools: Vec<Inst> = instructions::on_booleans(module, &bools).collect();
    if odd.is_empty()
        && on_bools.is_empty()
        && !(replaces_types && is_declared)
        && width_requests(module).next().is_none()
    {
        return Ok(());
    }

    let (b, symbols) = (Builder::new(module, cx.target), Symbols::new(module));
    width_requests(module).for_each(|request| b.remove(request));
    if replaces_types {
        drop_declarations(&b);
    }
    let rewriter = instructions::Rewriter::new(&b, &odd);
    let on_bools: FxHashSet<usize> = on_bools.iter().map(|inst| inst.at).collect();
    let is_affected = |inst: &Inst| rewriter.touches(*inst) || on_bools.contains(&inst.at);
    let mut reported = IdSet::new(module.bound());
    let mut refusals = Vec::new();
    for site in module.sites(module.insts().filter(is_affected)) {
        let outcome = rewriter
            .rewrite(site)
            .map_err(String::from)
            .and_then(|()| b.take_refusal().map_or(Ok(()), Err));
        refusals.extend(outcome.err().map(|reason| (site, reason)));
        if site.inst.is(Op::TypeInt)
            || (on_bools.contains(&site.inst.at) && reported.insert(site.function))
        {
            let bits = if site.inst.is(Op::TypeInt) { site.inst.width() } else { 1 };
            cx.log.rewrites.push(symbols.rewrite(
                Action::Expanded,
                RULE,
                &format!("i{bits}"),
                site,
            ));
        }
    }
    Error::unless_empty(faults(refusals, module, &symbols))?;
    module.commit(b.finish())?;
    let mut edits = Edits::new(module);
    duplicate_types::merge(module, cx.target, &mut edits);
    module.apply(edits)
}

fn drop_declarations(b: &Builder) {
    for inst in b.module.find_any([Op::Capability, Op::Extension]) {
        let is_for_widths = match inst.op() {
            Op::Capability => {
                ANY_WIDTH.iter().any(|&capability| capability as u32 == inst.capability())
            }
            _ => EXTENSIONS.contains(&inst.string(1).as_str()),
        };
        if is_for_widths {
            b.remove(inst);
        }
    }
}

/// Reports each reason once for each function, with a line if any of its uses has one. A
/// declaration has no location, so it is named only if no code is.
fn faults(
    mut refusals: Vec<(Site, String)>,
    module: &Module,
    symbols: &Symbols,
) -> Vec<Diagnostic> {
    if refusals.iter().any(|(site, _)| site.function != 0) {
        refusals.retain(|(site, _)| site.function != 0);
    }
    refusals.sort_by_key(|(site, reason)| {
        (site.function, reason.clone(), module.location(*site).is_none())
    });
    refusals.dedup_by_key(|(site, reason)| (site.function, reason.clone()));
    let faults = refusals.into_iter().map(|(site, reason)| {
        let message = format!("an integer of an odd width cannot be replaced: {reason}");
        let diagnostic = Diagnostic::error(Code::Width, message)
            .about(RULE)
            .note(format!("the instruction is Op{:?}", site.inst.op()));
        symbols.locate(diagnostic, site)
    });
    faults.collect()
}
