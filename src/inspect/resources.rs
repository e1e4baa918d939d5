//! What a host program binds and sets: descriptors, push constants and specialization constants.

use rustc_hash::FxHashMap;
use serde::Serialize;
use spirv::{Decoration, Dim, Op, SourceLanguage, StorageClass};

use super::reflector::Reflector;
use crate::module::text::literals;
use crate::module::{Id, IdSet, Inst, Version};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Binding {
    pub(crate) set: Option<u32>,
    pub(crate) binding: Option<u32>,
    /// Vulkan's descriptor type.
    pub(crate) kind: &'static str,
    pub(crate) name: Option<String>,
    #[serde(rename = "type")]
    pub(crate) ty: String,
    /// `None` if only the run time knows.
    pub(crate) count: Option<u64>,
    /// Of a buffer, without an array of open length at its end.
    pub(crate) size: Option<u64>,
    pub(crate) access: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct PushConstants {
    pub(crate) name: Option<String>,
    pub(crate) size: Option<u64>,
    pub(crate) members: Vec<Member>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Member {
    pub(crate) name: Option<String>,
    #[serde(rename = "type")]
    pub(crate) ty: String,
    pub(crate) offset: Option<u32>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SpecConstant {
    pub(crate) id: u32,
    pub(crate) name: Option<String>,
    #[serde(rename = "type")]
    pub(crate) ty: String,
    pub(crate) default: serde_json::Value,
}

#[derive(Clone, Debug, Serialize, Default)]
pub(crate) struct Resources {
    pub(crate) bindings: Vec<Binding>,
    pub(crate) push_constants: Vec<PushConstants>,
    pub(crate) spec_constants: Vec<SpecConstant>,
}

impl Reflector<'_> {
    pub(super) fn resources(&self) -> Resources {
        let mut resources =
            Resources { spec_constants: self.spec_constants(), ..Resources::default() };
        let module = self.module;
        if module.has_opencl_memory_model() {
            return resources;
        }
        // From 1.4 on, what no entry point lists needs no descriptor.
        let lists_all = module.version() >= Version::new(1, 4) && module.has(Op::EntryPoint);
        let listed = module.entry_points().flat_map(|entry| entry.interface()).copied();
        let (listed, sizes) = (IdSet::of(module.bound(), listed), self.sizes());
        for variable in module.variables().filter(|it| !lists_all || listed.contains(it.id())) {
            resources.bindings.extend(self.binding(variable, &sizes));
            if variable.storage_class() == StorageClass::PushConstant as u32 {
                resources.push_constants.push(self.push_constants(variable, &sizes));
            }
        }
        resources.bindings.sort_by_key(|it| (it.set, it.binding));
        resources
    }

    fn binding(&self, variable: Inst, sizes: &FxHashMap<Id, u64>) -> Option<Binding> {
        let (id, held) = (variable.id(), self.held_by(variable));
        let (ty, lengths) = self.module.without_arrays(held);
        let (ty, notes) = (ty?, &self.notes);
        let kind = self.descriptor_type(variable, ty)?;
        let (own_name, block_name) = (self.name(id), self.name(ty.id()));
        // GLSL names the block. HLSL has one block for all buffers of a type, and names the variable.
        let is_of_hlsl = || {
            let is_hlsl = |source: Inst| source.operand(0) == SourceLanguage::HLSL as u32;
            kind == "storage-buffer" && self.module.find(Op::Source).next().is_some_and(is_hlsl)
        };
        let is_block = ty.is(Op::TypeStruct);
        let has = |decoration| {
            let mut members = 0..ty.operands().len() as u32;
            notes.on(id, decoration).is_some()
                || (is_block
                    && members.all(|it| notes.on_member(ty.id(), it, decoration).is_some()))
        };
        Some(Binding {
            set: notes.on(id, Decoration::DescriptorSet),
            binding: notes.on(id, Decoration::Binding),
            kind,
            name: match is_block && !is_of_hlsl() {
                true => block_name.or(own_name),
                false => own_name,
            },
            ty: self.spell(ty.id()),
            count: lengths.into_iter().try_fold(1u64, |count, length| count.checked_mul(length?)),
            size: sizes.get(&ty.id()).copied().filter(|_| is_block),
            access: match (has(Decoration::NonWritable), has(Decoration::NonReadable)) {
                _ if !kind.starts_with("storage") => "read",
                (true, true) => "none",
                (true, false) => "read",
                (false, true) => "write",
                (false, false) => "read-write",
            },
        })
    }

    fn descriptor_type(&self, variable: Inst, ty: Inst) -> Option<&'static str> {
        use StorageClass::{StorageBuffer, Uniform, UniformConstant};
        let image = if ty.is(Op::TypeSampledImage) { self.module.def(ty.operand(0))? } else { ty };
        let is_buffer_block = self.notes.on(ty.id(), Decoration::BufferBlock).is_some();
        Some(match (StorageClass::from_u32(variable.storage_class())?, ty.op()) {
            (StorageBuffer, _) => "storage-buffer",
            (Uniform, _) if is_buffer_block => "storage-buffer",
            (Uniform, _) => "uniform-buffer",
            (UniformConstant, Op::TypeSampler) => "sampler",
            (UniformConstant, Op::TypeAccelerationStructureKHR) => "acceleration-structure",
            (UniformConstant, Op::TypeImage | Op::TypeSampledImage) => {
                match (Dim::from_u32(image.dimension()), image.is_storage_image()) {
                    (Some(Dim::DimSubpassData), _) => "input-attachment",
                    (Some(Dim::DimBuffer), true) => "storage-texel-buffer",
                    (Some(Dim::DimBuffer), false) => "uniform-texel-buffer",
                    _ if ty.is(Op::TypeSampledImage) => "combined-image-sampler",
                    (_, true) => "storage-image",
                    (_, false) => "sampled-image",
                }
            }
            _ => self.notes.on(variable.id(), Decoration::Binding).map(|_| "other")?,
        })
    }

    fn push_constants(&self, variable: Inst, sizes: &FxHashMap<Id, u64>) -> PushConstants {
        let block = self.held_by(variable);
        let members = self.module.def(block).filter(|it| it.is(Op::TypeStruct)).map(Inst::operands);
        let members = (0..).zip(members.unwrap_or_default()).map(|(index, &ty)| Member {
            name: self.notes.member_name(block, index),
            ty: self.spell(ty),
            offset: self.notes.on_member(block, index, Decoration::Offset),
        });
        PushConstants {
            name: self.name(variable.id()).or_else(|| self.name(block)),
            size: sizes.get(&block).copied(),
            members: members.collect(),
        }
    }

    /// The bytes up to the end of each type that the decorations lay out.
    fn sizes(&self) -> FxHashMap<Id, u64> {
        use Op::*;
        let (module, notes) = (self.module, &self.notes);
        let mut sizes = FxHashMap::<Id, u64>::default();
        let member_end = |sizes: &FxHashMap<Id, u64>, block: Id, index: u32, ty: Id| {
            let on = |decoration| notes.on_member(block, index, decoration).map(u64::from);
            let size = match module.def(ty).filter(|it| it.is(TypeMatrix)) {
                Some(matrix) => {
                    let (rows, columns) =
                        (module.def(matrix.operand(0))?.lanes(), matrix.operand(1));
                    let vectors = on(Decoration::RowMajor).map_or(columns, |_| rows);
                    on(Decoration::MatrixStride)? * u64::from(vectors)
                }
                None => *sizes.get(&ty)?,
            };
            on(Decoration::Offset)?.checked_add(size)
        };
        let pointers = module.find_any([TypePointer, TypeUntypedPointerKHR]);
        sizes.extend(pointers.map(|pointer| (pointer.id(), 8)));
        for ty in module.find_any([
            TypeInt,
            TypeFloat,
            TypeVector,
            TypeArray,
            TypeRuntimeArray,
            TypeStruct,
        ]) {
            let size = || match ty.op() {
                TypeVector => sizes.get(&ty.element_type())?.checked_mul(ty.lanes().into()),
                TypeArray => module
                    .default_value(ty.operand(1))?
                    .checked_mul(notes.on(ty.id(), Decoration::ArrayStride)?.into()),
                TypeStruct => (0..).zip(ty.operands()).try_fold(0, |end, (index, &member)| {
                    Some(member_end(&sizes, ty.id(), index, member)?.max(end))
                }),
                TypeRuntimeArray => Some(0),
                _ => Some((ty.width() / 8).into()),
            };
            sizes.extend(size().map(|size| (ty.id(), size)));
        }
        sizes
    }

    fn spec_constants(&self) -> Vec<SpecConstant> {
        let module = self.module;
        let all = module.find_any([Op::SpecConstant, Op::SpecConstantTrue, Op::SpecConstantFalse]);
        let settable = all.filter_map(|constant| {
            let number = || {
                let text = literals::number(module.def(constant.type_id()), constant.operands())
                    .meaning()?;
                // JSON has no number for infinity and NaN.
                Some(serde_json::from_str(&text).unwrap_or(text.into()))
            };
            Some(SpecConstant {
                id: self.notes.on(constant.id(), Decoration::SpecId)?,
                name: self.name(constant.id()),
                ty: self.spell(constant.type_id()),
                default: match constant.op() {
                    Op::SpecConstant => number().unwrap_or_default(),
                    op => (op == Op::SpecConstantTrue).into(),
                },
            })
        });
        let mut settable = Vec::from_iter(settable);
        settable.sort_by_key(|it| it.id);
        settable
    }
}
