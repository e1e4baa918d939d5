// Each basic operation, on three doubles for each work-item.
kernel void k(global const double *in, global ulong *out) {
  size_t i = get_global_id(0);
  double3 v = vload3(i, in);
  double x = v.x, y = v.y, z = v.z;
  long n = as_long(x) >> (as_long(y) & 63);
  out += 24 * i;
  global double *d = (global double *)out;
  d[0] = x + y, d[1] = x - y, d[2] = x * y, d[3] = x / y, d[4] = sqrt(x), d[5] = fma(x, y, z);
  d[6] = floor(x), d[7] = ceil(x), d[8] = trunc(x), d[9] = rint(x), d[10] = round(x);
  d[11] = (double)n, d[12] = (double)(ulong)n, d[13] = as_float((uint)n);
  d[14] = (float)x, d[15] = convert_float_rtp(x), d[16] = convert_float_rtz(x);
  d[17] = convert_double_rtn(n), d[18] = fmin(x, y) + 0.0, d[19] = copysign(fmax(x, y), z);
  out[20] = convert_long_sat(x), out[21] = convert_uint_sat_rte(x), out[22] = convert_char_sat_rtn(x);
  out[23] = (x < y) | (x <= y) << 1 | (x == y) << 2 | (x != y) << 3 | !(x > y) << 4 |
            isnormal(x) << 5 | isinf(x) << 6 | isunordered(x, y) << 7;
}
