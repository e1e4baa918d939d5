#version 460
// Moves and reductions across a subgroup.
// forbid: Int8,Int16,Int64,StorageBuffer8BitAccess,StorageBuffer16BitAccess
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer B { uint64_t q[4]; int w[16]; };
void main() {
  uint i = gl_LocalInvocationIndex;
  int8_t x = int8_t(w[i]);
  q[i] = subgroupShuffleXor(q[i], 1);
  w[4 + i] = subgroupExclusiveMin(x);
  w[8 + i] = subgroupAdd(x);
  w[12 + i] = subgroupMax(uint8_t(x));
}
