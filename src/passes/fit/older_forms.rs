//! For `--lower-version`: rewrites the constructs that the older version or its Vulkan does not
//! support, even where a validator would accept them.

use spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op};

use crate::diagnostic::{Code, Diagnostic};
use crate::module::{Edits, Id, IdSet, Inst, Module, Section, Version, encode};

/// Pairs each execution mode that takes ids with its counterpart that takes literals.
const LITERAL_MODES: [(ExecutionMode, ExecutionMode); 3] = [
    (ExecutionMode::LocalSizeId, ExecutionMode::LocalSize),
    (ExecutionMode::LocalSizeHintId, ExecutionMode::LocalSizeHint),
    (ExecutionMode::SubgroupsPerWorkgroupId, ExecutionMode::SubgroupsPerWorkgroup),
];

/// Replaces execution modes that take ids with those that take literals.
///
/// `OpExecutionModeId` came with SPIR-V 1.2. Vulkan takes `LocalSizeId` only from 1.3 on, which
/// is also the first to take SPIR-V 1.6. Gives an error for each workgroup size that has to stay.
pub(super) fn literal_modes(module: &Module, limit: Version, edits: &mut Edits) -> Vec<Diagnostic> {
    let is_shader = !module.has_opencl_memory_model();
    let since = Version::new(1, if is_shader { 6 } else { 2 });
    let (mut errors, mut has_built_in) =
        (Vec::new(), built_in(module, BuiltIn::WorkgroupSize).count() > 0);
    for mode in module.find(Op::ExecutionModeId).filter(|_| limit < since) {
        let Some(&(_, older)) = LITERAL_MODES.iter().find(|it| it.0 as u32 == mode.mode()) else {
            continue;
        };
        let ids = mode.from(3);
        if ids.iter().any(|&id| module.constant(id).is_none()) {
            // The built-in overrides the mode, and can be specialized.
            has_built_in =
                has_built_in || (is_shader && declare_workgroup_size(module, ids, edits));
            if !(is_shader && has_built_in) {
                let message = format!(
                    "a specialized {older:?}Id needs SPIR-V {since}, which is over the limit of {limit}"
                );
                let error = Diagnostic::error(Code::Version, message).about("OpExecutionModeId");
                errors.extend(is_shader.then(|| error.showing(module.text(mode)).note(
                    "the WorkgroupSize built-in can replace it only if all entry points have the same size",
                )));
                continue;
            }
        }
        let literals = ids.iter().map(|&id| module.default_value(id).map_or(1, |it| it as u32));
        let operands = Vec::from_iter([mode.target(), older as u32].into_iter().chain(literals));
        edits.replace(mode, &encode(Op::ExecutionMode, &operands));
    }
    errors
}

/// Declares the `WorkgroupSize` built-in, and returns whether it could. The built-in applies to
/// every entry point that has workgroups, so they must all have these sizes.
fn declare_workgroup_size(module: &Module, sizes: &[Id], edits: &mut Edits) -> bool {
    use ExecutionModel::*;
    let modes = module
        .find(Op::ExecutionModeId)
        .filter(|it| it.mode() == ExecutionMode::LocalSizeId as u32);
    let alike = IdSet::of(module.bound(), modes.filter(|it| it.from(3) == sizes).map(Inst::target));
    let is_shared = module.entry_points().all(|entry| {
        alike.contains(entry.function())
            || !matches!(entry.model(), Some(GLCompute | TaskNV | MeshNV | TaskEXT | MeshEXT))
    });
    let types = Vec::from_iter(sizes.iter().filter_map(|&id| module.def(id)?.result_type()));
    let [lane, y, z] = types[..] else { return false };
    if !is_shared || [y, z] != [lane; 2] {
        return false;
    }
    let declared = module.find(Op::TypeVector).find(|it| it.operands() == [lane, 3]);
    let vector = declared.map(Inst::id).unwrap_or_else(|| {
        let id = edits.fresh_id();
        edits.append(Section::Globals, &encode(Op::TypeVector, &[id, lane, 3]));
        id
    });
    let size = edits.fresh_id();
    let constant = [&[vector, size], sizes].concat();
    edits.append(Section::Globals, &encode(Op::SpecConstantComposite, &constant));
    let decoration = [size, Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32];
    edits.append(Section::Annotations, &encode(Op::Decorate, &decoration));
    true
}

/// Before SPIR-V 1.6, the built-in `HelperInvocation` is undefined after a demotion, and an
/// instruction gives the value.
pub(super) fn helper_invocation_queries(module: &Module, edits: &mut Edits) {
    if module.version() < Version::new(1, 6) || !module.has(Op::DemoteToHelperInvocation) {
        return;
    }
    let variables = IdSet::of(module.bound(), built_in(module, BuiltIn::HelperInvocation));
    for load in module.find(Op::Load).filter(|it| variables.contains(it.pointer())) {
        edits.replace(load, &encode(Op::IsHelperInvocationEXT, &[load.type_id(), load.id()]));
    }
}

fn built_in(module: &Module, which: BuiltIn) -> impl Iterator<Item = Id> {
    let all = module.decorations(Decoration::BuiltIn);
    all.filter(move |it| it.decoration_value() == which as u32).map(Inst::target)
}
