// The initializer is `getelementptr (i8, @table, 4)`, whose 4 counts bytes.
// expect: 16
int table[8] = {11, 22, 33, 44, 55, 66, 77, 88};
global int *second = &table[1];
kernel void k(global const uchar *in, global uint *out) { out[0] = second[in[0]]; }
