// For AMD's runtime, which wants the intrinsic kept unless the user has a rule for it.
extern "C" __attribute__((global)) void k(unsigned long *out) { out[0] = __builtin_readcyclecounter(); }
