// Loaded by modules.cu. Its variable starts anew each time.
__device__ int factor = 2;
__global__ void scale_kernel(int* value) { *value *= factor++; }

extern "C" void scale(int* value) { scale_kernel<<<1, 1>>>(value); }
