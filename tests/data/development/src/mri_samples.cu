// A Fourier sum over samples in constant memory, more than its first cache holds.
__constant__ float4 sample[1024];
extern "C" __global__ void mri_samples(int samples, const float* voxel, float2* image) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = voxel[3 * id], y = voxel[3 * id + 1], z = voxel[3 * id + 2];
  float2 sum = {};
#pragma unroll 4
  for (int k = 0; k < samples; ++k) {
    const float phase = 6.2832f * (sample[k].x * x + sample[k].y * y + sample[k].z * z);
    sum.x += sample[k].w * __cosf(phase), sum.y += sample[k].w * __sinf(phase);
  }
  image[id] = sum;
}
