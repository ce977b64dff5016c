// Every kind of allocation, copy and set.
#include <cstdlib>
#include <cstring>

#include "show.cuh"

constexpr auto kIn = cudaMemcpyHostToDevice, kOut = cudaMemcpyDeviceToHost, kAcross = cudaMemcpyDeviceToDevice;

__device__ int table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
__constant__ int scale = 2;
__managed__ int shared_total = 40, shared_list[3000];

__global__ void multiply(int* values) { values[threadIdx.x] *= scale; }
__global__ void multiply_indirectly(int** values) { (*values)[threadIdx.x] *= scale; }
__global__ void add_up() { shared_total += shared_list[2999] + table[7]; }
__global__ void take_address(int** address) { *address = table; }

void describe(const char* name, const void* pointer) {
  cudaPointerAttributes is{};
  OK(cudaPointerGetAttributes(&is, pointer));
  printf("%s: type %d, device %d, on device %d, on host %d\n", name, is.type, is.device, is.devicePointer != nullptr,
         is.hostPointer == pointer);
}

void plain() {
  char *p = nullptr, *q = on_device<char>(10 << 20), host[64] = {};
  SHOW(cudaMalloc(&p, 0)), VALUE(p == nullptr);
  SHOW(cudaMalloc(&p, size_t{1} << 46)), SHOW(cudaMalloc(&p, ~size_t{0})), SHOW(cudaMalloc((void**)nullptr, 4));
  size_t before = 0, after = 0, total = 0;
  OK(cudaMemGetInfo(&before, &total)), OK(cudaMalloc(&p, 64 << 20)), OK(cudaMemGetInfo(&after, &total));
  VALUE((before - after) >> 20), VALUE(size_t(p) % 256);
  describe("device", p + 5), describe("pageable", host);

  const auto values = counting<char>(10 << 20);
  OK(cudaMemcpy(p, values.data(), values.size(), kIn)), OK(cudaMemcpy(q, p, values.size(), kAcross));
  OK(cudaMemset(q + 3, 0x1ff, 1000)), OK(cudaMemcpyPeer(q + 2000, 0, p, 0, 100));
  VALUE(checksum(q, values.size()));
  SHOW(cudaMemcpy(q, p, 11 << 20, kAcross)), SHOW(cudaMemset(q, 0, 11 << 20)), SHOW(cudaMemset(host, 0, 4));
  SHOW(cudaMemcpy(nullptr, host, 4, kIn)), SHOW(cudaMemcpy(q, nullptr, 4, kIn));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, kIn));
  SHOW(cudaMemcpy(q, host, 4, cudaMemcpyKind(7)));
  SHOW(cudaMemcpy(host, q, 4, kIn)), SHOW(cudaMemcpy(q, host, 4, kOut)), SHOW(cudaMemcpy(q, host, 4, kAcross));
  SHOW(cudaMemcpy(q, p, 4, kIn)), SHOW(cudaMemcpy(q, p, 4, kOut)), SHOW(cudaMemcpy(q, host, 4, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(host, host + 8, 4, cudaMemcpyHostToHost)), SHOW(cudaMemcpyPeer(q, 1, p, 0, 4));
  SHOW(cudaFree(p + 256)), SHOW(cudaFree(host)), SHOW(cudaFreeHost(p)), SHOW(cudaFree(nullptr));
  SHOW(cudaFree(p)), SHOW(cudaFree(p)), SHOW(cudaMemcpy(p, host, 4, kIn));
}

void pitched() {
  char* p = nullptr;
  size_t pitch = 0;
  auto values = counting<char>(3000 * 2000);
  OK(cudaMallocPitch(&p, &pitch, 2900, 2000)), VALUE(pitch);
  OK(cudaMemset(p, 0, pitch * 2000)), OK(cudaMemcpy2D(p, pitch, values.data(), 3000, 2900, 2000, kIn));
  OK(cudaMemset2D(p + 7, pitch, 9, 100, 50)), OK(cudaMemcpy2DAsync(p + 1000, pitch, p, pitch, 200, 30, kAcross));
  OK(cudaMemcpy2D(values.data() + 1, 3000, p, pitch, 2900, 2000, kOut));
  VALUE(checksum(p, pitch * 2000)), VALUE(checksum(values.data(), values.size()));
  SHOW(cudaMemcpy2D(p, 16, values.data(), 3000, 32, 2, kIn));
  SHOW(cudaMemcpy2D(p, 16, values.data(), 3000, 32, 1, kIn));
  SHOW(cudaMemset2D(p, 16, 0, 32, 2));

  cudaPitchedPtr box{};
  OK(cudaMalloc3D(&box, make_cudaExtent(100, 10, 6))), VALUE(box.pitch), VALUE(box.xsize), VALUE(box.ysize);
  OK(cudaMemset(box.ptr, 0, box.pitch * 60)), OK(cudaMemset3D(box, 3, make_cudaExtent(90, 9, 5)));
  cudaMemcpy3DParms copy{};
  copy.srcPtr = make_cudaPitchedPtr(values.data(), 64, 64, 20), copy.srcPos = {1, 2, 3};
  copy.dstPtr = box, copy.dstPos = {4, 3, 2}, copy.extent = {50, 5, 4}, copy.kind = kIn;
  SHOW(cudaMemcpy3D(&copy));
  cudaMemcpy3DPeerParms peer{};
  peer.srcPtr = peer.dstPtr = box, peer.srcPos = {0, 3, 2}, peer.extent = {60, 2, 2};
  SHOW(cudaMemcpy3DPeer(&peer)), VALUE(checksum(box.ptr, box.pitch * 60));
  copy.extent.height = 8;
  SHOW(cudaMemcpy3D(&copy));
  copy.extent = {70, 2, 2};
  SHOW(cudaMemcpy3D(&copy));
}

void batches() {
  char* p = on_device<char>(4096);
  auto values = counting<char>(4096);
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  void *to[] = {p, p + 1000}, *from[] = {&values[5], &values[50]};
  size_t sizes[] = {100, 200}, first = 0;
  cudaMemcpyAttributes attributes{cudaMemcpySrcAccessOrderStream};
  cudaMemcpy3DBatchOp box{};
  box.src.type = box.dst.type = cudaMemcpyOperandTypePointer, box.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  box.src.op.ptr.ptr = values.data(), box.dst.op.ptr = {p + 2048, 32, 8}, box.extent = {10, 4, 3};
#if CUDART_VERSION < 13000
  size_t refused;
  OK(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, &refused, stream));
  OK(cudaMemcpy3DBatchAsync(1, &box, &refused, 0, stream));
#else
  OK(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, stream));
  OK(cudaMemcpy3DBatchAsync(1, &box, 0, stream));
#endif
  VALUE(checksum(p, 4096));
}

void symbols() {
  int values[8] = {}, three = 3, *address = nullptr;
  size_t bytes = 0;
  OK(cudaGetSymbolSize(&bytes, table)), VALUE(bytes);
  OK(cudaMemcpyToSymbol(scale, &three, 4)), OK(cudaMemcpyToSymbol(table, &three, 4, 4));
  OK(cudaGetSymbolAddress((void**)&address, table)), describe("variable", address);
  multiply<<<1, 8>>>(address);
  OK(cudaMemcpyFromSymbol(values, table, 28, 4)), VALUE(values[0]), VALUE(values[6]);
  int** slot = on_device<int*>(1);
  take_address<<<1, 1>>>(slot);
  VALUE(fetch(slot) == address), VALUE(fetch(address + 2));
  SHOW(cudaMemcpyToSymbol(table, values, 32, 4)), SHOW(cudaMemcpyToSymbol(values, values, 4));
  SHOW(cudaMemcpyToSymbol(table, values, 4, 0, kOut)), SHOW(cudaGetSymbolAddress((void**)&address, three));
  SHOW(cudaFree(fetch(slot)));
}

void pinned() {
  int *p = nullptr, *mapped = nullptr, *device = on_device<int>(4);
  unsigned flags = 0;
  OK(cudaMallocHost(&p, 16)), describe("pinned", p);
  p[3] = 7;
  OK(cudaHostGetDevicePointer(&mapped, p, 0)), VALUE(mapped == p), OK(cudaHostGetFlags(&flags, p)), VALUE(flags);
  multiply<<<1, 4>>>(p);
  OK(cudaMemcpyAsync(device, p, 16, kIn)), VALUE(fetch(device + 3));
  SHOW(cudaMemset(p, 1, 4)), VALUE(p[0]);
  SHOW(cudaMemcpy(device, p, 16, kAcross));
  SHOW(cudaFree(p)), SHOW(cudaHostUnregister(p)), SHOW(cudaHostRegister(p, 16, 0)), SHOW(cudaFreeHost(p));
  OK(cudaHostAlloc(&p, 16, cudaHostAllocPortable | cudaHostAllocWriteCombined));
  OK(cudaHostGetFlags(&flags, p)), VALUE(flags);
  SHOW(cudaHostAlloc(&p, 16, 0x100)), SHOW(cudaHostGetDevicePointer(&mapped, &flags, 0));
}

void registered() {
  int *p = static_cast<int*>(calloc(5000, sizeof(int))) + 3, *mapped = nullptr, **slot = on_device<int*>(1);
  int* large = static_cast<int*>(calloc(1 << 20, sizeof(int)));
  SHOW(cudaHostRegister(p, 8000, cudaHostRegisterDefault)), SHOW(cudaHostRegister(p + 100, 16, 0));
  p[1] = 5;
  multiply<<<1, 4>>>(p);
  OK(cudaDeviceSynchronize()), VALUE(p[1]), describe("registered", p + 1);
  SHOW(cudaHostRegister(large, 4 << 20, cudaHostRegisterMapped)), OK(cudaHostGetDevicePointer(&mapped, large + 8, 0));
  OK(cudaMemcpy(slot, &mapped, sizeof mapped, kIn));
  large[9] = 11;
  multiply_indirectly<<<1, 4>>>(slot);
  OK(cudaDeviceSynchronize()), VALUE(large[9]), VALUE(fetch(mapped + 1));
  OK(cudaMemset(mapped, 2, 8)), OK(cudaDeviceSynchronize()), VALUE(large[9]);
  SHOW(cudaHostUnregister(p + 1)), SHOW(cudaFreeHost(p)), SHOW(cudaHostUnregister(p)), SHOW(cudaHostUnregister(p));
  SHOW(cudaHostRegister(p, 0, 0));
}

#if CUDART_VERSION < 13000
#define cudaMemAdvise cudaMemAdvise_v2
#define cudaMemPrefetchAsync cudaMemPrefetchAsync_v2
#endif

void managed() {
  int *p = nullptr, value = 0, users[3] = {};
  const size_t bytes = 1 << 16;
  OK(cudaMallocManaged(&p, bytes)), describe("managed", p);
  p[2] = 4;
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0}, host{cudaMemLocationTypeHost};
  const auto range = [&](cudaMemRangeAttribute attribute, size_t length) {
    OK(cudaMemRangeGetAttribute(&value, 4, attribute, p, length));
    return value;
  };
  VALUE(range(cudaMemRangeAttributeLastPrefetchLocation, bytes));
  SHOW(cudaMemPrefetchAsync(p, bytes, gpu, 0)), VALUE(range(cudaMemRangeAttributeLastPrefetchLocation, bytes));
  multiply<<<1, 4>>>(p);
  OK(cudaDeviceSynchronize()), VALUE(p[2]);
  OK(cudaMemAdvise(p, 8192, cudaMemAdviseSetReadMostly, gpu));
  VALUE(range(cudaMemRangeAttributeReadMostly, 8192)), VALUE(range(cudaMemRangeAttributeReadMostly, bytes));
  OK(cudaMemAdvise(p, bytes, cudaMemAdviseSetPreferredLocation, host));
  VALUE(range(cudaMemRangeAttributePreferredLocation, bytes));
  OK(cudaMemAdvise(p, bytes, cudaMemAdviseSetAccessedBy, gpu));
  OK(cudaMemRangeGetAttribute(users, sizeof users, cudaMemRangeAttributeAccessedBy, p, bytes));
  VALUE(users[0]), VALUE(users[1]);
  SHOW(cudaMemPrefetchAsync(on_device<int>(1), 4, gpu, 0));
  SHOW(cudaStreamAttachMemAsync(cudaStreamPerThread, p)), SHOW(cudaStreamAttachMemAsync(nullptr, p));
  SHOW(cudaFreeAsync(p, nullptr)), SHOW(cudaFree(p)), SHOW(cudaMallocManaged(&p, 0)), SHOW(cudaMallocManaged(&p, 4, 0));

  VALUE(shared_total), describe("managed variable", &shared_total);
  shared_list[2999] = 100;
  add_up<<<1, 1>>>();
  OK(cudaDeviceSynchronize()), VALUE(shared_total);
  SHOW(cudaMemcpyFromSymbol(&value, shared_total, 4)), VALUE(fetch(&shared_total));
}

void show_pool(cudaMemPool_t pool) {
  for (const auto attribute : {cudaMemPoolAttrUsedMemCurrent, cudaMemPoolAttrUsedMemHigh,
                               cudaMemPoolAttrReservedMemCurrent, cudaMemPoolAttrReservedMemHigh}) {
    unsigned long long bytes = 0;
    OK(cudaMemPoolGetAttribute(pool, attribute, &bytes)), printf("%llu ", bytes);
  }
  puts("used, its peak, reserved, its peak");
}

void pools() {
  cudaStream_t stream;
  cudaMemPool_t pool, own, current;
  int *p = nullptr, *q = nullptr;
  OK(cudaStreamCreate(&stream)), OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  OK(cudaMallocAsync(&p, 1000, stream)), OK(cudaMallocAsync(&q, 1 << 20, stream)), describe("pooled", p);
  OK(cudaMemsetAsync(p, 1, 16, stream));
  multiply<<<1, 4, 0, stream>>>(p);
  VALUE(fetch(p)), show_pool(pool);
  SHOW(cudaFreeAsync(p, stream)), SHOW(cudaFreeAsync(q, stream)), OK(cudaStreamSynchronize(stream)), show_pool(pool);
  SHOW(cudaFreeAsync(p, stream)), SHOW(cudaFreeAsync(on_device<int>(1), stream)), SHOW(cudaMemPoolDestroy(pool));

  cudaMemPoolProps properties{cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
  unsigned long long all = ~0ULL, zero = 0;
  OK(cudaMemPoolCreate(&own, &properties)), OK(cudaMemPoolSetAttribute(own, cudaMemPoolAttrReleaseThreshold, &all));
  OK(cudaMallocFromPoolAsync(&p, 40 << 20, own, stream)), OK(cudaFreeAsync(p, stream));
  OK(cudaStreamSynchronize(stream)), show_pool(own);
  OK(cudaMemPoolTrimTo(own, 0)), OK(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemHigh, &zero)), show_pool(own);
  OK(cudaDeviceSetMemPool(0, own)), OK(cudaDeviceGetMemPool(&current, 0)), VALUE(current == own);
  OK(cudaMemPoolDestroy(own)), OK(cudaDeviceGetMemPool(&current, 0)), VALUE(current == pool);
  OK(cudaMallocAsync(&p, 4, stream)), SHOW(cudaFree(p));
}

int main() { plain(), pitched(), batches(), symbols(), pinned(), registered(), managed(), pools(); }
