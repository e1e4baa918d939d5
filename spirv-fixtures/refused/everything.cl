// Each `error:` comment is what one run must say of its line.
__attribute__((constructor)) void setup(void) { *(volatile global uint *)8 = 1; } // error: global constructor

kernel void k(global const uint *in, global uint *out) {
  __asm__ volatile("mov.u32 %0, %%laneid;" : "=r"(out[0])); // error: no inline assembly
  out[1] = __builtin_sinl(in[1]); // error: (fp128)
}
