//! Gives a buffer's variable, or the type of an address, a block of words in place of its own.

use spirv::{Decoration, Op, StorageClass};

use super::place::{Memory, Place, Words};
use crate::builder::{Builder, Value};
use crate::module::{Id, Inst, Module, Section, encode};
use crate::passes::retype::{Reason, UNSUPPORTED};

/// Declarations go right after an earlier one. The repeated types among them are merged afterwards.
struct Declarer<'b, 'm> {
    b: &'b Builder<'m>,
    after: Inst<'m>,
}

impl Declarer<'_, '_> {
    fn declare(&self, op: Op, operands: &[u32]) -> Id {
        self.b.declare_after(self.after, op, operands)
    }

    fn decorate(&self, op: Op, operands: &[u32]) {
        self.b.append(Section::Annotations, &encode(op, operands));
    }

    fn block(&self, kind: Decoration, member: Id, offset: u32) -> Id {
        let block = self.declare(Op::TypeStruct, &[member]);
        self.decorate(Op::Decorate, &[block, kind as u32]);
        self.decorate(Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, offset]);
        block
    }
}

/// Makes the type of an address point to one word. A forward pointer has to point to a struct.
pub(super) fn redefine_address(b: &Builder, pointer: Inst) {
    let declarer = Declarer { b, after: b.module.inst(pointer.at.saturating_sub(1)) };
    let block = declarer.block(Decoration::Block, declarer.declare(Op::TypeInt, &[32, 0]), 0);
    b.replace(pointer, &pointer.with_word(3, block));
}

/// Returns the place of the whole variable.
pub(super) fn redefine_variable<'m>(b: &Builder<'m>, variable: Inst<'m>) -> Result<Place, Reason> {
    let module = b.module;
    let pointer = module.def(variable.type_id()).ok_or(UNSUPPORTED)?;
    let (class, whole) =
        (variable.class().ok_or(UNSUPPORTED)?, module.def(pointer.pointee()).ok_or(UNSUPPORTED)?);
    let is_array = !whole.is(Op::TypeStruct);
    let old = if is_array { module.def(whole.operand(0)).ok_or(UNSUPPORTED)? } else { whole };
    if !old.is(Op::TypeStruct) || variable.initializer() != 0 {
        return Err("it is no single block, or has an initializer");
    }
    let is_buffer_block = module.decoration(old.id(), Decoration::BufferBlock).is_some();
    let offsets = (0..old.operands().len() as u32)
        .filter_map(|it| module.member_decoration(old.id(), it, Decoration::Offset));
    let memory = match class {
        // The pipeline's range of push constants may start after 0.
        StorageClass::PushConstant => {
            Words::Fixed { start: offsets.map(Inst::decoration_value).min().unwrap_or(0) & !3 }
        }
        StorageClass::Workgroup => Words::Fixed { start: 0 },
        StorageClass::Uniform if !is_buffer_block => Words::Quads,
        _ => Words::Unsized,
    };

    let declarer = Declarer { b, after: pointer };
    let word = declarer.declare(Op::TypeInt, &[32, 0]);
    let (element, stride, start) = match memory {
        Words::Quads => (declarer.declare(Op::TypeVector, &[word, 4]), 16, 0),
        Words::Fixed { start } => (word, 4, start),
        Words::Unsized => (word, 4, 0),
    };
    let array = match memory {
        Words::Unsized => declarer.declare(Op::TypeRuntimeArray, &[element]),
        _ => {
            let length = fixed_size(b, old)?.saturating_sub(start).div_ceil(stride).max(1);
            declarer
                .declare(Op::TypeArray, &[element, declarer.declare(Op::Constant, &[word, length])])
        }
    };
    declarer.decorate(Op::Decorate, &[array, Decoration::ArrayStride as u32, stride]);
    let kind = if is_buffer_block { Decoration::BufferBlock } else { Decoration::Block };
    let block = declarer.block(kind, array, start);
    copy_qualifiers(&declarer, old, block);
    let pointee = match is_array {
        true => declarer.declare(whole.op(), &[&[block], &whole.operands()[1..]].concat()),
        false => block,
    };
    let new = declarer.declare(Op::TypePointer, &[class as u32, pointee]);
    b.replace(variable, &variable.with_word(1, new));
    // A store of part of a word reads the word.
    module
        .decoration(variable.id(), Decoration::NonReadable)
        .into_iter()
        .for_each(|it| b.remove(it));
    let variable = Value { id: variable.id(), ty: b.ty(new) };
    Ok(Place::of(
        Memory::Variable { variable, block, words: memory, is_array, descriptor: None },
        whole.id(),
    ))
}

fn fixed_size(b: &Builder, block: Inst) -> Result<u32, Reason> {
    let parts = b.module.with_members([block.id()]);
    let mut arrays = b
        .module
        .find_any([Op::TypeArray, Op::TypeRuntimeArray])
        .filter(|it| parts.contains(it.id()));
    let size = b
        .layout()
        .explicit_size(block.id())
        .filter(|_| arrays.all(|it| b.module.constant(it.operand(1)).is_some()));
    size.and_then(|it| it.try_into().ok()).ok_or("its size is not fixed")
}

/// The words are read-only if every member was, and coherent or volatile if any was.
fn copy_qualifiers(declarer: &Declarer, old: Inst, new: Id) {
    use Decoration::{Coherent, NonWritable, Volatile};
    let members = 0..old.operands().len() as u32;
    for qualifier in [NonWritable, Coherent, Volatile] {
        let has_it =
            |member| declarer.b.module.member_decoration(old.id(), member, qualifier).is_some();
        let count = members.clone().filter(|&it| has_it(it)).count();
        if count == members.len() || (count > 0 && qualifier != NonWritable) {
            declarer.decorate(Op::MemberDecorate, &[new, 0, qualifier as u32]);
        }
    }
}

/// Whether a block ends in an array whose elements do not fill whole words.
pub(super) fn may_end_within_word(module: &Module, ty: Id) -> bool {
    let block = module.without_arrays(ty).0.filter(|it| it.is(Op::TypeStruct));
    let last = block
        .and_then(|it| module.def(*it.operands().last()?))
        .filter(|it| it.is(Op::TypeRuntimeArray));
    last.and_then(|it| module.decoration(it.id(), Decoration::ArrayStride))
        .is_some_and(|it| it.decoration_value() % 4 != 0)
}
