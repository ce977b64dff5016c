// Edit distances of 256-letter patterns, with a column of the table in bit vectors.
extern "C" __global__ void edit_distance(int length, const unsigned long long* masks, const unsigned char* text, int* distance) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  unsigned long long match[4][4], up[4], down[4] = {};
  for (int i = 0; i < 16; ++i) match[i / 4][i % 4] = masks[i * n + id], up[i % 4] = ~0ull;
  int score = 256;
  for (int t = 0; t < length; ++t) {
    const int c = text[t * n + id];
    int carry = 1;
    for (int w = 0; w < 4; ++w) {
      unsigned long long eq = c == 0 ? match[0][w] : c == 1 ? match[1][w] : c == 2 ? match[2][w] : match[3][w];
      const unsigned long long v = eq | down[w];
      eq |= carry < 0;
      const unsigned long long h = (((eq & up[w]) + up[w]) ^ up[w]) | eq, plus = down[w] | ~(h | up[w]), minus = up[w] & h;
      up[w] = minus << 1 | (carry < 0) | ~(v | plus << 1 | (carry > 0)), down[w] = (plus << 1 | (carry > 0)) & v;
      carry = int(plus >> 63) - int(minus >> 63);
    }
    score += carry;
  }
  distance[id] = score;
}
