#version 460
// Invocations write bytes and shorts next to each other, in the same words.
// forbid: Int8,Int16,Int64,StorageBuffer8BitAccess,StorageBuffer16BitAccess
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { uint8_t bytes[64]; int16_t shorts[64]; int count; uint length; u8vec3 rest[]; };
void main() {
  uint i = gl_LocalInvocationIndex;
  bytes[i] = bytes[i] * uint8_t(3) + uint8_t(i);
  shorts[63 - i] = shorts[63 - i] / int16_t(7) - int16_t(i);
  atomicAdd(count, -1);
  if (i < 5) rest[i].zx = rest[i].xy + uint8_t(1);
  if (i == 0) length = rest.length();
}
