// By default, clang declares this built-in with another signature than its header does.
// expect: 3c000000
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global const uchar *in, global uint *out) {
  *out = 0;
  atomic_store((volatile global atomic_half *)out + 1, (half)in[1]);
}
