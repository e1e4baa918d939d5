uint lane(void) __asm("llvm.nvvm.read.ptx.sreg.laneid");
ulong ticks(void) __asm("llvm.x86.rdtsc");

__attribute__((overloadable, noinline)) uint helper(uint x) {
  return x + lane();
}

kernel void k(global const uchar *in, global uint *out) {
  out[0] = helper(in[1]);
  out[1] = ticks();
}

kernel void other(global uint *out) { *out = helper(0u); }
