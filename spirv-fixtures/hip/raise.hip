// The other half of after_link.hip.
extern "C" __attribute__((device)) float raise(float exponent) {
  __builtin_prefetch(&exponent);
  return __builtin_exp2f(exponent);
}
