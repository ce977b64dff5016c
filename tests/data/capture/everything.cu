// One launch that needs each key of a capture. It prints 3540820.
#include <cstdio>

struct Node { Node* next; long value; };
struct Shape { __device__ virtual long area() const = 0; };
struct Square : Shape { long side = 200; __device__ long area() const override { return side * side; } };
struct Scene { char tag; const Node* list; Shape** shape; const int* middle; cudaTextureObject_t texture; };

__constant__ long factor;

__global__ void make(Shape** shape) { *shape = new Square; }

__global__ void total(Scene scene, long* out) {
  *out = (*scene.shape)->area() + factor * *scene.middle + tex1Dfetch<int>(scene.texture, 3) * 1000000;
  for (const Node* node = scene.list; node != nullptr; node = node->next) *out += node->value;
}

template <class T>
T* upload(const T& value) {
  T* copy;
  cudaMalloc(&copy, sizeof value);
  cudaMemcpy(copy, &value, sizeof value, cudaMemcpyHostToDevice);
  return copy;
}

int main() {
  Scene scene{'s', nullptr, upload<Shape*>(nullptr), &upload(int4{0, 0, 5, 0})->z};
  for (long value = 1; value <= 40; ++value) scene.list = upload(Node{const_cast<Node*>(scene.list), value});
  cudaResourceDesc texels{cudaResourceTypeLinear};
  texels.res.linear = {upload(int4{0, 1, 2, 3}), cudaCreateChannelDesc<int>(), sizeof(int4)};
  const cudaTextureDesc how{};
  cudaCreateTextureObject(&scene.texture, &texels, &how, nullptr);
  long result = 100000, *out = upload(0L);
  cudaMemcpyToSymbol(factor, &result, sizeof result);
  make<<<1, 1>>>(scene.shape);
  total<<<1, 1>>>(scene, out);
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  printf("%ld\n", result);
}
