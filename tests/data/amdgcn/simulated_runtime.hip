// Stands in for HIP's runtime: a launch takes as long as gpusim says of the running program's own device code, on the
// architecture file that SIMULATED_GPU names. It knows only kernels with the parameters of tools/calibrate/probes.hip.
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <string>

static auto& names = *new std::map<const void*, std::string>;
static std::map<void*, size_t> sizes;
static std::map<std::string, double> microseconds;
static double now;

extern "C" {
void** __hipRegisterFatBinary(const void*) { return new void*; }
void __hipUnregisterFatBinary(void**) {}
void __hipRegisterFunction(void**, const void* stub, char* name, ...) { names[stub] = name; }
hipError_t __hipPopCallConfiguration(dim3*, dim3*, size_t*, hipStream_t*) { return hipErrorUnknown; }
}

const char* hipGetErrorString(hipError_t) { return "gpusim failed"; }
hipError_t hipGetDeviceProperties(hipDeviceProp_t* device, int) {
  strcpy(device->name, "A simulated GPU");
  sscanf(getenv("SIMULATED_DEVICE"), "%s %d %d %d", device->gcnArchName, &device->multiProcessorCount,
         &device->clockRate, &device->warpSize);
  return hipSuccess;
}
hipError_t hipMalloc(void** at, size_t bytes) { return sizes[*at = malloc(bytes)] = bytes, hipSuccess; }
hipError_t hipFree(void* at) { return free(at), hipSuccess; }
hipError_t hipMemcpy(void* to, const void* from, size_t, hipMemcpyKind) { return memcpy(to, from, 4), hipSuccess; }
hipError_t hipMemset(void*, int, size_t) { return hipSuccess; }
hipError_t hipEventCreate(hipEvent_t* event) { return *event = hipEvent_t(new double), hipSuccess; }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t) { return *(double*)event = now, hipSuccess; }
hipError_t hipEventSynchronize(hipEvent_t) { return hipSuccess; }
hipError_t hipEventElapsedTime(float* time, hipEvent_t start, hipEvent_t stop) {
  return *time = (*(double*)stop - *(double*)start) / 1000, hipSuccess;
}

hipError_t hipLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t, hipStream_t) {
  using std::to_string;
  unsigned* data = *(unsigned**)arguments[0];
  const std::string words = to_string(sizes[data] / 4);
  const std::string command =
      "\"$GPUSIM\" run --arch \"$SIMULATED_GPU\" --format json " +
      std::filesystem::read_symlink("/proc/self/exe").string() + " --kernel " + names[stub] + " --grid " +
      to_string(grid.x) + " --block " + to_string(block.x) + " --arg 'u32[" + words + "]" +
      (data[0] ? ",init=iota,step=1,start=" + to_string(data[0]) + ",modulo=" + words : "") +
      "' --arg u32=" + to_string(*(unsigned*)arguments[1]) + " --arg u32=" + to_string(*(unsigned*)arguments[2]);
  if (!microseconds.count(command)) {
    FILE* report = popen(command.c_str(), "r");
    for (char line[4096]; fgets(line, sizeof line, report);) sscanf(line, " \"time_us\": %lf", &microseconds[command]);
    if (pclose(report) != 0) return hipErrorLaunchFailure;
  }
  now += microseconds[command];
  return hipSuccess;
}
