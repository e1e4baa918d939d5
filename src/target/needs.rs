//! The capabilities, extensions and version that an opcode, an enumerant or a type requires.

use rspirv::dr::Operand;
use spirv::{BuiltIn, Capability, Op};

use crate::module::{Field, Inst, Kind, Module, Version, grammar};

/// The extensions that became part of the core, by minor version. rspirv's grammar lacks that.
/// SPV_KHR_shader_ballot is none of them: the core took its built-ins, but not its instructions.
const PROMOTED: [(u8, &str); 4] = [
    (
        3,
        "KHR_16bit_storage KHR_device_group KHR_multiview KHR_shader_draw_parameters \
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

pub(crate) fn is_in_core(extension: &str, version: Version) -> bool {
    let promoted = PROMOTED.iter().filter(|(minor, _)| version >= Version::new(1, *minor));
    promoted
        .flat_map(|(_, names)| names.split(' '))
        .any(|it| extension.strip_prefix("SPV_") == Some(it))
}

/// A requirement, which is met by any one of its capabilities and any one of its extensions.
#[derive(Default)]
pub(crate) struct Need {
    pub(crate) capabilities: Vec<Capability>,
    pub(crate) extensions: Vec<&'static str>,
}

impl Need {
    pub(crate) fn is_nothing(&self) -> bool {
        self.capabilities.is_empty() && self.extensions.is_empty()
    }

    pub(crate) fn of_opcode(op: Op) -> Self {
        // OpDecorateId has an extension for HLSL's sake; elsewhere it is a matter of the version.
        let entry = grammar::shapes()[op as usize].entry.filter(|_| op != Op::DecorateId);
        entry.map_or_else(Self::default, |it| Self {
            capabilities: it.capabilities.into(),
            extensions: it.extensions.into(),
        })
    }

    pub(crate) fn of_enumerant(operand: &Operand) -> Self {
        use BuiltIn::{ClipDistance, CullDistance, PointSize};
        match operand {
            // Merely naming these needs nothing. Groups has been in the core from the start; its
            // extension is for shaders.
            Operand::BuiltIn(PointSize | ClipDistance | CullDistance)
            | Operand::FPRoundingMode(_)
            | Operand::Capability(Capability::Groups) => Self::default(),
            // A capability declares those that it depends on.
            Operand::Capability(_) => {
                Self { extensions: operand.required_extensions(), ..Self::default() }
            }
            _ => Self {
                capabilities: operand.required_capabilities(),
                extensions: operand.required_extensions(),
            },
        }
    }

    /// For a number or a vector. The first capability allows all uses, and the others only storage.
    pub(crate) fn of_type(module: &Module, inst: Inst) -> Self {
        use Capability::*;
        let has = |extension: &str| module.extensions().any(|name| name.starts_with(extension));
        let storage_16 = [
            StorageBuffer16BitAccess,
            StoragePushConstant16,
            StorageInputOutput16,
            WorkgroupMemoryExplicitLayout16BitAccessKHR,
        ];
        let capabilities = match (inst.op(), inst.operands()) {
            (Op::TypeInt, [8, _]) => vec![
                Int8,
                StorageBuffer8BitAccess,
                StoragePushConstant8,
                WorkgroupMemoryExplicitLayout8BitAccessKHR,
            ],
            (Op::TypeInt, [16, _]) if !has("SPV_AMD_gpu_shader_int16") => {
                [&[Int16], &storage_16[..]].concat()
            }
            (Op::TypeInt, [64, _]) => vec![Int64],
            (Op::TypeFloat, [16]) if !has("SPV_AMD_gpu_shader_half_float") => {
                [&[Float16, Float16Buffer], &storage_16[..]].concat()
            }
            (Op::TypeFloat, [64]) => vec![Float64],
            (Op::TypeVector, [_, 8 | 16]) => vec![Vector16, VectorAnyINTEL, LongVectorEXT],
            _ => Vec::new(),
        };
        Self { capabilities, ..Self::default() }
    }

    /// For an imported instruction set.
    pub(crate) fn of_import(module: &Module, import: Inst) -> Self {
        let is_non_semantic = module.ext_set(import.id()).is_non_semantic();
        Self {
            extensions: Vec::from_iter(is_non_semantic.then_some("SPV_KHR_non_semantic_info")),
            ..Self::default()
        }
    }

    /// All that the grammar says `inst` needs.
    pub(crate) fn all_of(module: &Module, inst: Inst) -> Vec<Self> {
        let mut needs = vec![Self::of_opcode(inst.op())];
        needs.extend(enumerants(module, inst).iter().map(Self::of_enumerant));
        needs.extend(inst.is(Op::ExtInstImport).then(|| Self::of_import(module, inst)));
        if let Some(entry) = module.set_of(inst).and_then(|set| set.instruction(inst.number())) {
            needs.push(Self {
                capabilities: entry.capabilities.into(),
                extensions: entry.extensions.into(),
            });
        }
        needs
    }
}

pub(super) fn enumerants(module: &Module, inst: Inst) -> Vec<Operand> {
    let mut found = Vec::new();
    module.walk(inst, |field, at| {
        if let Field::Other(kind) = field {
            found.extend(grammar::enumerants(kind, inst.words[at.start]).flatten());
        }
    });
    found
}

/// Whether this is an atomic instruction on 64-bit integers.
pub(crate) fn is_wide_atomic(module: &Module, inst: Inst) -> bool {
    let value = if inst.is(Op::AtomicStore) { inst.operand(3) } else { inst.id() };
    (Op::AtomicLoad..=Op::AtomicXor).contains(&inst.op())
        && module.type_of(value).is_some_and(|ty| ty.kind == Kind::Int(64))
}
