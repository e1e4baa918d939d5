#version 450
// For Vulkan 1.3, glslang gives this size as LocalSizeId, which older drivers lack.
layout(local_size_x = 3, local_size_x_id = 0) in;
layout(binding = 0) buffer B { uint v[]; };
void main() { v[gl_GlobalInvocationID.x] += 1u; }
