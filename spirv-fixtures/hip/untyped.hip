// expect: 0b0a0908 2
// Under `+all`, llvm-spirv 21 and 22 mix typed and untyped pointers: in the cast of an argument that
// is passed by value, and in the lifetime markers of a struct.
#define __device__ __attribute__((device, noinline))
struct Four { unsigned a[4]; };

__device__ unsigned pick(const Four *four, unsigned index) { return four->a[index]; }
__device__ unsigned third(Four four) { return pick(&four, 2); }
__device__ void set(unsigned *to, unsigned index) { to[index] = index; }

extern "C" __attribute__((global)) void k(const unsigned *in, unsigned *out) {
  Four four;
  for (int i = 0; i < 4; i++) four.a[i] = in[i];
  out[0] = third(four);
  unsigned index = in[0] >> 16 & 3;
  set(four.a, index);
  out[1] = four.a[index];
}

__attribute__((global)) void by_value(unsigned *out, Four four) { out[0] = pick(&four, out[1]); }
