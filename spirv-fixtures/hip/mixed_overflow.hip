#define __global__ __attribute__((global))

// A signed and an unsigned operand need 65 bits.
extern "C" __global__ void k(const unsigned long *in, long *out) {
  out[1] = __builtin_add_overflow((long)in[0], in[1], &out[0]);
}
