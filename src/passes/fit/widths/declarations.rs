//! Types, constants and kernel parameters.

use rustc_hash::FxHashSet;
use spirv::Op;

use super::number::{HighBits, Number};
use super::{Reason, is_odd, is_wide};
use crate::builder::{Builder, Value};
use crate::module::{IdSet, Inst, Module, Site, Type, Words, encode, literal_bits};

/// Redefines an odd integer type, or a vector of one.
pub(super) fn redefine_type(b: &Builder, inst: Inst) {
    let ty = b.ty(inst.id());
    // This declares the container's capability. The repeated types are merged afterwards.
    let word = b.target.word_bits();
    b.int_type(b.target.width_for(ty.bits()).min(word));
    let code = match (inst.op(), is_wide(b, ty)) {
        (Op::TypeInt, false) => encode(Op::TypeInt, &[ty.id, b.target.width_for(ty.bits()), 0]),
        (Op::TypeInt, true) => {
            let half = b.fresh_id();
            b.insert(inst.at, &encode(Op::TypeInt, &[half, word, 0]));
            encode(Op::TypeStruct, &[ty.id, half, half])
        }
        (_, false) => return,
        (_, true) => {
            let members = (0..ty.lanes).map(|_| inst.element_type());
            encode(Op::TypeStruct, &[ty.id].into_iter().chain(members).collect::<Words>())
        }
    };
    b.replace(inst, &code);
}

/// The words of a literal of a narrow type's container.
pub(super) fn literal(ty: Type, words: &[u32]) -> Words {
    let bits = literal_bits(words) & ty.unsigned_max();
    (0..ty.bits().div_ceil(32)).map(|word| (bits >> (32 * word)) as u32).collect()
}

pub(super) fn redefine_constant(b: &Builder, inst: Inst) -> Result<(), Reason> {
    let (ty, id) = (b.ty(inst.type_id()), inst.id());
    if inst.operands().len() != ty.bits().div_ceil(32) as usize {
        return Err("the producer wrote a constant with the wrong number of words");
    }
    let mut words = literal(ty, inst.operands());
    if !is_wide(b, ty) {
        b.replace(inst, &encode(inst.op(), &[&[ty.id, id], &words[..]].concat()));
        return Ok(());
    }
    if inst.is(Op::SpecConstant) {
        return Err("a specialization constant of more than 64 bits cannot be split");
    }
    let (bits, [half, low, high]) = (b.target.word_bits(), std::array::from_fn(|_| b.fresh_id()));
    words.resize(bits as usize / 16, 0);
    let mut code = encode(Op::TypeInt, &[half, bits, 0]);
    for (id, literal) in [low, high].into_iter().zip(words.chunks(bits as usize / 32)) {
        code.extend(encode(Op::Constant, &[&[half, id], literal].concat()));
    }
    code.extend(encode(Op::ConstantComposite, &[ty.id, id, low, high]));
    b.replace(inst, &code);
    Ok(())
}

/// Runtimes take no bare struct as a kernel argument, so a wide one becomes a `ulong2`, which has
/// the same 16 bytes.
pub(super) fn retype_kernel(b: &Builder, site: Site) -> Result<(), Reason> {
    let Some(kernel) = b.module.function(site.function) else { return Ok(()) };
    let parameters: Vec<(Inst, Type)> =
        kernel.parameters().map(|it| (it, b.ty(it.type_id()))).collect();
    if parameters.iter().any(|&(_, ty)| is_odd(b.target, ty) && ty.lanes > 1) {
        return Err("the layout of a kernel's vector argument would change");
    }
    if !parameters.iter().any(|&(_, ty)| is_wide(b, ty)) {
        return Ok(());
    }
    let pair = b.int_lanes(64, 2);
    let types = parameters.iter().map(|&(_, ty)| if is_wide(b, ty) { pair.id } else { ty.id });
    b.replace(
        site.inst,
        &site.inst.with_word(4, b.function_type(b.ty(site.inst.type_id()), types)),
    );
    let mut body = b.module.range(kernel.body_start() + 1..kernel.range.end);
    let Some(first) = body.find(|&inst| !inst.is_variable() && !b.module.is_debug(inst)) else {
        return Ok(());
    };
    for (parameter, ty) in parameters.into_iter().filter(|&(_, ty)| is_wide(b, ty)) {
        let vector = Value { id: b.fresh_id(), ty: pair };
        b.insert(parameter.at, &encode(Op::FunctionParameter, &[pair.id, vector.id]));
        let halves = || Number::Wide([0, 1].map(|lane| b.extract(vector, lane))).write(b, ty);
        b.substitute(parameter, Some(b.before(Site { inst: first, ..site }, halves)));
    }
    Ok(())
}

/// Passes the wide arguments of a call of a kernel as [`retype_kernel`] takes them.
pub(super) fn call_kernel(b: &Builder, site: Site) {
    let mut words = Words::from_slice(site.inst.words);
    b.before(site, || {
        for word in words.iter_mut().skip(4) {
            let wide = b.value(*word).filter(|arg| is_wide(b, arg.ty));
            if let Some(Number::Wide(halves)) = wide.map(|arg| Number::read(b, arg, HighBits::Any))
            {
                *word = b.compose(b.int_lanes(64, 2), halves).id;
            }
        }
        b.write(&words);
    });
    b.remove(site.inst);
}

/// The entry points. The translator also exports each one's body under the same name, and runtimes
/// launch that in its place.
pub(super) fn kernels(module: &Module) -> IdSet {
    let names: FxHashSet<String> = module.entry_points().map(|entry| entry.name()).collect();
    let bodies = module.linkages().filter(|it| names.contains(&it.name())).map(|it| it.target());
    IdSet::of(module.bound(), module.entry_points().map(|entry| entry.function()).chain(bodies))
}
