#version 460
// Arithmetic, comparisons, shifts and conversions of 64 bits.
// forbid: Int64
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { uint64_t q[32]; };
void main() {
  uint64_t a = q[0], b = q[1] | 1ul;
  int64_t x = int64_t(q[2]), y = int64_t(q[3] >> 20) + 2l;
  q[8] = a * b; q[9] = a / b; q[10] = a % b; q[11] = uint64_t(x / y);
  q[12] = a << (b & 63ul); q[13] = uint64_t(x >> (b & 63ul));
  q[14] = uint64_t(x < y) + 2ul * uint64_t(a < b);
  q[15] = uint64_t(max(x, y)) ^ uint64_t(abs(x >> 1));
  q[16] = floatBitsToUint(float(x));
  q[17] = uint64_t(float(uint(a) >> 8) * 1048576.0);
}
