// What kernels keep from one launch to the next, and what they ask of the runtime.
#include <cassert>
#include <cstring>

#include "check.cuh"

extern "C" __device__ void __ockl_grid_sync();
// In second_file.hip.
void release_block(int** block, int* out);

struct Shape {
  __device__ virtual int area() const = 0;
};
struct Square : Shape {
  __device__ explicit Square(int length) : side(length) {}
  __device__ int area() const override { return side * side; }
  int side;
};
__device__ int twice(int x) { return 2 * x; }
__device__ int (*chosen)(int) = twice;
__device__ int seed = 11;

__global__ void make(Shape** shape, int** block) {
  *shape = new Square(seed);
  *(*block = static_cast<int*>(malloc(8000))) = 77;
}
__global__ void call(Shape** shape, int (*function)(int), int* out) {
  printf("area %d\n", out[0] = function((*shape)->area()));
}
__global__ void gather(int* out) {
  out[1 + blockIdx.x] = blockIdx.x + 1;
  __ockl_grid_sync();
  if (blockIdx.x == 0 && threadIdx.x == 0)
    for (int block = 1; block <= gridDim.x; ++block) out[0] += out[block];
}
__global__ void fail(int* out) { assert(out[threadIdx.x] == 1); }

#if !defined(__gfx942__)
#define SAMPLE(value) (value)
#else
#define SAMPLE(value) 0
#endif
__global__ void sample(float* out, hipTextureObject_t row, hipTextureObject_t plane, float x) {
  out[0] = SAMPLE(tex1Dfetch<float>(row, 2));
  out[1] = SAMPLE(tex2D<float>(plane, x, 1.5f));
  out[2] = SAMPLE(tex2D<float>(plane, -3, x));
}

void textures() {
  const float texels[] = {10, 20, 30, 40};
  float *out = on_gpu<float>(3), *linear = on_gpu<float>(4);
  OK(hipMemcpy(linear, texels, sizeof texels, hipMemcpyHostToDevice));
  const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  hipArray* array = nullptr;
  OK(hipMallocArray(&array, &format, 2, 2));
  OK(hipMemcpy2DToArray(array, 0, 0, texels, 8, 8, 2, hipMemcpyHostToDevice));
  hipResourceDesc resource{hipResourceTypeLinear};
  resource.res.linear = {linear, format, sizeof texels};
  hipTextureDesc sampling{{hipAddressModeClamp, hipAddressModeClamp}};
  hipTextureObject_t row, plane;
  OK(hipCreateTextureObject(&row, &resource, &sampling, nullptr));
  resource = {hipResourceTypeArray, {{array}}};
  sampling.filterMode = hipFilterModeLinear;
  OK(hipCreateTextureObject(&plane, &resource, &sampling, nullptr));
  sample<<<1, 1>>>(out, row, plane, 0.75f);
  const std::vector<float> samples = fetched(out, 3);
  std::printf("%g %g %g\n", samples[0], samples[1], samples[2]);
  OK(hipDestroyTextureObject(plane));
  GIVES(hipErrorInvalidValue, hipDestroyTextureObject(plane));
}

// The struct lies at an offset that its size does not suggest.
void module_of(const char* file) {
  hipModule_t module;
  hipFunction_t function;
  GIVES(hipErrorFileNotFound, hipModuleLoad(&module, "nowhere"));
  OK(hipModuleLoad(&module, file));
  GIVES(hipErrorNotFound, hipModuleGetFunction(&function, module, "nothing"));
  OK(hipModuleGetFunction(&function, module, "combine"));
  struct {
    int* out;
    int first, second, third;
  } packed{on_gpu<int>(1), 100, 20, 3};
  size_t bytes = sizeof packed;
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes, HIP_LAUNCH_PARAM_END};
  void* variable = nullptr;
  size_t variable_bytes = 0;
  OK(hipModuleGetGlobal(&variable, &variable_bytes, module, "offset"));
  OK(hipMemsetD32(variable, 4000, variable_bytes / 4));
  OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  CHECK(fetched(packed.out, 1)[0] == 4123);
  OK(hipModuleUnload(module));
}

int main(int, char** words) {
  int* out = on_gpu<int>(8);
  if (std::strcmp(words[1], "assert") == 0 || std::strcmp(words[1], "fault") == 0) {
    fail<<<1, 1>>>(words[1][0] == 'a' ? out : out + (1 << 24));
    std::printf("%s\n", hipGetErrorName(hipDeviceSynchronize()));
    return 3;
  }
  Shape** shape = on_gpu<Shape*>(1);
  int** block = on_gpu<int*>(1);
  int (*function)(int) = nullptr;
  OK(hipMemcpyFromSymbol(&function, HIP_SYMBOL(chosen), sizeof function));
  make<<<1, 1>>>(shape, block);
  call<<<1, 1>>>(shape, function, out);
  release_block(block, out + 1);
  CHECK(fetched(out, 2) == Ints({242, 77 + 12}));

  void* arguments[] = {&out};
  for (const int blocks : {4, 7}) {
    OK(hipMemset(out, 0, 4));
    OK(hipLaunchCooperativeKernel(reinterpret_cast<void*>(gather), blocks, 64, arguments, 0, nullptr));
    CHECK(fetched(out, 1)[0] == blocks * (blocks + 1) / 2);
  }
  GIVES(hipErrorCooperativeLaunchTooLarge,
        hipLaunchCooperativeKernel(reinterpret_cast<void*>(gather), 100000, 64, arguments, 0, nullptr));

  int has_images = 0;
  OK(hipDeviceGetAttribute(&has_images, hipDeviceAttributeImageSupport, 0));
  if (has_images != 0) textures();
  module_of(words[1]);
  return failures;
}
