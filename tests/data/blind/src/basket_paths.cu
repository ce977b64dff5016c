// Monte Carlo paths of a basket of 12 correlated assets.
extern "C" __global__ void basket_paths(int steps, const float* __restrict__ factor, float* payoff) {
  const unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long long seed = id * 0x9E3779B97F4A7C15ull + 1;
  const auto uniform = [&] {
    seed = seed * 6364136223846793005ull + 1442695040888963407ull;
    return ((seed >> 40) + 0.5f) / 16777216;
  };
  float price[12], highest[12], average = 0;
  for (int a = 0; a < 12; ++a) price[a] = highest[a] = 1;
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    float z[12];
#pragma unroll
    for (int a = 0; a < 12; a += 2) {
      const float radius = sqrtf(-2 * __logf(uniform()));
      __sincosf(6.2831853f * uniform(), &z[a], &z[a + 1]);
      z[a] *= radius, z[a + 1] *= radius;
    }
#pragma unroll
    for (int a = 0; a < 12; ++a) {
      float shock = 0;
      for (int b = 0; b <= a; ++b) shock += factor[a * 12 + b] * z[b];
      price[a] *= __expf(shock - 0.001f);
      highest[a] = fmaxf(highest[a], price[a]);
      average += price[a];
    }
  }
  for (float h : highest) average -= h;
  payoff[id] = fmaxf(average, 0);
}
