// Bilinear scaling of an image with three bytes a pixel.
extern "C" __global__ void resize_rgb(int width, const unsigned char* in, unsigned char* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const float u = x * 1.333f, v = y * 1.333f, fu = u - floorf(u), fv = v - floorf(v);
  const unsigned char* p = in + 3 * (int(v) * width + int(u));
  for (int c = 0; c < 3; ++c)
    out[3 * (y * gridDim.x * blockDim.x + x) + c] =
        (1 - fv) * ((1 - fu) * p[c] + fu * p[c + 3]) + fv * ((1 - fu) * p[3 * width + c] + fu * p[3 * width + c + 3]);
}
