// A flexible array member, which is `[0 x i32]` in IR.
// expect: a090807
// pointers: opaque
struct list { uint count; uint item[]; };
__attribute__((noinline)) uint second(global const struct list *l) { return l->item[l->count & 1 ^ 1]; }
kernel void k(global const uchar *in, global uint *out) {
  out[0] = second((global const struct list *)in) - 0x01010101;
}
