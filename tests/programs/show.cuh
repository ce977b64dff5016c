// What the programs print. Each NAME.txt is the output of NAME.cu on an H100, with driver 580 and CUDA 13.0.
#pragma once

#include <cstdio>
#include <vector>

// Prints the result of a call, and clears the last error.
#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
// Prints it only if it is an error.
#define OK(...) show_error(#__VA_ARGS__, (__VA_ARGS__))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, static_cast<long long>(__VA_ARGS__))
#define LAUNCH(...) (__VA_ARGS__, show(#__VA_ARGS__, cudaGetLastError()))

inline void show(const char* call, cudaError_t error) {
  printf("%s: %s\n", call, cudaGetErrorName(error));
  cudaGetLastError();
}

inline void show_error(const char* call, cudaError_t error) {
  if (error != cudaSuccess) show(call, error);
}

template <class T>
T* on_device(size_t count) {
  T* pointer = nullptr;
  OK(cudaMalloc(&pointer, count * sizeof(T)));
  OK(cudaMemset(pointer, 0, count * sizeof(T)));
  OK(cudaDeviceSynchronize());
  return pointer;
}

template <class T>
T fetch(const T* pointer) {
  T value{};
  OK(cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDefault));
  return value;
}

// Of memory anywhere.
inline unsigned checksum(const void* pointer, size_t bytes) {
  std::vector<unsigned char> copy(bytes);
  OK(cudaMemcpy(copy.data(), pointer, bytes, cudaMemcpyDefault));
  unsigned sum = 0;
  for (const unsigned char byte : copy) sum = sum * 31 + byte;
  return sum;
}

template <class T>
std::vector<T> counting(size_t count) {
  std::vector<T> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<T>(i % 251);
  return values;
}
