// Pointers to pointers, into nested members, before the target's definition and past its end.
// expect: 6 2 3 b 63 8
// runtime: intel
typedef struct { char tag; short cells[2][3]; } Grid;
typedef struct { long before; global short *cell; constant char *name; } Link;
extern global Grid late;
global Grid grids[2] = {{1, {{0}}}, {2, {{1, 2, 3}, {4, 5, 6}}}};
global Link links[] = {{0, &grids[1].cells[1][2], "abc"}, {0, &late.cells[0][1], &"xyz"[1]}};
global short *global *handle = &links[0].cell;
global short *end = grids[1].cells[1] + 3;
global Grid late = {3, {{10, 11}}};
global ulong number = (ulong)&grids[1].cells[0][1];

kernel void k(global const uchar *in, global uint *out) {
  out[0] = **handle;
  out[1] = *(global short *)number;
  out[2] = end - grids[1].cells[1];
  out[3] = *links[in[1]].cell;
  out[4] = links[in[0]].name[2];
  *handle = &late.cells[0][0];
  out[5] = *links[in[0]].cell - 2;
}
