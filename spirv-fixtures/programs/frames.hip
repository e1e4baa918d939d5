// What a frame must keep: structs by value, locals whose address goes down, booleans, vectors and
// dynamic arrays. Tail calls, also between two functions and through a pointer, need no stack.
// expect: 2ac09d 10871d77 65a1308 249f0 2b66
typedef unsigned uint;
#pragma clang force_cuda_host_device begin
#define APART __attribute__((noinline)) static
typedef struct { uint words[5]; char last; } Record;
typedef uint Four __attribute__((vector_size(16)));

APART Record fold(Record record, uint depth, uint *above) {
  uint here = *above * 3 + depth;
  bool is_odd = here & 1;
  if (depth == 0) return record;
  record.words[depth % 5] += here;
  Record left = fold(record, depth - 1, &here), right = fold(left, depth / 3, &here);
  right.words[0] += record.words[1] + (is_odd ? here : ++*above);
  return right;
}

APART Four spread(Four x, uint depth) { return depth ? spread(x + x, depth - 1) * x + spread(x + 1, depth / 2) : x; }

APART uint rows(uint depth, uint length) {
  uint *row = (uint *)__builtin_alloca(length * sizeof(uint));
  for (uint i = 0; i < length; i++) row[i] = i * depth;
  uint sum = depth ? rows(depth - 1, length + 1) : 0;
  for (uint i = 0; i < length; i++) sum = sum * 3 + row[i];
  return sum;
}

APART uint is_odd(uint n, uint steps);
__attribute__((device)) uint (*volatile next_step)(uint, uint) = is_odd;
APART uint is_even(uint n, uint steps) { return n ? next_step(n - 1, steps + 1) : steps; }
APART uint is_odd(uint n, uint steps) { return n ? is_even(n - 1, steps + 2) : steps + 1; }

APART uint sum_of(__builtin_va_list list) {
  uint sum = __builtin_va_arg(list, int);
  sum += __builtin_va_arg(list, double) * 4;
  sum += __builtin_va_arg(list, Record).words[4];
  return sum + (__builtin_va_arg(list, long) >> 32);
}

APART uint twice(uint depth, ...) {
  __builtin_va_list list, copy;
  __builtin_va_start(list, depth);
  __builtin_va_copy(copy, list);
  uint below = depth ? twice(depth - 1, 1, 0.5, Record{{0, 0, 0, 0, depth}}, 1L << 33) : 0;
  return below * 5 + sum_of(list) + sum_of(copy);
}
#pragma clang force_cuda_host_device end

extern "C" __global__ void k(const unsigned char *in, uint *out) {
  uint seed = in[2];
  Record record = fold(Record{{1, 2, 3, 4, in[5]}, 6}, in[9], &seed);
  out[0] = record.words[0] + record.words[3] * record.last + seed;
  out[1] = spread(Four{1, 2, 3, in[4]}, in[6])[3];
  out[2] = rows(in[5], in[3]);
  out[3] = is_even(in[100] * 1000, 0);
  out[4] = twice(in[3], in[7], 2.25, record, -1L);
}
