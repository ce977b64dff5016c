// The programs check themselves: each failure prints its line and sets the exit status.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <vector>

inline int failures = 0;

#define CHECK(condition) ((condition) ? 0 : (++failures, std::printf("%s:%d: %s\n", __FILE__, __LINE__, #condition)))
#define GIVES(error, call) CHECK((call) == (error))
#define OK(call) GIVES(hipSuccess, call)

template <class T>
T* on_gpu(size_t count) {
  T* pointer = nullptr;
  OK(hipMalloc(&pointer, count * sizeof(T)));
  return pointer;
}

template <class T>
std::vector<T> fetched(const T* from, size_t count) {
  std::vector<T> values(count);
  OK(hipMemcpy(values.data(), from, count * sizeof(T), hipMemcpyDeviceToHost));
  return values;
}

using Ints = std::vector<int>;
