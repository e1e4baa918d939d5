// expect: 07060504
float first(global const float *);
kernel void k(global const uchar *in, global float *out) { out[0] = first((global const float *)(in + 4)); }
