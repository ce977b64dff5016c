// Arrhenius rates of 60 reactions among 20 species, unrolled as generated chemistry is.
extern "C" __global__ void reaction_rates(const double* temperature, const double* amounts, double* change) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  const double logarithm = log(temperature[id]), inverse = 1 / temperature[id];
  double c[20], rate[20] = {};
  for (int s = 0; s < 20; ++s) c[s] = amounts[s * n + id];
#pragma unroll
  for (int r = 0; r < 60; ++r) {
    const int a = r % 20, b = (r * 7 + 3) % 20, p = (r * 11 + 5 + r / 20) % 20, q = (r * 13 + 9 + r / 7) % 20;
    const double net = exp(0.1 * r + (0.5 - 0.01 * r) * logarithm - (900 + 70 * r) * inverse) * (c[a] * c[b] - 0.3 * c[p] * c[q]);
    rate[a] -= net, rate[b] -= net, rate[p] += net, rate[q] += net;
  }
  for (int s = 0; s < 20; ++s) change[s * n + id] = rate[s];
}
