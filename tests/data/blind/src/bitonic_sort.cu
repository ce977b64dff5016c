// A warp sorts 512 keys with their values, 16 to a lane.
extern "C" __global__ void bitonic_sort(const unsigned* in, uint2* out) {
  const int lane = threadIdx.x % 32, first = (blockIdx.x * blockDim.x + threadIdx.x - lane) * 16;
  unsigned key[16], value[16];
  for (int i = 0; i < 16; ++i) key[i] = in[value[i] = first + i * 32 + lane];
#pragma unroll
  for (int size = 2; size <= 512; size *= 2)
#pragma unroll
    for (int gap = size / 2; gap > 0; gap /= 2)
#pragma unroll
      for (int i = 0; i < 16; ++i) {
        const bool rises = ((lane * 16 + i) & size) == 0;
        if (gap >= 16) {
          const unsigned k = __shfl_xor_sync(~0u, key[i], gap / 16), v = __shfl_xor_sync(~0u, value[i], gap / 16);
          if (((lane & gap / 16) == 0) == rises ? k < key[i] : k > key[i]) key[i] = k, value[i] = v;
        } else if ((i & gap) == 0 && (key[i] > key[i | gap]) == rises) {
          const unsigned k = key[i], v = value[i];
          key[i] = key[i | gap], value[i] = value[i | gap], key[i | gap] = k, value[i | gap] = v;
        }
      }
  for (int i = 0; i < 16; ++i) out[first + lane * 16 + i] = make_uint2(key[i], value[i]);
}
