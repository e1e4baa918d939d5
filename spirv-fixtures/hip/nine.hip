// expect: 0 0 1 0 0 0 ffffffff 03020100 07060504 8
// The nine intrinsics that no stock producer takes.
extern "C" __attribute__((global)) void k(const unsigned *in, unsigned *out) {
  __builtin_prefetch(in);
  out[0] = __builtin_readcyclecounter();
  out[1] = __builtin_readsteadycounter();
  out[2] = __builtin_flt_rounds();
  out[3] = __builtin_allow_runtime_check("bounds");
  out[4] = (unsigned long)__builtin_return_address(0);
  out[5] = (unsigned long)__builtin_frame_address(0);
  out[6] = __builtin_dynamic_object_size(in, 0);
  __builtin_memcpy_inline(out + 7, in, 9);
}
