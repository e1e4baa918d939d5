// Helpers are called with each address space, two calls deep. No access needs a tag.
// expect: 7 1e 12c 0 1
#define HELPER __attribute__((noinline)) static
HELPER uint *next(uint *p) { return p + 1; }
HELPER uint sum(uint *p) { return *p + *next(p); }
HELPER uint is_local(uint *p) { return to_local(p) != 0; }
kernel void k(global const uchar *in, global uint *out) {
  local uint tile[2];
  uint own[2] = {in[3], in[4]};
  tile[0] = in[10], tile[1] = in[20];
  out[3] = in[100], out[4] = in[200];
  out[0] = sum(own), out[1] = sum(tile), out[2] = sum(out + 3);
  out[3] = is_local(own), out[4] = is_local(tile);
}
