// Code from several places: a separately compiled file, a library that comes and goes, and a static destructor.
#include <dlfcn.h>

#include "show.cuh"

extern __device__ int offset;
__device__ int shifted(int value);

__global__ void apply(int* value) { *value = shifted(*value); }

int* value;

struct AtExit {
  ~AtExit() { apply<<<1, 1>>>(value), VALUE(fetch(value)), SHOW(cudaFree(value)); }
};

int main(int, char** arguments) {
  value = on_device<int>(1);
  static AtExit at_exit;
  apply<<<1, 1>>>(value), VALUE(fetch(value));
  const int hundred = 100;
  OK(cudaMemcpyToSymbol(offset, &hundred, sizeof hundred));
  apply<<<1, 1>>>(value), VALUE(fetch(value));

  for (int turn = 0; turn < 2; ++turn) {
    void* library = dlopen(arguments[1], RTLD_NOW);
    const auto scale = reinterpret_cast<void (*)(int*)>(dlsym(library, "scale"));
    scale(value), scale(value), VALUE(fetch(value));
    dlclose(library);
  }
}
