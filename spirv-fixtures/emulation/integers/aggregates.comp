#version 460
// Whole structs, vectors and a row-major matrix in a buffer that becomes words.
// forbid: Int8,Int16,Int64,StorageBuffer8BitAccess,StorageBuffer16BitAccess
#extension GL_EXT_shader_explicit_arithmetic_types : require
struct S { int8_t a; u16vec3 b; i64vec2 c; float d; };
layout(binding = 0) buffer B { uint w[8]; S s[3]; layout(row_major) mat2x3 m; ivec4 o[2]; };
S changed(S x) { x.a = abs(x.a); x.b.y += x.b.z; x.c[w[1] & 1] <<= 9; x.d = 2.0; return x; }
void main() {
  s[2] = changed(s[w[0] & 1]);
  m[w[2] & 1] = m[1].zyx;
  o[0] = ivec4(clamp(s[0].a, int8_t(-20), int8_t(9)), sign(s[1].c.x), findLSB(s[1].c.y << 35), max(s[0].c.x, 5l) >> 40);
  i8vec4 bytes = unpack8(int(w[3]));
  switch (int(bytes.y >> 6)) { case -1: o[1].x = 1; break; case 1: o[1].x = 2; break; default: o[1].x = 3; }
  o[1].yz = unpack32(pack64(i16vec4(bytes)) % 1000003l);
}
