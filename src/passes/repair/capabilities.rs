//! A capability or an extension that the module uses without declaring it.

use rspirv::dr::Operand;
use rustc_hash::FxHashSet;
use spirv::{BuiltIn, Capability, Op};

use super::{Mending, Repair, features};
use crate::module::{Inst, Kind, Section, Version, encode, grammar, string_words};
use crate::target::implied;

pub(crate) const REPAIR: Repair = Repair {
    name: "capabilities",
    defect: "a capability or an extension is used but not declared",
    cure: "it is declared",
    run,
};

/// The extensions that became part of the core, by minor version. rspirv's grammar lacks that.
const PROMOTED: [(u8, &str); 4] = [
    (
        3,
        "KHR_16bit_storage KHR_device_group KHR_multiview KHR_shader_ballot KHR_shader_draw_parameters \
         KHR_storage_buffer_storage_class KHR_variable_pointers",
    ),
    (
        4,
        "KHR_float_controls KHR_no_integer_wrap_decoration GOOGLE_decorate_string GOOGLE_hlsl_functionality1",
    ),
    (
        5,
        "EXT_descriptor_indexing EXT_physical_storage_buffer KHR_8bit_storage KHR_physical_storage_buffer \
         KHR_vulkan_memory_model",
    ),
    (
        6,
        "EXT_demote_to_helper_invocation KHR_integer_dot_product KHR_non_semantic_info KHR_terminate_invocation",
    ),
];

fn run(mending: &mut Mending) {
    let module = mending.module;
    let mut declared = Declared {
        capabilities: FxHashSet::default(),
        extensions: module.extensions().collect(),
        mending,
    };
    for inst in module.find(Op::Capability) {
        // What an unknown capability implies is unknown too.
        let Some(capability) = Capability::from_u32(inst.capability()) else { return };
        declared.capabilities.extend(implied(capability));
    }

    for (inst, operand) in features::enumerants(module) {
        use BuiltIn::{ClipDistance, CullDistance, PointSize};
        match operand {
            Operand::Capability(capability) => declared.need_extension_of(inst, capability),
            // Merely naming these needs nothing.
            Operand::BuiltIn(PointSize | ClipDistance | CullDistance)
            | Operand::FPRoundingMode(_) => {}
            _ => declared.need(
                inst,
                &operand.required_capabilities(),
                &operand.required_extensions(),
            ),
        }
    }
    let entry = |op: Op| grammar::shapes()[op as usize].entry;
    let needs_anything =
        |op| entry(op).is_some_and(|it| it.capabilities.len() + it.extensions.len() > 0);
    // OpDecorateId has an extension for HLSL's sake; elsewhere it is a matter of the version.
    for inst in features::first_uses(module, |op| needs_anything(op) && op != Op::DecorateId) {
        if let Some(entry) = entry(inst.op()) {
            declared.need(inst, entry.capabilities, entry.extensions);
        }
    }
    for inst in module.find_any([Op::TypeInt, Op::TypeFloat, Op::TypeVector]) {
        declared.need_for_type(inst);
    }
    if module.find(Op::TypeInt).any(|inst| inst.width() == 64) {
        let is_atomic = |op: Op| (Op::AtomicLoad..=Op::AtomicXor).contains(&op);
        let mut atomics = module.ops().filter(|&op| is_atomic(op)).flat_map(|op| module.find(op));
        let value = |it: Inst| if it.is(Op::AtomicStore) { it.operand(3) } else { it.id() };
        let is_wide =
            |it: &Inst| module.type_of(value(*it)).is_some_and(|ty| ty.kind == Kind::Int(64));
        if let Some(inst) = atomics.find(is_wide) {
            declared.need(inst, &[Capability::Int64Atomics], &[]);
        }
    }
    if declared.capabilities.contains(&Capability::VulkanMemoryModel)
        && let Some(inst) = features::first_use_of_device_scope(module)
    {
        declared.need(inst, &[Capability::VulkanMemoryModelDeviceScope], &[]);
    }
    for import in module.find(Op::ExtInstImport) {
        if module.ext_set(import.id()).is_non_semantic() {
            declared.need(import, &[], &["SPV_KHR_non_semantic_info"]);
        }
    }
}

struct Declared<'p, 'm> {
    mending: &'p mut Mending<'m>,
    capabilities: FxHashSet<Capability>,
    extensions: FxHashSet<String>,
}

impl<'m> Declared<'_, 'm> {
    /// Makes sure of one of `capabilities`, or if there are none, of one of `extensions`.
    fn need(&mut self, inst: Inst<'m>, capabilities: &[Capability], extensions: &[&str]) {
        if capabilities.is_empty() {
            return self.need_extension(inst, extensions);
        }
        if capabilities.iter().any(|capability| self.capabilities.contains(capability)) {
            return;
        }
        // Turning a kernel into a shader, or the reverse, would cure nothing.
        if let Some(&capability) = capabilities.iter().find(|&&it| self.mending.target.allows(it)) {
            self.capabilities.extend(implied(capability));
            self.mending
                .edits
                .append(Section::Capabilities, &encode(Op::Capability, &[capability as u32]));
            self.mending.mended(inst, format!("the capability {capability:?} is missing"));
            self.need_extension_of(inst, capability);
        }
    }

    fn need_extension_of(&mut self, inst: Inst<'m>, capability: Capability) {
        // Groups has been in the core from the start; its extension is for shaders.
        if capability != Capability::Groups {
            self.need_extension(inst, &Operand::Capability(capability).required_extensions());
        }
    }

    fn need_extension(&mut self, inst: Inst<'m>, any_of: &[&str]) {
        let version = self.mending.module.version();
        let promoted = PROMOTED.iter().filter(|(minor, _)| version >= Version::new(1, *minor));
        let is_core = |name: &str| {
            promoted
                .clone()
                .flat_map(|(_, names)| names.split(' '))
                .any(|it| name.strip_prefix("SPV_") == Some(it))
        };
        if let Some(&name) = any_of.first()
            && !any_of.iter().any(|&name| self.extensions.contains(name) || is_core(name))
        {
            self.extensions.insert(name.into());
            self.mending
                .edits
                .append(Section::Extensions, &encode(Op::Extension, &string_words(name)));
            self.mending.mended(inst, format!("the extension {name} is missing"));
        }
    }

    fn need_for_type(&mut self, inst: Inst<'m>) {
        use Capability::*;
        let has = |extension: &str| self.extensions.iter().any(|name| name.starts_with(extension));
        let storage_16 = [StorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16];
        let storage_16 = [&storage_16[..], &[WorkgroupMemoryExplicitLayout16BitAccessKHR]].concat();
        let any_of = match (inst.op(), inst.operands()) {
            (Op::TypeInt, [8, _]) => {
                vec![
                    Int8,
                    StorageBuffer8BitAccess,
                    StoragePushConstant8,
                    WorkgroupMemoryExplicitLayout8BitAccessKHR,
                ]
            }
            (Op::TypeInt, [16, _]) if !has("SPV_AMD_gpu_shader_int16") => {
                [vec![Int16], storage_16].concat()
            }
            (Op::TypeInt, [64, _]) => vec![Int64],
            (Op::TypeFloat, [16]) if !has("SPV_AMD_gpu_shader_half_float") => {
                [vec![Float16, Float16Buffer], storage_16].concat()
            }
            (Op::TypeFloat, [64]) => vec![Float64],
            (Op::TypeVector, [_, 8 | 16]) => vec![Vector16, VectorAnyINTEL, LongVectorEXT],
            _ => return,
        };
        self.need(inst, &any_of, &[]);
    }
}
