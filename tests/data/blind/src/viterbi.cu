// Viterbi's algorithm on a trellis of 32 states, one stream to a thread.
extern "C" __global__ void viterbi(int steps, const char2* symbols, unsigned* decisions) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  int metric[32] = {};
  for (int step = 0; step < steps; ++step) {
    const char2 heard = symbols[step * n + id];
    const int branch[4] = {heard.x + heard.y, heard.x - heard.y, heard.y - heard.x, -heard.x - heard.y};
    int next[32];
    unsigned chosen = 0;
#pragma unroll
    for (int s = 0; s < 32; ++s) {
      const int code = (s ^ s >> 2 ^ s >> 3) & 3, low = metric[s / 2] + branch[code], high = metric[s / 2 + 16] + branch[3 - code];
      next[s] = max(low, high);
      chosen |= unsigned(high > low) << s;
    }
    for (int s = 0; s < 32; ++s) metric[s] = next[s];
    decisions[step * n + id] = chosen;
  }
}
