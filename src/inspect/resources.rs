//! Describes the resources that a host supplies: descriptors, push constants and specialization
//! constants.

use serde::Serialize;
use spirv::{Decoration, Dim, Op, SourceLanguage, StorageClass};

use super::reflector::Reflector;
use crate::module::text::literals;
use crate::module::{IdSet, Inst, Layout, Version};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Binding {
    pub(crate) set: Option<u32>,
    pub(crate) binding: Option<u32>,
    /// Vulkan's descriptor type.
    pub(crate) kind: &'static str,
    pub(crate) name: Option<String>,
    #[serde(rename = "type")]
    pub(crate) ty: String,
    /// The number of descriptors. `None` if it is only known at run time.
    pub(crate) count: Option<u64>,
    /// The size of a buffer in bytes, without a runtime array at its end.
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
        let (listed, layout) = (IdSet::of(module.bound(), listed), Layout::of(module, &[]));
        for variable in module.variables().filter(|it| !lists_all || listed.contains(it.id())) {
            resources.bindings.extend(self.binding(variable, &layout));
            if variable.storage_class() == StorageClass::PushConstant as u32 {
                resources.push_constants.push(self.push_constants(variable, &layout));
            }
        }
        resources.bindings.sort_by_key(|it| (it.set, it.binding));
        resources
    }

    fn binding(&self, variable: Inst, layout: &Layout) -> Option<Binding> {
        let (id, held) = (variable.id(), self.value_type(variable));
        let (ty, lengths) = self.module.without_arrays(held);
        let ty = ty?;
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
            self.decoration(id, decoration).is_some()
                || (is_block
                    && members.all(|it| self.member_decoration(ty.id(), it, decoration).is_some()))
        };
        Some(Binding {
            set: self.decoration(id, Decoration::DescriptorSet),
            binding: self.decoration(id, Decoration::Binding),
            kind,
            name: match is_block && !is_of_hlsl() {
                true => block_name.or(own_name),
                false => own_name,
            },
            ty: self.spell(ty.id()),
            count: lengths.into_iter().try_fold(1u64, |count, length| count.checked_mul(length?)),
            size: layout.explicit_size(ty.id()).filter(|_| is_block),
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
        let is_buffer_block = self.decoration(ty.id(), Decoration::BufferBlock).is_some();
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
            _ => self.decoration(variable.id(), Decoration::Binding).map(|_| "other")?,
        })
    }

    fn push_constants(&self, variable: Inst, layout: &Layout) -> PushConstants {
        let block = self.value_type(variable);
        let members = self.module.def(block).filter(|it| it.is(Op::TypeStruct)).map(Inst::operands);
        let members = (0..).zip(members.unwrap_or_default()).map(|(index, &ty)| Member {
            name: self.member_name(block, index),
            ty: self.spell(ty),
            offset: self.member_decoration(block, index, Decoration::Offset),
        });
        PushConstants {
            name: self.name(variable.id()).or_else(|| self.name(block)),
            size: layout.explicit_size(block),
            members: members.collect(),
        }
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
                id: self.decoration(constant.id(), Decoration::SpecId)?,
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
