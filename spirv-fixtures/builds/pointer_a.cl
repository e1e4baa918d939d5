// Here the parameter points to floats, and in pointer_b.cl to bytes.
float first(global const float *p) { return p[0]; }
