// expect: 7 ffffffff 0 1 3020100 7060504 b0a0908 f0e0d0c 13121110 17161514 1b1a1918 1c 22
// The nine intrinsics in a loop, before a phi and in callees.
#if !__has_builtin(__builtin_readsteadycounter)
#define __builtin_readsteadycounter() 0
#endif
#if !__has_builtin(__builtin_allow_runtime_check)
#define __builtin_allow_runtime_check(kind) 0
#endif

__attribute__((noinline)) static uint nothing(void) {
  ulong cycles = __builtin_readcyclecounter();
  ulong ticks = __builtin_readsteadycounter();
  ulong frames = (ulong)__builtin_return_address(0) | (ulong)__builtin_frame_address(0);
  return cycles + ticks + frames + (__builtin_allow_runtime_check("bounds") ? 1 : 0);
}

__attribute__((noinline)) static void copy(global uchar *to, global const uchar *from) {
  __builtin_memcpy_inline(to, from, 13);
}

kernel void k(global const uchar *in, global uint *out) {
  global uchar *bytes = (global uchar *)(out + 4);
  uint sum = 4;
  for (uint i = 0; i < in[3]; i++) {
    __builtin_prefetch(in + 64 * i);
    __builtin_memcpy_inline(bytes + i, in + i, 14);
    sum += __builtin_flt_rounds() + nothing();
  }
  out[0] = sum;
  out[1] = __builtin_object_size(in + in[0], 0);
  out[2] = __builtin_object_size(in + in[0], 2);
  out[3] = __builtin_flt_rounds();

  uint chosen = in[9];
  if (in[1]) {
    chosen = in[34];
    __builtin_memcpy_inline(bytes + 16, in + 16, 7);
  }
  copy(bytes + 16, in + 16);
  out[12] = chosen;
}
