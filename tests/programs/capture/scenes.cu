// Kernels whose inputs only their host code can make. Each leaves one number in `out`, which the program prints.
#include <cstdio>
#include <new>
#include <vector>
#ifdef __HIPCC__
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif

#ifndef EDIT
#define EDIT 0
#endif

struct Node { Node* next; long value; };
struct Rows { char tag; int count; const float* const* rows; float2 scale; };
struct Tables { const int* squares; int offset; };

__constant__ Tables tables;
__constant__ int primes[4] = {2, 3, 5, 7};
static __device__ long launches = 100;
__device__ Node last = {nullptr, 1000000};

__global__ void walk(const Node* node, long* out) {
  for (*out = EDIT; node != nullptr; node = node->next) *out += node->value;
}

template <int kColumn>
__global__ void gather(Rows matrix, long* out) {
  float sum = EDIT;
  for (int row = 0; row < matrix.count; ++row) sum += matrix.rows[row][kColumn] * matrix.scale.y + matrix.tag;
  *out = sum;
}

namespace {
__global__ void look_up(const int* prime, long* out) { *out = EDIT + tables.squares[tables.offset + *prime] + ++launches; }
}  // namespace

struct Shape { __device__ virtual long area() const = 0; };
struct Square : Shape { long side = 3; __device__ long area() const override { return side * side + EDIT; } };
struct Strip : Shape { long length = 500; __device__ long area() const override { return length; } };

__global__ void make_shapes(Shape** shapes, void* room) { shapes[0] = new (room) Square, shapes[1] = new Strip; }
__global__ void measure(Shape** shapes, long* out) { *out = shapes[0]->area() + shapes[1]->area(); }

#ifndef __HIPCC__
struct Image { int width; cudaTextureObject_t texture; };
__global__ void sample(Image image, long* out) { *out = EDIT + 100 * tex2D<float>(image.texture, 1.25f, image.width); }
#endif

template <class T>
T* upload(const std::vector<T>& values) {
  T* copy;
  GPU(Malloc)(&copy, values.size() * sizeof(T));
  GPU(Memcpy)(copy, values.data(), values.size() * sizeof(T), GPU(MemcpyHostToDevice));
  return copy;
}

int main() {
  long* out = upload(std::vector<long>(1));
  const auto print = [&](const char* kernel) {
    long result = 0;
    GPU(Memcpy)(&result, out, sizeof result, GPU(MemcpyDeviceToHost));
    printf("%s %ld\n", kernel, result);
  };
  Node* head;
  GPU(GetSymbolAddress)((void**)&head, last);
  for (long value = 1; value <= 2000; ++value) head = upload(std::vector<Node>{{head, value}});
  walk<<<1, 1>>>(head, out), print("walk");

  std::vector<const float*> rows;
  for (float row = 0; row < 3; ++row) rows.push_back(upload(std::vector<float>{row, 10 * row, 100 * row}));
  gather<2><<<1, 1>>>({'a', 3, upload(rows), {0, 0.5f}}, out), print("gather");

  std::vector<int> squares;
  for (int n = 0; n < 64; ++n) squares.push_back(n * n);
  const Tables own{upload(squares), 10};
  int* prime;
  GPU(MemcpyToSymbol)(tables, &own, sizeof own);
  GPU(GetSymbolAddress)((void**)&prime, primes);
  look_up<<<1, 1>>>(prime, out);
  look_up<<<1, 1>>>(prime + 3, out), print("look_up");

  Shape** shapes = upload(std::vector<Shape*>(2));
  make_shapes<<<1, 1>>>(shapes, upload(std::vector<char>(sizeof(Square))));
  measure<<<1, 1>>>(shapes, out), print("measure");

#ifndef __HIPCC__
  cudaResourceDesc texels{cudaResourceTypePitch2D};
  texels.res.pitch2D = {upload(std::vector<float>(squares.begin(), squares.end())), cudaCreateChannelDesc<float>(), 4, 2, 128};
  cudaTextureDesc how{{cudaAddressModeClamp, cudaAddressModeBorder}, cudaFilterModeLinear};
  Image image{2};
  cudaCreateTextureObject(&image.texture, &texels, &how, nullptr);
  sample<<<1, 1>>>(image, out), print("sample");
#endif
  return GPU(DeviceSynchronize)();
}
