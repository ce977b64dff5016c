// The driver API beside the runtime's: queries, entry points and tensor maps.
#include <cuda.h>

#include "show.cuh"

void show(const char* call, CUresult result) {
  const char *name = nullptr, *text = nullptr;
  cuGetErrorName(result, &name), cuGetErrorString(result, &text);
  printf("%s: %s, %s\n", call, name, text);
}

// Sums a box of 8 by 4 ints, weighted by their places.
__global__ void load_box(const __grid_constant__ CUtensorMap map, int x, int y, int* out) {
  __shared__ alignas(128) int box[32];
  __shared__ alignas(8) unsigned long long barrier;
  const unsigned to = __cvta_generic_to_shared(box), at = __cvta_generic_to_shared(&barrier);
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(at) : "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 128;" ::"r"(at) : "memory");
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               ::"r"(to), "l"(&map), "r"(x), "r"(y), "r"(at) : "memory");
  for (int turn = 0, done = 0; !done && turn < 100000; ++turn) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
                 : "=r"(done) : "r"(at) : "memory");
  }
  int sum = 0;
  for (int i = 0; i < 32; ++i) sum += box[i] * (i + 1);
  *out = sum;
}

void queries() {
  CUdevice device = -1;
  CUcontext primary = nullptr, current = nullptr;
  int value = 0;
  SHOW(cuInit(0)), SHOW(cuDeviceGet(&device, 1)), SHOW(cuDeviceGet(&device, 0));
  cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED, device), VALUE(value);
  OK(cudaSetDevice(0));
  cuDevicePrimaryCtxRetain(&primary, device), cuCtxGetCurrent(&current);
  VALUE(current == primary && current != nullptr);
  SHOW(cuCtxGetDevice(&device)), SHOW(cuCtxSynchronize()), SHOW(cudaGetLastError());
  for (const int code : {2, 3, 100, 201, 209, 400, 500, 700, 710, 801}) show("code", CUresult(code));
  const char* name = "";
  SHOW(cuGetErrorName(CUresult(9), &name)), VALUE(name == nullptr);

  void* function = &value;
  cudaDriverEntryPointQueryResult found;
  SHOW(cudaGetDriverEntryPointByVersion("cuNothing", &function, 12000, 0, &found)), VALUE(found), VALUE(!function);
  OK(cudaGetDriverEntryPointByVersion("cuDeviceTotalMem", &function, 12000, 0, &found));
  size_t bytes = 0;
  SHOW(reinterpret_cast<decltype(&cuDeviceTotalMem)>(function)(&bytes, device)), VALUE(bytes >> 30);
}

void tensor_maps() {
  decltype(&cuTensorMapEncodeTiled) encode_tiled = nullptr;
  OK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void**)&encode_tiled, 12000, 0, nullptr));
  int *tensor = on_device<int>(2048), *out = on_device<int>(1);
  OK(cudaMemcpy(tensor, counting<int>(2048).data(), 8192, cudaMemcpyHostToDevice));
  const cuuint64_t sizes[] = {20, 10, 2}, strides[] = {96, 960};
  const cuuint32_t steps[] = {1, 1, 1};
  CUtensorMap map;
  const auto encode = [&](void* address, cuuint32_t width) {
    const cuuint32_t box[] = {width, 4};
    return encode_tiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, address, sizes, strides, box, steps, {}, {}, {}, {});
  };
  SHOW(encode(tensor, 7)), SHOW(encode(tensor + 1, 8)), SHOW(encode(tensor, 8));
  load_box<<<1, 1>>>(map, 4, 2, out), VALUE(fetch(out));
  load_box<<<1, 1>>>(map, 16, 8, out), VALUE(fetch(out));
  SHOW(cuTensorMapReplaceAddress(&map, tensor + 1)), SHOW(cuTensorMapReplaceAddress(&map, tensor + 64));
  load_box<<<1, 1>>>(map, 4, 2, out), VALUE(fetch(out));

  const int lower[] = {-1}, upper[] = {-1};
  for (const cuuint32_t pixels : {16, 2000}) {
    SHOW(cuTensorMapEncodeIm2col(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 3, tensor, sizes, strides, lower, upper, 8,
                                 pixels,
                                 steps, {}, {}, {}, {}));
  }
}

int main() { queries(), tensor_maps(); }
