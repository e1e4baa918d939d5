// expect: 5 0
// What glibc's assert() expands to stops the work-item.
void __assert_fail(constant char *, constant char *, unsigned, constant char *) __attribute__((noreturn));
kernel void k(global const uchar *in, global uint *out) {
  out[0] = 5;
  if (in[1] != 2) __assert_fail("in[1] == 2", "k.cl", 6, "k");
  out[1] = 1;
}
