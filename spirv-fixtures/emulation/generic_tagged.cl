// Pointers of each address space, and a null one, pass through memory and an integer.
// expect: 11 22 44 8 15 1a 1f 40000000 1
kernel void k(global const uchar *in, global uint *out) {
  local uint tile[2];
  uint own[2] = {in[10], 0};
  tile[0] = in[15], out[6] = in[20];
  uint *places[4] = {own, tile, out + 6, 0};
  for (int i = 0; i < in[4]; i++) {
    uint *p = places[in[i]];
    out[i] = (to_private(p) != 0) | (to_local(p) != 0) << 1 | (to_global(p) != 0) << 2 | !p << 3;
    if (!p) continue;
    out[i] *= 0x11;
    *(uint *)((ulong)p + in[0]) += 1;
    atomic_fetch_add_explicit((atomic_uint *)p, 10, memory_order_relaxed, memory_scope_work_group);
    fract(2.5f, (float *)p + 1);
  }
  out[4] = own[0], out[5] = tile[0];
  out[8] = own[1] == out[7] && tile[1] == out[7];
}
