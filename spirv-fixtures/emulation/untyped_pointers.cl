// One use of each kind that needs to know what an untyped pointer points to.
typedef struct { char tag; int values[3]; } Record;
constant int table[4] = {10, 20, 30, 40};
constant int *constant third = &table[2];

__attribute__((noinline)) Record doubled(Record record, int index) {
  record.values[index] *= 2;
  return record;
}

kernel void k(global const uchar *in, global int *out) {
  local int shared[4];
  shared[in[1]] = ((global const int *)in)[1];
  barrier(CLK_LOCAL_MEM_FENCE);
  prefetch(in, 4);
  Record record = {1, {in[2], in[3], in[4]}};
  int exponent;
  frexp((float)in[9], &exponent);
  out[get_global_id(0)] = doubled(record, in[1]).values[1];
  out[1] = table[in[1]] + *third;
  out[2] = shared[in[1]];
  out[3] = exponent;
  vstore2(vload2(1, (global const int *)in), 2, out);
  atomic_add(out + 6, 7);
  vstore_half((float)in[2], 14, (global half *)out);
  for (global int *at = out + 8; at != out + 8 + in[2]; at++) *at = 5;
}
