#version 460
// Uniform buffers, push constants, arrays of buffers and addresses. This is only validated.
// forbid: Int8,Int16,Int64,StorageBuffer8BitAccess,StorageBuffer16BitAccess,StoragePushConstant8,UniformAndStorageBuffer16BitAccess
#extension GL_EXT_shader_explicit_arithmetic_types : require
// run: no
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint8_t tag[5]; uint size; };
layout(push_constant) uniform P { layout(offset = 16) uint64_t first; uint8_t flags[4]; };
layout(binding = 0) uniform U { uint16_t scales[3]; uint index; };
layout(binding = 1) writeonly buffer B { int16_t to[]; } outputs[];
void main() {
  Node node = Node(first + 16).next;
  node.tag[index] = flags[index];
  outputs[nonuniformEXT(node.size)].to[index] = int16_t(scales[index] + node.tag[1]);
}
