//! Redefines types and constants in their new form, under their old ids.

use spirv::{Decoration, Op};

use super::scheme::{Form, Reason};
use crate::builder::{Builder, Value};
use crate::module::{Id, Inst, Type, Words, encode, literal_bits};

/// Redefines a scalar type, or a vector of one.
pub(super) fn redefine_type(b: &Builder, inst: Inst, form: Form) {
    let ty = b.ty(inst.id());
    // This declares the form's capability. The repeated types are merged afterwards.
    if let Form::Int(bits) | Form::Pair(bits) = form {
        b.int_type(bits);
    }
    let code = match (form, inst.is(Op::TypeVector)) {
        (Form::Int(bits), false) => encode(Op::TypeInt, &[ty.id, bits, 0]),
        (Form::Int(_), true) => return,
        (Form::Pair(bits), false) => {
            let half = b.fresh_id();
            b.insert(inst.at, &encode(Op::TypeInt, &[half, bits, 0]));
            encode(Op::TypeStruct, &[ty.id, half, half])
        }
        // A shader may index a vector in memory at run time.
        (Form::Pair(_), true) if b.target.is_shader() => {
            encode(Op::TypeArray, &[ty.id, inst.element_type(), length_before(b, inst, ty.lanes)])
        }
        (Form::Lanes { stride }, _) => {
            let length = length_before(b, inst, ty.lanes);
            if let Some(stride) = stride {
                b.decorate(Value { id: ty.id, ty }, Decoration::ArrayStride, &[stride]);
            }
            encode(Op::TypeArray, &[ty.id, inst.element_type(), length])
        }
        (Form::Pair(_), true) => {
            let members = (0..ty.lanes).map(|_| inst.element_type());
            encode(Op::TypeStruct, &[ty.id].into_iter().chain(members).collect::<Words>())
        }
    };
    b.replace(inst, &code);
}

/// Declares the length of an array right before `inst`.
fn length_before(b: &Builder, inst: Inst, length: u32) -> Id {
    let [word, constant] = std::array::from_fn(|_| b.fresh_id());
    b.insert(inst.at, &encode(Op::TypeInt, &[word, 32, 0]));
    b.insert(inst.at, &encode(Op::Constant, &[word, constant, length]));
    constant
}

/// Gives an array whose length has become a pair a plain one.
pub(super) fn redefine_length(b: &Builder, array: Inst) -> Option<()> {
    let length = b.module.constant(array.operand(1))?.try_into().ok()?;
    b.replace(array, &array.with_word(3, length_before(b, array, length)));
    Some(())
}

/// The words of a literal of type `ty`, with the bits above its width cleared.
pub(crate) fn literal(ty: Type, words: &[u32]) -> Words {
    let bits = literal_bits(words) & ty.unsigned_max();
    (0..ty.bits().div_ceil(32)).map(|word| (bits >> (32 * word)) as u32).collect()
}

/// Redefines an `OpConstant` or an `OpSpecConstant`.
pub(super) fn redefine_constant(b: &Builder, inst: Inst, form: Form) -> Result<(), Reason> {
    let (ty, id) = (b.ty(inst.type_id()), inst.id());
    if inst.operands().len() != ty.bits().div_ceil(32) as usize {
        return Err("the producer wrote a constant with the wrong number of words");
    }
    let changes_size =
        !matches!(form, Form::Int(bits) if bits == ty.bits().next_power_of_two().max(8));
    if changes_size && b.module.decoration(id, Decoration::SpecId).is_some() {
        return Err("the host sets a specialization constant of its type, whose size would change");
    }
    let mut words = literal(ty, inst.operands());
    let Form::Pair(bits) = form else {
        b.replace(inst, &encode(inst.op(), &[&[ty.id, id], &words[..]].concat()));
        return Ok(());
    };
    if inst.is(Op::SpecConstant) {
        return Err("a specialization constant of more than 64 bits cannot be split");
    }
    let [half, low, high] = std::array::from_fn(|_| b.fresh_id());
    let half_words = bits as usize / 32;
    words.resize(2 * half_words, 0);
    let mut code = encode(Op::TypeInt, &[half, bits, 0]);
    for (id, literal) in [low, high].into_iter().zip(words.chunks(half_words)) {
        code.extend(encode(Op::Constant, &[&[half, id], literal].concat()));
    }
    code.extend(encode(Op::ConstantComposite, &[ty.id, id, low, high]));
    b.replace(inst, &code);
    Ok(())
}
