// The kernel exists only for Hopper.
#if __CUDA_ARCH__ >= 900
extern "C" __global__ void hopper_only(int* out) { *out = 1; }
#endif
