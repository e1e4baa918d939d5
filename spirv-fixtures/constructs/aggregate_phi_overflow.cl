// At -O2 the results of two checked operations meet in a phi of structs.
// expect: fbfbfbfc 1
kernel void k(global const uint *in, global uint *out) {
  uint r;
  int over;
  if (in[2] & 1) over = __builtin_add_overflow(in[0], in[1], &r);
  else over = __builtin_sub_overflow(in[3], in[4], &r);
  out[0] = r;
  out[1] = over;
}
