// Over-aligned variables with lifetimes, one of them in a loop and one that starts with a pointer.
// PoCL 7.1 misaligns them in the optimized module of the stock LLVM 23.
// runtime: intel
// expect: 0 0 6 3
struct cursor { global const uchar *at; uint step; } __attribute__((aligned(1024)));
__attribute__((noinline)) uint rest(volatile void *place, uint align) { return (size_t)place % align; }
kernel void k(global const uchar *in, global uint *out) {
  uint rests = 0, sum = 0;
  for (uint i = 0; i < in[4]; i++) {
    volatile uint words[4] __attribute__((aligned(256)));
    words[in[i]] = i;
    rests |= rest(words, 256);
    sum += words[i];
  }
  volatile struct cursor cursor = {in, 3};
  out[0] = rests;
  out[1] = rest(&cursor, 1024);
  out[2] = sum;
  out[3] = cursor.at[cursor.step];
}
