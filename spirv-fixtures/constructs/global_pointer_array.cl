// A zeroed array of pointers at program scope.
// expect: 3
const uchar *slots[4];
kernel void k(global const uchar *in, global uint *out) {
  slots[in[1]] = in + 3;
  out[0] = *slots[in[2] - 1];
}
