// Each `error:` comment is what one run must say of its line.
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable

__attribute__((noinline)) static uint one(void) { return 1; }
__attribute__((noinline)) static uint two(void) { return 2; }
__attribute__((noinline)) uint first(uint count, ...) { return *(volatile uint *)&count; }

__attribute__((constructor)) void setup(void) { *(volatile global uint *)8 = 1; } // error: global constructor

kernel void k(global const uint *in, global uint *out) {
  __asm__ volatile("mov.u32 %0, %%laneid;" : "=r"(out[0])); // error: no inline assembly
  uint (*volatile chosen)(void) = in[0] ? one : two;
  out[1] = chosen(); // error: an indirect call
  out[2] = first(2, in[1], in[2]);
  out[3] = *(global volatile long double *)in; // error: (fp128)
}
