// A ring, and a node that points to itself. No initializer in SPIR-V can name a later variable.
// expect: 1 2 1 2 7
// runtime: intel
typedef struct Node { global struct Node *next; uint value; } Node;
extern global Node second;
global Node first = {&second, 1}, second = {&first, 2}, alone = {&alone, 7};

kernel void k(global const uchar *in, global uint *out) {
  global Node *node = &first;
  for (uint i = 0; i < in[4]; i++, node = node->next) out[i] = node->value;
  out[4] = alone.next->next->value;
}
