// One marked intrinsic, beside arithmetic that may be fused.
kernel void k(global const float *in, global float *out, global uint *n) {
  out[0] = in[0] * in[1] + in[2];
  n[0] = __builtin_rotateleft32(n[0], n[1]);
}
