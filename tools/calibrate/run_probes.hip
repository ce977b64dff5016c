// The host's side of measure_amd.py. Prints a line about the GPU, and then the milliseconds of each launch that it
// reads: KERNEL GRID BLOCK WORDS LINK TURNS STEP. Word i of the buffer holds (i + LINK) % WORDS, or 0 if LINK is.
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "probes.hip"

namespace {

constexpr int kRepeats = 5;
// Writing so much empties every cache, as they are when gpusim starts a launch.
constexpr std::size_t kFlushBytes = std::size_t{1} << 30;

#define NAMED(name) \
  { #name, name }
const std::map<std::string, void (*)(unsigned*, unsigned, unsigned)> kProbes{
    NAMED(nothing),      NAMED(f32),    NAMED(f64),    NAMED(int_mul),      NAMED(transcendental), NAMED(shuffle),
    NAMED(barriers),     NAMED(branch), NAMED(matrix), NAMED(shared_chase), NAMED(shared_store),   NAMED(chase),
    NAMED(scalar_chase), NAMED(reads),  NAMED(writes), NAMED(copies),       NAMED(atomics)};

void check(hipError_t status) {
  if (status == hipSuccess) return;
  std::cerr << "HIP: " << hipGetErrorString(status) << '\n';
  std::exit(1);
}

}  // namespace

int main() {
  hipDeviceProp_t device;
  check(hipGetDeviceProperties(&device, 0));
  std::cout << device.gcnArchName << ' ' << device.multiProcessorCount << ' ' << device.clockRate / 1000 << ' '
            << device.warpSize << ' ' << device.name << std::endl;
  void* flushed = nullptr;
  hipEvent_t start, stop;
  check(hipMalloc(&flushed, kFlushBytes));
  check(hipEventCreate(&start));
  check(hipEventCreate(&stop));

  std::string kernel;
  for (unsigned grid, block, words, link, turns, step;
       std::cin >> kernel >> grid >> block >> words >> link >> turns >> step;) {
    std::vector<unsigned> contents(words);
    for (unsigned i = 0; link != 0 && i < words; ++i) contents[i] = (i + link) % words;
    void* data = nullptr;
    check(hipMalloc(&data, sizeof(unsigned) * words));
    std::vector<float> times(kRepeats);
    for (float& time : times) {
      void* arguments[] = {&data, &turns, &step};
      check(hipMemcpy(data, contents.data(), sizeof(unsigned) * words, hipMemcpyHostToDevice));
      check(hipMemset(flushed, 0, kFlushBytes));
      check(hipEventRecord(start, nullptr));
      check(hipLaunchKernel(reinterpret_cast<const void*>(kProbes.at(kernel)), grid, block, arguments, 0, nullptr));
      check(hipEventRecord(stop, nullptr));
      check(hipEventSynchronize(stop));
      check(hipEventElapsedTime(&time, start, stop));
    }
    std::sort(times.begin(), times.end());
    std::cout << times[kRepeats / 2] << std::endl;
    check(hipFree(data));
  }
}
