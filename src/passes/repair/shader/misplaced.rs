//! Removes decorations that are not allowed where they stand, and that have no effect there or are
//! only a promise.
//!
//! ```text
//! before                              after
//! OpDecorate %local NonReadable       (nothing)
//! ```

use spirv::Decoration::{self, *};
use spirv::{ExecutionModel, Op, StorageClass};

use crate::module::grammar::{OperandKind, name_of};
use crate::module::{Inst, Module, Version};
use crate::passes::repair::{Context, Repair};

pub(crate) const REPAIR: Repair = Repair {
    name: "misplaced-decorations",
    defect: "a shader has a hint, or a decoration for interfaces, where it may not stand",
    cure: "it is dropped",
    basis: "SPIR-V: a hint only promises or permits something. Vulkan 04669, 04670, 04677, 06201 and 06202: the others have no effect there.",
    run,
};

/// Tells from the definition of the target whether a decoration is misplaced.
type Test = fn(&Context, Inst) -> bool;

const MISPLACED: &[(&[Decoration], Test)] = &[
    (&[NonReadable], |cx, target| has_no_access_control(cx.module, target)),
    (&[NonWritable], |cx, target| {
        let is_local =
            matches!(target.class(), Some(StorageClass::Function | StorageClass::Private));
        let is_allowed = is_local && cx.module.version() >= Version::new(1, 4);
        !is_allowed && has_no_access_control(cx.module, target)
    }),
    (&[Restrict], |_, target| {
        target.op().is_type() || target.is_access_chain() || target.is(Op::Load)
    }),
    // These need the capability Kernel or Addresses.
    (&[Alignment, AlignmentId, MaxByteOffset, MaxByteOffsetId, Constant], |cx, _| {
        cx.is_for_vulkan()
    }),
    (&[RelaxedPrecision], |_, target| target.op().is_type()),
    (&[NoSignedWrap, NoUnsignedWrap], |_, target| {
        use Op::*;
        !matches!(
            target.op(),
            IAdd | ISub | IMul | ShiftLeftLogical | SNegate | ExtInst | ExtInstWithForwardRefsKHR
        )
    }),
    // The offsets say all that these would.
    (&[GLSLShared, GLSLPacked], |cx, _| cx.is_for_vulkan()),
    (&[Flat, NoPerspective, Centroid, Sample], |cx, target| {
        cx.is_for_vulkan() && is_never_interpolated(cx.module, target)
    }),
    (&[Invariant], |_, target| target.is_variable() && !is_interface(target)),
    (&[ArrayStride], |cx, target| is_array_of_descriptors(cx.module, target)),
];

fn run(cx: &mut Context) {
    let module = cx.module;
    if !cx.target.is_shader() {
        return;
    }
    for inst in module.find_any([Op::Decorate, Op::DecorateId]) {
        let row =
            MISPLACED.iter().find(|row| row.0.iter().any(|&it| it as u32 == inst.decoration()));
        let target = || module.def(inst.target()).filter(|it| !it.is(Op::DecorationGroup));
        if row.is_some_and(|(_, test)| target().is_some_and(|target| test(cx, target))) {
            cx.edits.remove(inst);
            let name = name_of(OperandKind::Decoration, inst.decoration());
            cx.repaired(inst, format!("{name} is not allowed where it stands"));
        }
    }
}

/// Whether the target is neither a buffer nor a storage image.
fn has_no_access_control(module: &Module, target: Inst) -> bool {
    use StorageClass::*;
    if !target.is_variable() && !target.is(Op::FunctionParameter) {
        return target.op().is_type() || target.is_access_chain() || target.is(Op::Load);
    }
    let Some(pointer) = module.def(target.type_id()) else { return false };
    match pointer.class() {
        Some(Function | Private | Workgroup | Input | Output | PushConstant) => true,
        Some(UniformConstant) => module.without_arrays(pointer.pointee()).0.is_some_and(|ty| {
            matches!(ty.op(), Op::TypeSampler | Op::TypeSampledImage) || ty.sampled() == 1
        }),
        _ => false,
    }
}

fn is_interface(variable: Inst) -> bool {
    matches!(variable.class(), Some(StorageClass::Input | StorageClass::Output))
}

/// Whether a variable is no interface, a vertex attribute or a fragment's output.
fn is_never_interpolated(module: &Module, variable: Inst) -> bool {
    let stage = match variable.class().filter(|_| variable.is_variable()) {
        Some(StorageClass::Input) => ExecutionModel::Vertex,
        Some(StorageClass::Output) => ExecutionModel::Fragment,
        class => return class.is_some(),
    };
    let mut users =
        module.entry_points().filter(|it| it.interface().contains(&variable.id())).peekable();
    users.peek().is_some() && users.all(|entry| entry.model() == Some(stage))
}

fn is_array_of_descriptors(module: &Module, ty: Inst) -> bool {
    let is_block =
        |&id: &u32| [Block, BufferBlock].iter().any(|&it| module.decoration(id, it).is_some());
    let is_bound = |class| matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer);
    !ty.is(Op::TypeStruct)
        && ty.member_types().iter().any(is_block)
        && module.pointees(is_bound).any(|it| it == ty.id())
}
