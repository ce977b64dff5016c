// Each thread finds one key in a sorted array.
extern "C" __global__ void binary_search(int size, const int* sorted, const int* keys, int* found) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, key = keys[id];
  int low = 0, high = size;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (sorted[middle] < key) low = middle + 1;
    else high = middle;
  }
  found[id] = low;
}
