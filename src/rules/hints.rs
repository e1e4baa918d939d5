//! Intrinsics that only inform the optimizer.

use spirv::Op;

use super::{Call, Effects, Lowering, Marking, Rule, computed, rule};
use crate::builder::{Builder, Value};

const ANNOTATION: &str = "LangRef: annotations may be dropped";

pub(super) fn rules() -> Vec<Rule> {
    const NO_CODE: &str = "LangRef: informs the optimizer and generates no code";
    const LIFETIME: &str = "void (const i64, ptr) | void (ptr)";
    const SAME_ADDRESS: &str = "LangRef: returns a pointer that aliases its argument";
    vec![
        erased("llvm.prefetch", "void (ptr, const i32, const i32, const i32)")
            .basis("LangRef: does not change the behaviour of the program"),
        erased("llvm.assume", "void (i1)").native_with("_expect_assume").basis(NO_CODE),
        erased("llvm.lifetime.start", LIFETIME).native().basis(NO_CODE),
        erased("llvm.lifetime.end", LIFETIME).native().basis(NO_CODE),
        computed("llvm.invariant.start", "ptr (const i64, ptr)", |b, call| {
            if b.target.has_addresses() {
                b.null(call.result_type)
            } else {
                b.undef(call.result_type)
            }
        })
        .doc("a pointer that only `invariant.end` may use", NO_CODE),
        erased("llvm.invariant.end", "void (ptr, const i64, ptr)").basis(NO_CODE),
        erased("llvm.experimental.noalias.scope.decl", "void ()")
            .native()
            .effects(Effects::BOUNDS_ALIAS_SCOPES)
            .doc("erased, with the module's alias scopes", NO_CODE),
        erased("llvm.fake.use", "void (...)").basis("LangRef: does nothing"),
        erased("llvm.sideeffect", "void ()").basis("LangRef: performs no operation"),
        erased("llvm.donothing", "void ()").basis("LangRef: performs no operation"),
        erased("llvm.clear_cache", "void (ptr, ptr)")
            .basis("LangRef: a no-op unless code can be modified, which SPIR-V code cannot"),
        erased("llvm.var.annotation", "void (ptr, ptr, ptr, i32) | void (ptr, ptr, ptr, i32, ptr)")
            .annotation(),
        passed("llvm.ptr.annotation", "T (T, ptr, ptr, i32) | T (T, ptr, ptr, i32, ptr)")
            .annotation(),
        passed("llvm.annotation", "I (I, ptr, ptr, i32)")
            .native_with("_fpga_reg")
            .basis(ANNOTATION),
        passed("llvm.expect", "I (I, I)")
            .native_with("_expect_assume")
            .basis("LangRef: lowered to its first argument"),
        passed("llvm.expect.with.probability", "I (I, I, const double)")
            .basis("LangRef: lowered to its first argument"),
        passed("llvm.launder.invariant.group", "T (T)").basis(SAME_ADDRESS),
        passed("llvm.strip.invariant.group", "T (T)").basis(SAME_ADDRESS),
        computed("llvm.arithmetic.fence", "F (F)", |b, call| b.fence(call.args[0]))
            .native_with("_arithmetic_fence")
            .effects(Effects::CONST | Effects::BOUNDS_FAST_MATH)
            .doc(
                "a volatile store and load; its neighbours lose their fast-math flags",
                "LangRef: returns its operand, and fast math cannot move work across it",
            ),
        computed("llvm.ptrmask", "ptr (ptr, int)", mask_pointer).only_in_kernels().doc(
            "the pointer, moved by the difference that the mask makes to its address",
            "LangRef: defined as that expansion",
        ),
    ]
}

impl Rule {
    fn basis(self, basis: &'static str) -> Self {
        Self { basis, ..self }
    }

    /// In a kernel, producers turn the text into decorations, such as cache controls.
    fn annotation(self) -> Self {
        self.native().marked_in_shaders(Marking::Always).basis(ANNOTATION)
    }
}

fn erased(name: &str, signature: &str) -> Rule {
    rule(name, signature, |_, _| Ok(Lowering::Erase)).doc("erased", "")
}

fn passed(name: &str, signature: &str) -> Rule {
    computed(name, signature, |_, call| call.args[0]).doc("its first argument", "")
}

/// Offsetting the pointer keeps what it points into, which a cast from an integer would lose.
fn mask_pointer(b: &Builder, call: &Call) -> Value {
    let [pointer, mask] = call.take();
    let address = b.address(pointer);
    let cleared = b.and(address, b.zext(b.not(mask), address.ty));
    let bytes = b.byte_pointer(pointer);
    b.op(Op::PtrAccessChain, bytes.ty, &[bytes, b.neg(cleared)])
}
