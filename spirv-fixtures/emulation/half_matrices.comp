#version 460
// Each product of matrices, and a function with two results. The numbers are small, so all is exact.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { uint w[16]; vec4 f[5]; f16mat2x3 stored; };
void main() {
  f16mat2x3 m;
  for (int i = 0; i < 6; i++) m[i / 3][i % 3] = float16_t(w[i] >> 29);
  stored = m;
  m[0] += stored[1];
  f16vec2 v = f16vec2(w[6] >> 30, w[7] >> 29);
  f16mat2 square = transpose(m) * (m * float16_t(0.5));
  f[0] = vec4(square[0], square[1]);
  f[1] = vec4(m * v, dot(m[0], m[1]));
  f[2].xy = vec2(m[1] * m);
  f[3].xyz = vec3(outerProduct(m[0], v)[1]);
  int exponent;
  f[4].x = float(frexp(square[1][1], exponent));
  f[4].y = float(exponent);
}
