//! The names of the extensions, and the version of SPIR-V that each needs.

use std::sync::LazyLock;

use rspirv::grammar::INSTRUCTION_TABLE;
use rustc_hash::FxHashSet;

use super::needs::Need;
use crate::module::{Version, grammar};

/// The extensions that no opcode or enumerant of the grammar needs, and that spirv-val, Vulkan's
/// registry or a producer knows.
const BEYOND_GRAMMAR: &str = "AMD_gpu_shader_half_float AMD_gpu_shader_int16 AMD_weak_linkage \
    EXT_cooperative_matrix_maintenance1 EXT_cooperative_vector EXT_image_raw10_raw12 \
    EXT_ocp_microscaling_types EXT_relaxed_printf_string_address_space EXT_split_barrier \
    HUAWEI_cluster_culling_shader HUAWEI_subpass_shading INTEL_16bit_atomics INTEL_arithmetic_fence \
    INTEL_bfloat16_arithmetic INTEL_complex_float_mul_div INTEL_fast_composite INTEL_float4 \
    INTEL_fp_conversions INTEL_global_variable_decorations INTEL_hw_thread_queries INTEL_joint_matrix \
    INTEL_long_constant_composite INTEL_non_constant_addrspace_printf INTEL_optimization_hints \
    INTEL_predicated_io INTEL_rounded_divide_sqrt INTEL_shader_atomic_bfloat16 INTEL_sigmoid \
    INTEL_subgroup_requirements INTEL_tensor_float32_rounding INTEL_token_type KHR_abort \
    KHR_constant_data KHR_non_semantic_info KHR_opacity_micromap KHR_poison_freeze \
    NV_cooperative_matrix_decode_vector QCOM_bfloat16_muladd QCOM_image_processing3 \
    QCOM_multiple_wait_queues QCOM_subgroup_size SAMSUNG_intrinsic VALVE_mixed_float_dot_product \
    AMD_gcn_shader AMD_shader_trinary_minmax";

/// What the section "Dependencies" of an extension requires, by minor version. The grammar lacks
/// that, and spirv-val checks only a few.
const REQUIRED_VERSIONS: [(u8, &str); 4] = [
    (2, "INTEL_memory_access_aliasing KHR_float_controls2"),
    (
        3,
        "EXT_cooperative_vector EXT_long_vector EXT_physical_storage_buffer KHR_cooperative_matrix \
         KHR_physical_storage_buffer KHR_quad_control KHR_subgroup_rotate \
         KHR_subgroup_uniform_control_flow KHR_vulkan_memory_model NV_cooperative_matrix \
         QCOM_cooperative_matrix_conversion",
    ),
    (
        4,
        "AMDX_shader_enqueue EXT_mesh_shader EXT_opacity_micromap EXT_shader_invocation_reorder \
         KHR_opacity_micromap KHR_ray_cull_mask KHR_ray_tracing KHR_ray_tracing_position_fetch \
         KHR_workgroup_memory_explicit_layout NV_cluster_acceleration_structure \
         NV_displacement_micromap NV_linear_swept_spheres NV_ray_tracing_motion_blur \
         NV_shader_invocation_reorder QCOM_image_processing QCOM_image_processing2",
    ),
    (6, "NV_cooperative_matrix2 NV_cooperative_vector NV_tensor_addressing"),
];

/// The extensions that some opcode or enumerant needs.
static IN_GRAMMAR: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let needs = INSTRUCTION_TABLE.iter().map(|entry| Need::of_opcode(entry.opcode));
    let needs = needs.chain(grammar::all_enumerants().map(|it| Need::of_enumerant(&it)));
    needs.flat_map(|need| need.extensions).collect()
});

fn is_among(names: &str, extension: &str) -> bool {
    names.split(' ').any(|name| extension.strip_prefix("SPV_") == Some(name))
}

pub(super) fn is_in_grammar(extension: &str) -> bool {
    IN_GRAMMAR.contains(extension)
}

pub(crate) fn is_known(extension: &str) -> bool {
    is_among(BEYOND_GRAMMAR, extension) || is_in_grammar(extension)
}

pub(super) fn required_version(extension: &str) -> Version {
    let row = REQUIRED_VERSIONS.iter().find(|(_, names)| is_among(names, extension));
    Version::new(1, row.map_or(0, |(minor, _)| *minor))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_extension_with_a_version_is_known() {
        for name in REQUIRED_VERSIONS.iter().flat_map(|(_, names)| names.split(' ')) {
            assert!(is_known(&format!("SPV_{name}")), "{name}");
        }
    }
}
