// A generic pointer whose address space is known only at run time, and which passes through memory.
// expect: 70 0 0 0 d 9
typedef struct { uint *at; uint step; } Cursor;
__attribute__((noinline)) static void advance(Cursor *c) { *c->at += c->step; c->at++; }
kernel void k(global const uchar *in, global uint *out) {
  local uint tile[2];
  uint own[2] = {in[5], in[6]};
  tile[0] = in[7]; tile[1] = in[8];
  uint *places[3] = {own, tile, out};
  for (int i = 0; i < 3; i++) {
    Cursor c = {places[in[i]], i == 2 ? 112 : 8 - 6 * i};
    advance(&c);
  }
  out[4] = own[0]; out[5] = tile[0];
}
