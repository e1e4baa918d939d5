// Three globals, each of which holds the address of the one before.
global uint value = 77;
global uint *global first = &value;
global uint *global *global second = &first;
global uint *global *global *global third = &second;
kernel void k(global const uchar *in, global uint *out) { out[0] = ***third; }
