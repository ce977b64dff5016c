// Arrays, their copies, and texture objects.
#include <cstring>

#include "show.cuh"

constexpr auto kIn = cudaMemcpyHostToDevice, kOut = cudaMemcpyDeviceToHost;

__global__ void fetch_1d(cudaTextureObject_t texture, int x, float* out) { *out = tex1Dfetch<int2>(texture, x).y; }
__global__ void sample_1d(cudaTextureObject_t texture, float x, float* out) { *out = tex1D<float>(texture, x); }
__global__ void sample_2d(cudaTextureObject_t texture, float x, float y, float* out) {
  *out = tex2D<float>(texture, x, y);
}
__global__ void sample_3d(cudaTextureObject_t texture, float x, float y, float z, float* out) {
  *out = tex3D<float>(texture, x, y, z);
}

float* out;
void print_sample(const char* name) { printf("%s: %.3f\n", name, fetch(out)); }

cudaTextureObject_t texture_of(const cudaResourceDesc& resource, const cudaTextureDesc& sampling) {
  cudaTextureObject_t texture = 0;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource{cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

void linear() {
  int* memory = on_device<int>(1024);
  OK(cudaMemcpy(memory, counting<int>(1024).data(), 4096, kIn));
  cudaResourceDesc resource{cudaResourceTypeLinear}, told;
  resource.res.linear = {memory, cudaCreateChannelDesc<int2>(), 400};
  cudaTextureDesc sampling{};
  cudaTextureObject_t texture = texture_of(resource, sampling);
  fetch_1d<<<1, 1>>>(texture, 49, out), print_sample("last");
  fetch_1d<<<1, 1>>>(texture, 50, out), print_sample("beyond");
  OK(cudaMemset(memory, 0, 4096));
  fetch_1d<<<1, 1>>>(texture, 49, out), print_sample("after a set");
  OK(cudaGetTextureObjectResourceDesc(&told, texture)), VALUE(told.res.linear.sizeInBytes);
  SHOW(cudaDestroyTextureObject(texture)), SHOW(cudaDestroyTextureObject(0));
  for (const int offset : {2, 4, 8, 64, 128}) {
    resource.res.linear.devPtr = memory + offset;
    VALUE(offset), SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  }
  sampling.filterMode = cudaFilterModeLinear;
  SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  sampling = {}, sampling.readMode = cudaReadModeNormalizedFloat;
  SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  resource.res.linear.desc = cudaCreateChannelDesc<float>();
  SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
}

void pitched() {
  unsigned char* memory = nullptr;
  size_t pitch = 0;
  OK(cudaMallocPitch(&memory, &pitch, 30, 7));
  OK(cudaMemcpy2D(memory, pitch, counting<char>(210).data(), 30, 30, 7, kIn));
  cudaResourceDesc resource{cudaResourceTypePitch2D};
  resource.res.pitch2D = {memory, cudaCreateChannelDesc<unsigned char>(), 30, 7, pitch};
  cudaTextureDesc sampling{};
  sampling.readMode = cudaReadModeNormalizedFloat;
  cudaTextureObject_t texture = texture_of(resource, sampling);
  sample_2d<<<1, 1>>>(texture, 3, 5, out), print_sample("pitched");
  sample_2d<<<1, 1>>>(texture, 40, 2, out), print_sample("unnormalised wrap");
  for (const int offset : {16, 32, 256}) {
    resource.res.pitch2D.devPtr = memory + offset;
    VALUE(offset), SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  }
  resource.res.pitch2D.devPtr = memory, resource.res.pitch2D.pitchInBytes = 40;
  SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
}

void arrays() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  auto values = counting<float>(20 * 10 * 4);
  cudaArray_t line, plane, other, box;
  OK(cudaMallocArray(&line, &format, 20)), OK(cudaMallocArray(&plane, &format, 20, 10));
  OK(cudaMallocArray(&other, &format, 20, 10, cudaArraySurfaceLoadStore));
  OK(cudaMalloc3DArray(&box, &format, {20, 10, 4}));
  OK(cudaMemcpy2DToArray(line, 0, 0, values.data(), 80, 80, 1, kIn));
  OK(cudaMemcpy2DToArray(plane, 0, 0, values.data(), 80, 80, 10, kIn));
  OK(cudaMemcpyToArray(other, 0, 0, &values[7], 800, kIn));
  OK(cudaMemcpy2DArrayToArray(other, 8, 1, plane, 16, 2, 40, 5));
  cudaMemcpy3DParms copy{};
  copy.srcPtr = make_cudaPitchedPtr(values.data(), 80, 20, 10), copy.dstArray = box;
  copy.extent = {20, 10, 4}, copy.kind = kIn;
  OK(cudaMemcpy3D(&copy));
  copy = {}, copy.srcArray = box, copy.srcPos = {2, 1, 3}, copy.dstArray = other, copy.dstPos = {15, 7, 0};
  copy.extent = {5, 3, 1}, copy.kind = cudaMemcpyDeviceToDevice;
  OK(cudaMemcpy3D(&copy));
  OK(cudaMemcpy2DFromArray(values.data(), 80, other, 0, 0, 80, 10, kOut)), VALUE(checksum(values.data(), 800));
  OK(cudaMemcpyFromArray(values.data(), other, 12, 2, 300, kOut)), VALUE(checksum(values.data(), 300));
  copy.extent.width = 6;
  SHOW(cudaMemcpy3D(&copy)), SHOW(cudaMemcpy2DToArray(plane, 4, 0, values.data(), 80, 80, 1, kIn));
  SHOW(cudaMemcpy2DToArray(plane, 0, 0, values.data(), 80, 80, 1, kOut));

  cudaTextureDesc sampling{}, told;
  sampling.filterMode = cudaFilterModeLinear;
  sample_1d<<<1, 1>>>(texture_of(resource_of(line), sampling), 4.75F, out), print_sample("line");
  sample_3d<<<1, 1>>>(texture_of(resource_of(box), sampling), 3, 2.25F, 0.75F, out), print_sample("box");
  sampling.normalizedCoords = 1, sampling.borderColor[0] = 9.5F, sampling.filterMode = cudaFilterModePoint;
  for (const auto mode : {cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder}) {
    sampling.addressMode[0] = sampling.addressMode[1] = mode;
    const cudaTextureObject_t texture = texture_of(resource_of(plane), sampling);
    sample_2d<<<1, 1>>>(texture, 1.27F, -0.13F, out), print_sample("outside");
    OK(cudaGetTextureObjectTextureDesc(&told, texture)), VALUE(told.addressMode[1]);
  }

  cudaTextureObject_t texture;
  const cudaChannelFormatDesc halves = cudaCreateChannelDescHalf();
  OK(cudaMallocArray(&other, &halves, 4, 4)), sampling.readMode = cudaReadModeNormalizedFloat;
  for (const cudaResourceDesc& resource : {resource_of(plane), resource_of(other)})
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));

  cudaExtent extent;
  cudaChannelFormatDesc odd = cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat);
  SHOW(cudaMallocArray(&other, &odd, 4, 4)), SHOW(cudaMallocArray(&other, &format, 0, 4));
  OK(cudaArrayGetInfo(&odd, &extent, nullptr, line)), VALUE(odd.x), VALUE(extent.width), VALUE(extent.height);
  SHOW(cudaFreeArray(plane)), SHOW(cudaFreeArray(nullptr));
}

int main() { out = on_device<float>(1), linear(), pitched(), arrays(); }
