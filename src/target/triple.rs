//! LLVM's target triples.

/// spirv-val's name for the version of Vulkan in a triple such as `spirv1.5-unknown-vulkan1.2-compute`.
pub(crate) fn vulkan_environment(triple: &str) -> Option<&str> {
    let system = triple.split('-').find(|part| part.starts_with("vulkan"))?;
    Some(if system == "vulkan" { "vulkan1.3" } else { system })
}
