// Each word is a checksum of one group of operations on 4,000 pairs, whose exponents crowd around
// 1 and both ends of the range. GCC's `_Float128` with glibc gives the same.
// expect: 5e39078f 7cda1576 6d8bc34 533d5ce0 9a2a7bc1 3ccd61c1 6ff250cd 721f6f34
typedef union { long double number; ulong words[2]; } Bits;
static constant long double table[2] = {0x1.0000000000000000000000000001p0L, -3.0L};

static ulong next(ulong *seed) {
  *seed = *seed * 6364136223846793005 + 1442695040888963407;
  return *seed ^ *seed >> 29;
}

static long double pick(ulong *seed) {
  ulong choice = next(seed), thin = choice & 256 ? 0 : ~0UL;
  ulong centre = choice & 1 ? 16383 : choice & 2 ? 0 : 32767, spread = choice & 4 ? 3 : 127;
  ulong exponent = centre ^ (choice >> 16 & spread);
  Bits bits;
  bits.words[0] = next(seed) & thin;
  bits.words[1] = (next(seed) >> 16 & thin) | exponent << 48 | (choice >> 9) << 63;
  return bits.number;
}

static void mix_in(global uint *sum, ulong word) { *sum = *sum * 31 + (uint)word + 7 * (uint)(word >> 32); }

__attribute__((noinline)) static void add(global uint *sum, long double x) {
  Bits bits = {x};
  mix_in(sum, x == x ? bits.words[0] * 3 + bits.words[1] : 1);
}

kernel void k(global const uchar *in, global uint *out) {
  ulong seed = in[1];
  for (int i = 0; i < 4000; i++) {
    long double x = pick(&seed), y = pick(&seed), z = table[i & 1];
    add(out, x + y), add(out, x - y), add(out, -x);
    add(out + 1, x * y), add(out + 1, x / y);
    add(out + 2, __builtin_sqrtl(x)), add(out + 2, __builtin_fmal(x, y, z));
    add(out + 3, __builtin_floorl(x)), add(out + 3, __builtin_rintl(x)), add(out + 3, __builtin_copysignl(x, y));
    mix_in(out + 4, (x < y) | (x >= y) << 1 | (x != y) << 2 | __builtin_isnormal(x) << 3 | !__builtin_isinf(x) << 4);
    add(out + 5, (double)x), add(out + 5, (float)x), add(out + 5, (long)seed), add(out + 5, (uint)seed);
    if (__builtin_fabsl(x) < 1e18L) mix_in(out + 6, (long)x);
    add(out + 7, __builtin_nexttoward((double)x, y)), add(out + 7, __builtin_nexttowardf((float)x, x));
  }
}
