// workload CASE: patterns of launches for the estimate, the cache and the sweep.
#include <cooperative_groups.h>

#include <atomic>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

constexpr int kCount = 1 << 20;

__device__ int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void steady(unsigned* data) {
  const int i = thread_number();
  data[i] = data[i] * 3 + i;
}

__global__ void shrinking(unsigned* data, int turns) {
  unsigned x = data[thread_number()];
#pragma unroll 1
  for (int turn = 0; turn < turns; ++turn) x = x * x + 1;
  data[thread_number()] = x;
}

__global__ void racing(unsigned* data) { data[thread_number() + 1] = data[thread_number()] * 3 + 1; }
__global__ void ticket(unsigned* data) { data[thread_number() + 1] += atomicAdd(data, 1); }
__global__ void counting(unsigned* count) { atomicAdd(count, 1); }

template <int>
__global__ void look(unsigned* data) {
  if (data[thread_number()] == 12345) data[0] = 0;
}

__constant__ unsigned factor;
__device__ unsigned seed;

// It ends at once unless a build finds both variables as the program set them.
__global__ void hungry(unsigned* data, int turns) {
  if (factor != 3 || seed != 5) return;
  unsigned live[48];
#pragma unroll
  for (int k = 0; k < 48; ++k) live[k] = data[(thread_number() + k * 32) % kCount];
#pragma unroll 1
  for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
    for (int k = 0; k < 48; ++k) live[k] = live[k] * factor + live[(k + 1) % 48];
  }
  unsigned sum = 0;
#pragma unroll
  for (unsigned value : live) sum ^= value;
  data[kCount + thread_number()] = sum;
}

__global__ void strided(unsigned* data, int stride) {
  __shared__ volatile unsigned tile[4096];
  for (int turn = 0; turn < 50; ++turn) tile[threadIdx.x * stride] += turn;
  data[thread_number()] = tile[threadIdx.x];
}

__global__ void binned(unsigned* data, int bins) {
  for (int turn = 0; turn < 4; ++turn) atomicAdd(data + threadIdx.x % bins, 1);
}

__global__ void ragged(unsigned* data, int longest) {
  unsigned x = data[thread_number()];
#pragma unroll 1
  for (int turn = thread_number() == 0 ? longest : 20; turn > 0; --turn) x = x * x + 1;
  data[thread_number()] = x;
}

// Without its bound it takes more registers than let the whole grid be resident.
__global__ void __launch_bounds__(1024, 2) meeting(unsigned* data, int turns) {
  unsigned live[28], sum = 0;
#pragma unroll
  for (int k = 0; k < 28; ++k) live[k] = data[k * 32 + threadIdx.x];
  cooperative_groups::this_grid().sync();
#pragma unroll
  for (unsigned value : live) sum = sum * sum + value;
  data[kCount + thread_number()] = sum + turns;
}

int main(int, char** words) {
  const std::string which = words[1];
  unsigned* data;
  cudaMalloc(&data, 8 * kCount * sizeof *data);
  if (which == "series") {
    for (int turn = 0; turn < 100; ++turn) steady<<<64, 128>>>(data);
    for (int turn = 200; turn > 0; --turn) shrinking<<<4, 64>>>(data, 4 * turn);
  } else if (which == "races") {
    for (int turn = 0; turn < 3; ++turn) {
      steady<<<2048, 96>>>(data);
      racing<<<2048, 96>>>(data);
      ticket<<<2048, 96>>>(data);
    }
  } else if (which == "reuse") {
    look<1><<<1024, 256>>>(data);
    for (int part = 1; part <= 5; ++part) look<2><<<1024, 256>>>(data + part * kCount);
    look<3><<<1024, 256>>>(data + 5 * kCount);
  } else if (which == "blocks") {
    const unsigned three = 3, five = 5;
    cudaMemcpyToSymbol(factor, &three, sizeof three), cudaMemcpyToSymbol(seed, &five, sizeof five);
    steady<<<1, 32>>>(data);
    hungry<<<8, 256>>>(data, 1);
    for (int turn = 0; turn < 30; ++turn) hungry<<<16, 128>>>(data, 50);
  } else if (which == "counting") {
    unsigned *shared, counted = 0;
    cudaMallocManaged(&shared, 4096);
    std::atomic<bool> is_done{false};
    std::thread other([&] {
      for (; !is_done; ++counted) ++*static_cast<volatile unsigned*>(shared + 512);
    });
    counting<<<20000, 128>>>(shared);
    cudaDeviceSynchronize();
    is_done = true;
    other.join();
    printf("lost %u\n", counted - shared[512]);
  } else if (which == "stray") {
    for (int turn = 0; turn < 2; ++turn) look<1><<<1024, 256>>>(data - 128);
  } else if (which == "patterns") {
    for (int turn = 0; turn < 8; ++turn) {
      strided<<<264, 128>>>(data, turn < 3 ? 1 : 32);
      binned<<<264, 128>>>(data, turn < 3 ? 32 : 2);
      ragged<<<264, 128>>>(data, turn < 3 ? 20 : 400);
    }
  } else if (which == "cooperative") {
    int turns = 1;
    void* arguments[] = {&data, &turns};
    cudaLaunchCooperativeKernel(reinterpret_cast<void*>(meeting), 132 * 2, 1024, arguments);
  } else if (which == "freed") {
    unsigned* brief;
    cudaMalloc(&brief, 128), cudaFree(brief);
    steady<<<1, 32>>>(brief);
  } else if (which == "host") {
    steady<<<1, 32>>>(std::vector<unsigned>(32).data());
  } else if (which == "refused") {
    steady<<<1, 2048>>>(data);
  } else {
    steady<<<1, 32>>>(data + 8 * kCount - 16);
  }
  std::vector<unsigned> result(kCount);
  const cudaError_t error = cudaMemcpy(result.data(), data, kCount * sizeof *data, cudaMemcpyDeviceToHost);
  unsigned sum = 0;
  for (unsigned value : result) sum = sum * 31 + value;
  error == cudaSuccess ? printf("%u\n", sum) : puts(cudaGetErrorName(error));
  return error != cudaSuccess;
}
