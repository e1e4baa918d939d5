// Where it is not inlined, an `inline` helper has no body in the module.
inline uint next(uint x) { return x + 1; }
kernel void k(global const uchar *in, global uint *out) { out[0] = next(in[6]); }
