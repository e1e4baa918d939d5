// expect: 41000000
// Only once `raise` is inlined into it, at link time, does the optimizer make an `llvm.ldexp` of this.
extern "C" __attribute__((device)) float raise(float);

extern "C" __attribute__((global)) void k(const unsigned char *in, float *out) { out[0] = raise((float)(int)in[3]); }
