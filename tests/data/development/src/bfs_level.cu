// One level of a breadth-first search: the vertices of the frontier mark their unvisited neighbours.
extern "C" __global__ void bfs_level(const unsigned char* level, const int* degree, const int* edges, unsigned char* reached) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  if (level[id] != 2) return;
  for (int e = 0; e < degree[id]; ++e) {
    const int to = edges[id * 12 + e];
    if (level[to] > 2) reached[to] = 1;
  }
}
