// launches COUNT ELEMENTS: sweeps of a stencil, each reading what the one before wrote.
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void smooth(const unsigned* from, unsigned* to, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) to[i] = from[max(i - 1, 0)] + 3 * from[i] + from[min(i + 1, count - 1)] + i;
}

int main(int, char** words) {
  const int launches = atoi(words[1]), count = atoi(words[2]);
  const size_t bytes = count * sizeof(unsigned);
  unsigned* field[2];
  for (unsigned*& one : field) cudaMalloc(&one, bytes), cudaMemset(one, 0, bytes);
  for (int turn = 0; turn < launches; ++turn)
    smooth<<<(count + 255) / 256, 256>>>(field[turn % 2], field[1 - turn % 2], count);
  std::vector<unsigned> result(count);
  const cudaError_t error = cudaMemcpy(result.data(), field[launches % 2], bytes, cudaMemcpyDeviceToHost);
  unsigned sum = 0;
  for (unsigned value : result) sum = sum * 31 + value;
  fprintf(stderr, "checksum %u\n", sum);
  return error;
}
