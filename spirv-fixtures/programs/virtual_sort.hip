// A recursive quicksort whose order is a virtual call through a second base class, and pointers to
// a virtual and to a plain member function.
// expect: 96d0c6d0 b1ca86a6 69 e
#pragma clang force_cuda_host_device begin
struct Named {
  int id = 7;
  virtual int tag() const { return id; }
  int twice() const { return 2 * id; }
};
struct Order {
  virtual bool before(unsigned a, unsigned b) const = 0;
};
struct Rising : Named, Order {
  bool before(unsigned a, unsigned b) const override { return a < b; }
};
struct ByRemainder : Named, Order {
  unsigned divisor;
  ByRemainder(unsigned divisor) : divisor(divisor) {}
  int tag() const override { return 100 + divisor; }
  bool before(unsigned a, unsigned b) const override {
    return a % divisor != b % divisor ? a % divisor < b % divisor : a < b;
  }
};

__attribute__((noinline)) static void sort(unsigned *first, unsigned *last, const Order &order) {
  if (last - first < 2) return;
  unsigned *middle = first;
  for (unsigned *it = first; it != last; it++) {
    if (it != last - 1 && !order.before(*it, last[-1])) continue;
    unsigned moved = *it;
    *it = *middle, *middle++ = moved;
  }
  sort(first, middle - 1, order);
  sort(middle, last, order);
}

__attribute__((noinline)) static int ask(const Named &it, int (Named::*question)() const) {
  return (it.*question)();
}
#pragma clang force_cuda_host_device end

extern "C" __global__ void k(const unsigned char *in, unsigned *out) {
  Rising rising;
  ByRemainder by_remainder(in[5]);
  for (int round = 0; round < 2; round++) {
    unsigned numbers[40];
    for (int i = 0; i < 40; i++) numbers[i] = in[i] * 37 % 101;
    sort(numbers, numbers + 40, in[round] ? (const Order &)by_remainder : rising);
    unsigned sum = 0;
    for (unsigned number : numbers) sum = sum * 31 + number;
    out[round] = sum;
    out[2 + round] = ask(by_remainder, in[round] ? &Named::twice : &Named::tag);
  }
}
