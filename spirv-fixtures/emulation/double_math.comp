#version 460
// Doubles in a buffer and in arithmetic.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { int w[8]; double d[12]; float f[2]; int n[2]; };
void main() {
  precise double a = double(w[0]) / 7.0lf, b = double(w[1] | 1) * 1e-3lf;
  precise double sum = a + b, product = a * b, quotient = a / b;
  d[0] = sum; d[1] = product; d[2] = quotient; d[3] = sqrt(abs(a));
  d[4] = floor(b); d[5] = min(a, b); d[6] = -a;
  f[0] = float(product); n[0] = int(b); n[1] = int(a < b);
}
