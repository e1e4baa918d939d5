// Three kernels, of which one needs pipes, and an export that needs them too.
int next(read_only pipe int p) { int x = 0; read_pipe(p, &x); return x; }
int spare(int x) { return x + 1; }
kernel void k(global const uchar *in, global uint *out) { out[0] = in[3]; }
kernel void piped(read_only pipe int p, global int *out) { out[0] = next(p); }
kernel void other(global uint *out) { out[0] = 7; }
