// LLVM 23's SROA makes `<5 x i32>` of a struct that a volatile member keeps in memory.
// expect: 1 2 3 4 5
struct five { volatile int a; int b, c, d, e; };
struct five table[2] = {{9, 9, 9, 9, 9}, {1, 2, 3, 4, 5}};
static struct five pick(int i) { return table[i]; }
kernel void k(global const uchar *in, global uint *out) { *(global struct five *)out = pick(in[1]); }
