//! Copies and fills, as loops of plain loads and stores.

mod by_bytes;
mod by_types;
mod elements;
mod region;

use spirv::{MemoryAccess, Op};

pub(crate) use region::Region;

use super::{Call, Effects, InShaders, Lowering, Outcome, Rule, computed, rule};
use crate::builder::{Access, Builder, Value};

pub(super) fn rules() -> Vec<Rule> {
    const COPY: &str = "void (ptr, ptr, int, const i1)";
    const FILL: &str = "void (ptr, i8, int, const i1)";
    const LOOP: &str = "a loop over the widest unit that the alignment allows, and a tail";
    const EITHER_WAY: &str = "such a loop, run backwards if the target lies after the source";
    const INLINE: &str = "LangRef: the plain intrinsic, without a call of an external function";
    let copies = [
        rule("llvm.memcpy.inline", COPY, |b, call| transfer(b, call, copy)).doc(LOOP, INLINE),
        rule("llvm.memcpy", COPY, |b, call| transfer(b, call, copy))
            .native()
            .doc(LOOP, "LangRef: the blocks are equal or do not overlap"),
        rule("llvm.memmove", COPY, |b, call| transfer(b, call, copy_overlapping))
            .doc(EITHER_WAY, "LangRef: the blocks may overlap"),
        rule("llvm.memset.inline", FILL, set).doc(LOOP, INLINE),
        rule("llvm.memset", FILL, set).doc(LOOP, "LangRef: fills the block with the byte"),
        rule("memcpy", "ptr (ptr, ptr, int)", |b, call| transfer(b, call, copy))
            .doc(LOOP, "C17 7.24.2.1"),
        rule("memmove", "ptr (ptr, ptr, int)", |b, call| transfer(b, call, copy_overlapping))
            .doc(EITHER_WAY, "C17 7.24.2.2"),
        rule("memset", "ptr (ptr, int, int)", set).doc(LOOP, "C17 7.24.6.1"),
        rule("bzero", "void (ptr, int)", |b, call| {
            fill(b, argument(b, call, 0), b.word(0), call.args[1])?;
            Ok(Lowering::Erase)
        })
        .doc(LOOP, "POSIX.1-2001: `memset` with 0"),
        rule("bcopy", "void (ptr, ptr, int)", |b, call| {
            let [source, target] = [0, 1].map(|index| argument(b, call, index));
            copy_overlapping(b, target, source, call.args[2])?;
            Ok(Lowering::Erase)
        })
        .doc(EITHER_WAY, "POSIX.1-2001: `memmove`, with the source first"),
    ];
    let on_addresses = [
        rule("mempcpy", "ptr (ptr, ptr, int)", |b, call| {
            transfer(b, call, copy)?;
            let length = b.zext(call.args[2], b.size_type());
            Ok(Lowering::Value(b.element(b.byte_pointer(call.args[0]), length)))
        })
        .doc(LOOP, "GNU: `memcpy`, but returns the end of the target"),
        computed("llvm.load.relative", "ptr (ptr, int)", load_relative)
            .effects(Effects::PURE)
            .doc("the pointer, moved by the distance that it loads", "LangRef: defined as that"),
    ];
    let copies = copies.map(|row| row.in_shaders(InShaders::ByTypes));
    copies.into_iter().chain(on_addresses.map(Rule::only_in_kernels)).collect()
}

fn load_relative(b: &Builder, call: &Call) -> Value {
    let ([table, offset], word) = (call.take(), b.int_type(32));
    let bytes = b.byte_pointer(table);
    let moved = |by| b.op(Op::PtrAccessChain, bytes.ty, &[bytes, b.sext(by, b.size_type())]);
    moved(b.load(word, b.pointer_to(moved(offset), word), Access::aligned(1)))
}

fn argument(b: &Builder, call: &Call, index: usize) -> Region {
    let mut access = Access::aligned(call.alignment(index));
    access.flags.set(MemoryAccess::VOLATILE, call.args.len() > 3 && call.immediate(b, 3) == 1);
    Region { start: call.args[index], access }
}

fn transfer(b: &Builder, call: &Call, how: fn(&Builder, Region, Region, Value) -> Done) -> Outcome {
    how(b, argument(b, call, 0), argument(b, call, 1), call.args[2])?;
    Ok(result(call))
}

fn set(b: &Builder, call: &Call) -> Outcome {
    fill(b, argument(b, call, 0), call.args[1], call.args[2])?;
    Ok(result(call))
}

/// The C functions return their destination; the intrinsics return nothing.
fn result(call: &Call) -> Lowering {
    if call.result_type.is_void() { Lowering::Erase } else { Lowering::Value(call.args[0]) }
}

/// The error describes the types that cannot be copied or filled.
type Done = Result<(), String>;

pub(crate) fn copy(b: &Builder, target: Region, source: Region, length: Value) -> Done {
    if !b.target.has_addresses() {
        return by_types::copy(b, target, source, length, false);
    }
    by_bytes::copy(b, target, source, length);
    Ok(())
}

fn copy_overlapping(b: &Builder, target: Region, source: Region, length: Value) -> Done {
    if !b.target.has_addresses() {
        return by_types::copy(b, target, source, length, true);
    }
    by_bytes::copy_overlapping(b, target, source, length);
    Ok(())
}

/// Fills `target` with the low byte of `value`.
pub(crate) fn fill(b: &Builder, target: Region, value: Value, length: Value) -> Done {
    if !b.target.has_addresses() {
        return by_types::fill(b, target, value, length);
    }
    by_bytes::fill(b, target, value, length);
    Ok(())
}
