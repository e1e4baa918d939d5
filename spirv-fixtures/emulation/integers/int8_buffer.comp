#version 460
// Bytes in a buffer, as quantized weights are stored. Their neighbours must survive a store.
// forbid: Int8,StorageBuffer8BitAccess,UniformAndStorageBuffer8BitAccess
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
struct Block { uint8_t scale; int8_t weights[6]; uint8_t flags; };
layout(binding = 0) buffer B { Block blocks[8]; int sums[8]; uint8_t bytes[32]; };
void main() {
  for (int i = 0; i < 8; i++) {
    int sum = 0;
    for (int j = 0; j < 6; j++) sum += int(blocks[i].weights[j]) * int(blocks[i].scale);
    sums[i] = sum;
    bytes[i * 3 + 1] = blocks[i].flags * uint8_t(7) + uint8_t(200);
  }
}
