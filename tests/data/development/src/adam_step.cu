// An optimiser's step, which updates three arrays in place.
extern "C" __global__ void adam_step(const float* gradient, float* mean, float* variance, float* weight) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  const float g = gradient[id], m = mean[id] = 0.9f * mean[id] + 0.1f * g, v = variance[id] = 0.99f * variance[id] + 0.01f * g * g;
  weight[id] -= 0.001f * (m / (sqrtf(v) + 1e-8f) + 0.01f * weight[id]);
}
