// expect: 1 2 0 0 0
// A trap in a loop in a callee's callee stops the work-item.
__attribute__((noinline)) static uint checked(uint x) {
  if (x > 2) __builtin_trap();
  return x;
}

__attribute__((noinline)) static void fill(global const uchar *in, global uint *out) {
  for (uint i = 0; i < in[4]; i++) out[i] = checked(in[i + 1]);
}

kernel void k(global const uchar *in, global uint *out) {
  fill(in, out);
  out[4] = 9;
}
