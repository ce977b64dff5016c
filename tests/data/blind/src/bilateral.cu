// A 7 x 7 bilateral filter on 8-bit colour.
extern "C" __global__ void bilateral(int width, int height, const uchar4* __restrict__ image, uchar4* out) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  const uchar4 own = image[y * width + x];
  float red = 0, green = 0, blue = 0, total = 0;
  for (int dy = -3; dy <= 3; ++dy)
#pragma unroll
    for (int dx = -3; dx <= 3; ++dx) {
      const uchar4 p = image[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
      const float r = p.x - float(own.x), g = p.y - float(own.y), b = p.z - float(own.z);
      const float weight = __expf(-(r * r + g * g + b * b) * 1e-4f - (dx * dx + dy * dy) * 0.1f);
      red += weight * p.x, green += weight * p.y, blue += weight * p.z, total += weight;
    }
  out[y * width + x] = make_uchar4(red / total, green / total, blue / total, own.w);
}
