#version 460
// Halves in a buffer and in arithmetic. Each sum and product is exact, so rounding does not show.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { uint w[16]; float16_t h[16]; f16vec2 pairs[4]; float f[4]; };
void main() {
  for (int i = 0; i < 8; i++) h[2 * i + 1] = float16_t(w[i] & 31u) * float16_t(0.25) - float16_t(3);
  pairs[w[9] & 3u] = f16vec2(h[1], h[3]) * h[5];
  f[1] = float(max(h[7], h[9]) + abs(h[11]));
}
