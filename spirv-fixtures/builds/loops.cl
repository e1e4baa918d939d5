// Nothing to mark, and work for the passes that the backend runs before it selects instructions.
kernel void k(global const float *in, global float *out, int rows, int columns) {
  for (int row = 0; row < rows; row++) {
    float sum = 0;
    for (int column = 0; column < columns; column++) sum += in[row * columns + column] * out[column];
    out[columns + row] = sum > 1 ? sum : __builtin_clz(row);
  }
}
