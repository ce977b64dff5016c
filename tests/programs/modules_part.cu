// Linked into modules.cu.
__device__ int offset = 7;
__managed__ int unused;
__device__ int shifted(int value) { return value + offset; }
