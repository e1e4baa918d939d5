#version 460
// The device computes with halves, and cannot store them.
// forbid: StorageBuffer16BitAccess,Int16
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { uint w[4]; float16_t h[8]; };
void main() { h[w[0] & 7] = float16_t(w[1] & 15); h[1] = h[w[0] & 7] * 0.5hf; }
