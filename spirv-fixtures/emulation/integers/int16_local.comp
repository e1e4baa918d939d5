#version 460
// Integers of 16 bits in values, in a local array and in shared memory.
// forbid: Int16
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { uint w[64]; };
shared uint16_t tile[8];
void main() {
  int16_t small[4];
  for (int i = 0; i < 4; i++) small[i] = int16_t(w[i]) * int16_t(w[i + 4] >> 16);
  for (int i = 0; i < 8; i++) tile[i] = uint16_t(w[i]) + uint16_t(0xfff0);
  barrier();
  w[16] = uint(int(small[w[9] & 3u] >> 3));
  w[17] = uint(tile[w[10] & 7u]) + uint(small[1] < small[2]);
  w[18] = pack32(u16vec2(tile[1], tile[2]));
}
