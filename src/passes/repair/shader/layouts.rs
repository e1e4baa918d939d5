//! Removes offsets and strides from memory that Vulkan lays out itself.
//!
//! They mean nothing there. If no other memory has the type, its decorations are dropped. If a buffer
//! shares it, the type gets a twin without them, and the pointer types of the other memory are
//! redefined to point to the twin. Values keep their types, so each load and store copies logically.
//!
//! ```text
//! before                                 after
//! OpDecorate %a ArrayStride 4            OpDecorate %a ArrayStride 4
//!                                        %twin = OpTypeArray %uint %four
//! %ptr = OpTypePointer Function %a       %ptr = OpTypePointer Function %twin
//!                                        %copy = OpCopyLogical %twin %x
//! OpStore %local %x                      OpStore %local %copy
//! ```

use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, Op, StorageClass};

use super::pointers;
use crate::builder::Builder;
use crate::module::{Id, IdSet, Inst, Module, Section, Version, Words};
use crate::passes::repair::{Context, Repair};

pub(crate) const REPAIR: Repair = Repair {
    name: "explicit-layout",
    defect: "a local, shared or interface variable, or an array of images, has offsets or strides",
    cure: "they are dropped; a type that a buffer shares gets a twin without them, and logical copies",
    basis: "Vulkan 10684, 04716 and 12509: only buffers, push constants and captured outputs have an explicit layout.",
    run,
};

/// The decorations that a storage class forbids.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ban {
    Layout,
    /// An interface may have blocks, but is matched by locations.
    Offsets,
}

impl Ban {
    fn of(module: &Module, class: StorageClass) -> Option<Self> {
        use StorageClass::*;
        let has = |capability| module.has_capability(capability);
        let has_extension = |name| module.extensions().any(|it| it == name);
        let is_banned = match class {
            Function | Private => module.version() >= Version::new(1, 5),
            Workgroup => {
                !has(Capability::WorkgroupMemoryExplicitLayoutKHR) || !has_shared_block(module)
            }
            UniformConstant => {
                !has(Capability::BindlessTextureNV) && !has_extension("SPV_EXT_descriptor_heap")
            }
            // NVIDIA's mesh shaders pass a task's memory as an interface with offsets.
            Input => !has(Capability::MeshShadingNV),
            Output => !has(Capability::MeshShadingNV) && !has(Capability::TransformFeedback),
            _ => false,
        };
        is_banned.then_some(if matches!(class, Input | Output) {
            Self::Offsets
        } else {
            Self::Layout
        })
    }

    fn forbids(self, annotation: Inst) -> bool {
        use Decoration::*;
        match Decoration::from_u32(annotation.decoration()) {
            Some(Offset) => true,
            Some(Block | BufferBlock | ArrayStride | MatrixStride | RowMajor | ColMajor) => {
                self == Self::Layout
            }
            _ => false,
        }
    }
}

fn has_shared_block(module: &Module) -> bool {
    let mut shared = module.pointees(|class| class == StorageClass::Workgroup);
    shared.any(|ty| module.decoration(ty, Decoration::Block).is_some())
}

const AGGREGATES: [Op; 3] = [Op::TypeStruct, Op::TypeArray, Op::TypeRuntimeArray];

fn run(cx: &mut Context) {
    let module = cx.module;
    if !cx.is_for_vulkan() {
        return;
    }
    let mut bans = FxHashMap::default();
    for class in module.find(Op::TypePointer).filter_map(Inst::class) {
        bans.entry(class).or_insert_with(|| Ban::of(module, class));
    }
    let ban_of = |class: Option<StorageClass>| *bans.get(&class?)?;
    let mut builder = None;
    // The new pointee of each pointer type.
    let mut redefined = FxHashMap::default();
    for ban in [Ban::Layout, Ban::Offsets] {
        let faulty = faulty_types(module, ban);
        let pointer =
            |it: Inst| module.def(it.type_id()).filter(|ty| ban_of(ty.class()) == Some(ban));
        let is_faulty = |it: &Inst| pointer(*it).is_some_and(|ty| faulty.contains(ty.pointee()));
        let variables = module.find_any([Op::Variable, Op::FunctionParameter]);
        let variables = Vec::from_iter(variables.filter(is_faulty));
        if variables.is_empty() {
            continue;
        }
        let b = builder.get_or_insert_with(|| Builder::new(module, cx.target));
        let is_local = |class| matches!(class, StorageClass::Function | StorageClass::Private);
        let needs_layout = |class| ban_of(Some(class)) != Some(ban) && !is_local(class);
        let untyped = module.insts().take_while(|_| module.has(Op::TypeUntypedPointerKHR));
        let shared = module
            .pointees(needs_layout)
            .chain(untyped.flat_map(|it| [it.data_type(), it.type_id()]));
        let wanted = module.with_members(module.pointees(|class| ban_of(Some(class)) == Some(ban)));
        let is_wanted = |ty| faulty.contains(ty) && wanted.contains(ty);
        let twins = plain_types(b, ban, is_wanted, &module.with_members(shared));
        for pointer in module.find(Op::TypePointer).filter(|it| ban_of(it.class()) == Some(ban)) {
            if let Some(&twin) = twins.get(&pointer.pointee()) {
                b.replace(pointer, &pointer.with_word(3, twin));
                redefined.insert(pointer.id(), twin);
            }
        }
        let mut constants = FxHashMap::default();
        for variable in variables {
            if let Some(value) = twin_constant(b, &twins, &mut constants, variable.initializer()) {
                b.replace(variable, &variable.with_word(4, value));
            }
            let class = pointer(variable).and_then(Inst::class).unwrap_or(StorageClass::Function);
            cx.repaired(
                variable,
                format!("a variable in the {class:?} storage class has an explicit layout"),
            );
        }
    }
    let Some(b) = builder else { return };
    let pointee = |pointer| {
        let ty = module.def(module.def(pointer)?.type_id()).filter(|it| it.is(Op::TypePointer))?;
        Some(redefined.get(&ty.id()).copied().unwrap_or(ty.pointee()))
    };
    for site in module.sites(pointers::mismatched_accesses(module, pointee)) {
        pointers::convert_access(&b, site, pointee);
    }
    cx.rewritten = Some(b.finish());
}

/// The aggregates that have a forbidden decoration at any depth.
fn faulty_types(module: &Module, ban: Ban) -> IdSet {
    let decorations = module.find_any([Op::Decorate, Op::MemberDecorate]);
    let decorated =
        IdSet::of(module.bound(), decorations.filter(|&it| ban.forbids(it)).map(Inst::target));
    let mut faulty = IdSet::new(module.bound());
    for ty in module.find_any(AGGREGATES) {
        if decorated.contains(ty.id()) || faulty.contains_any(ty.member_types()) {
            faulty.insert(ty.id());
        }
    }
    faulty
}

/// Frees each wanted type of its forbidden decorations, and returns the twins that this took.
fn plain_types(
    b: &Builder,
    ban: Ban,
    is_wanted: impl Fn(Id) -> bool,
    shared: &IdSet,
) -> FxHashMap<Id, Id> {
    let (module, mut twins) = (b.module, FxHashMap::<Id, Id>::default());
    for ty in module.find_any(AGGREGATES).filter(|it| is_wanted(it.id())) {
        let operands =
            Words::from_iter(ty.operands().iter().map(|id| *twins.get(id).unwrap_or(id)));
        if shared.contains(ty.id()) || operands[..] != *ty.operands() {
            twins.insert(ty.id(), b.declare_after(ty, ty.op(), &operands));
        }
    }
    let annotations = module.range(0..module.section_end(Section::Annotations));
    for inst in annotations.filter(|it| it.annotated().is_some_and(&is_wanted)) {
        match (twins.get(&inst.target()), ban.forbids(inst)) {
            (None, true) => b.remove(inst),
            (Some(&twin), false) => b.insert_after(inst.at, &inst.with_target(twin)),
            _ => {}
        }
    }
    twins
}

/// The constant's equal of the twin type, if its type has a twin. `known` has those made so far.
fn twin_constant(
    b: &Builder,
    twins: &FxHashMap<Id, Id>,
    known: &mut FxHashMap<Id, Id>,
    id: Id,
) -> Option<Id> {
    let constant = b.module.def(id)?;
    let twin = *twins.get(&constant.type_id())?;
    if !known.contains_key(&id) {
        // Going backwards ends the recursion even if the constants form a cycle.
        let is_earlier = |part: Id| b.module.def(part).is_some_and(|it| it.at < constant.at);
        let mut operands = vec![twin];
        for &part in constant.operands() {
            let copy = is_earlier(part).then(|| twin_constant(b, twins, known, part));
            operands.push(copy.flatten().unwrap_or(part));
        }
        known.insert(id, b.declare_after(constant, constant.op(), &operands));
    }
    known.get(&id).copied()
}
