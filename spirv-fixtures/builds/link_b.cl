// expect: 1
uint f(uint);
kernel void k(global const uchar *in, global uint *out) { out[0] = f(in[1]) + get_global_id(0); }
