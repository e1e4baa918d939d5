// Collectives of a work-group that is larger than the local array, and no multiple of it.
kernel void k(global const uchar *in, global int *out) {
  int id = get_local_id(0), x = in[id] - 100;
  out += 6 * id;
  out[0] = work_group_reduce_add(x);
  out[1] = work_group_scan_inclusive_add(x);
  out[2] = work_group_scan_exclusive_min(-x);
  out[3] = work_group_scan_inclusive_max((float)x);
  out[4] = work_group_broadcast(x, 140);
  out[5] = !!work_group_any(id == 130) + 2 * !!work_group_all(id != 3);
}
