// Newton's method on a law with exponentials, logarithms and powers, in doubles.
extern "C" __global__ void equation_of_state(const double* density, const double* energy, double* temperature) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  const double rho = density[id], cold = pow(rho, 1.6667);
  double t = 1;
  for (int i = 0; i < 12; ++i) {
    const double ions = exp(-2 / t) / rho, e = 1.5 * t + 0.1 * cold + ions + 0.2 * log(1 + t) + 0.05 * t * sqrt(t);
    const double step = (e - energy[id]) / (1.5 + 2 * ions / (t * t) + 0.2 / (1 + t) + 0.075 * sqrt(t));
    t = fmax(t - step, 0.05);
    if (fabs(step) < 1e-9) break;
  }
  temperature[id] = t;
}
