// Cone-beam backprojection with bilinear interpolation; a thread sums 16 voxels along z.
extern "C" __global__ void backprojection(int views, const float* __restrict__ images, float* volume) {
  const int ix = blockIdx.x * 16 + threadIdx.x, iy = blockIdx.y * 8 + threadIdx.y, iz = blockIdx.z * 16;
  const float x = ix - 64.0f, y = iy - 64.0f;
  float sums[16] = {};
  for (int view = 0; view < views; ++view) {
    float sine, cosine;
    __sincosf(0.4f * view, &sine, &cosine);
    const float zoom = 500 / (500 + x * sine + y * cosine), u = 128 + zoom * (x * cosine - y * sine), du = u - floorf(u);
    const float* column = images + view * 65536 + int(u);
#pragma unroll
    for (int k = 0; k < 16; ++k) {
      const float v = 128 + zoom * (iz + k - 64), dv = v - floorf(v);
      const float* at = column + int(v) * 256;
      sums[k] += zoom * zoom * ((1 - dv) * (at[0] + du * (at[1] - at[0])) + dv * (at[256] + du * (at[257] - at[256])));
    }
  }
  for (int k = 0; k < 16; ++k) volume[((iz + k) * 128 + iy) * 128 + ix] = sums[k];
}
