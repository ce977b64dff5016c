// Points add to the eight corners of their cell, with atomics.
extern "C" __global__ void voxel_splat(const float4* points, int* grid) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 p = points[id];
  const float x = p.x * 128, y = id / 128 % 64 * 2 + p.y * 2, z = id / 8192 + p.z;
  for (int c = 0; c < 8; ++c) {
    const float weight = fabsf(c % 2 - 1 + x - int(x)) * fabsf(c / 2 % 2 - 1 + y - int(y)) * fabsf(c / 4 - 1 + z - int(z));
    atomicAdd(grid + ((int(z) + c / 4) * 130 + int(y) + c / 2 % 2) * 130 + int(x) + c % 2, int(1024 * weight * p.w));
  }
}
