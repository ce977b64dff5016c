// See caller.cu.
static __device__ long own = 10;
__device__ long factor = 2;

__device__ long scaled(long value) { return value * factor + (own += 10); }
