// Operations on three halves for each work-item.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global const half *in, global half *out) {
  size_t i = get_global_id(0);
  half3 v = vload3(i, in);
  half x = v.x, y = v.y, z = v.z, whole;
  out += 12 * i;
  vstore2(v.xy * z, 0, out);
  out[2] = x + y, out[3] = x / y, out[4] = fma(x, y, z), out[5] = sqrt(x), out[6] = rint(x);
  out[7] = modf(x, &whole), out[8] = whole, out[9] = (half)(as_short(x) * 3);
  vstore_half(vload_half(3 * i, in) * 0.3f, 10, out);
  vstore_half((double)x * 0.3, 11, out);
}
