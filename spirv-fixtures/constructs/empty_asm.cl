// Empty assembly, the usual barrier to the optimizer, holds no instruction for any target.
// expect: 7
kernel void k(global const uchar *in, global uint *out) {
  uint x = in[7];
  __asm__ volatile("" : "+r"(x));
  __asm__ volatile("" ::: "memory");
  out[0] = x;
}
