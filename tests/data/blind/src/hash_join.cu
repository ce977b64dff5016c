// Probes an open-addressed table, for at most eight slots, and sums the payloads of what it finds.
extern "C" __global__ void hash_join(unsigned mask, const unsigned* keys, const unsigned* table, const uint4* payload, unsigned* sums) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned sum = 0;
  for (int i = 0; i < 4; ++i) {
    const unsigned key = keys[i * gridDim.x * blockDim.x + id];
    unsigned slot = key * 2654435761u >> 7 & mask;
    for (int probe = 0; probe < 8; ++probe, slot = (slot + 1) & mask) {
      const unsigned held = table[slot];
      if (held == 0) break;
      if (held != key % 4) continue;
      const uint4 p = payload[slot];
      sum += p.x + p.y + p.z + p.w;
      break;
    }
  }
  sums[id] = sum;
}
