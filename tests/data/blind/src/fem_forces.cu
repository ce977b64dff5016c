// The elastic forces of an eight-node hexahedron, at its eight Gauss points, in double precision.
extern "C" __global__ void fem_forces(int side, const double* __restrict__ jitter, const double* __restrict__ moved, double* forces) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  double x[8][3], u[8][3], f[8][3] = {};
  for (int a = 0; a < 8; ++a) {
    const int node = id + (a & 1) + (a >> 1 & 1) * side + (a >> 2) * side * side;
    for (int d = 0; d < 3; ++d) x[a][d] = (a >> d & 1) + jitter[3 * node + d], u[a][d] = moved[3 * node + d];
  }
#pragma unroll 1
  for (int point = 0; point < 8; ++point) {
    const auto slope = [&](int a, int d) {
      double product = a >> d & 1 ? 1 : -1;
      for (int e = 0; e < 3; ++e) product *= e == d ? 1 : ((a ^ point) >> e & 1) ? 0.2113 : 0.7887;
      return product;
    };
    double j[3][3] = {}, g[3][3] = {}, inverse[3][3], strain[3][3] = {}, stress[3][3] = {};
#pragma unroll
    for (int i = 0; i < 72; ++i) j[i / 3 % 3][i % 3] += x[i / 9][i / 3 % 3] * slope(i / 9, i % 3), g[i / 3 % 3][i % 3] += u[i / 9][i / 3 % 3] * slope(i / 9, i % 3);
    for (int r = 0; r < 3; ++r)
      for (int c = 0; c < 3; ++c) inverse[c][r] = j[(r + 1) % 3][(c + 1) % 3] * j[(r + 2) % 3][(c + 2) % 3] - j[(r + 1) % 3][(c + 2) % 3] * j[(r + 2) % 3][(c + 1) % 3];
    const double scale = 1 / (j[0][0] * inverse[0][0] + j[0][1] * inverse[1][0] + j[0][2] * inverse[2][0]);
#pragma unroll
    for (int i = 0; i < 27; ++i) strain[i / 9][i / 3 % 3] += g[i / 9][i % 3] * inverse[i % 3][i / 3 % 3] * scale;
    const double trace = strain[0][0] + strain[1][1] + strain[2][2];
#pragma unroll
    for (int i = 0; i < 27; ++i) {
      const int r = i / 9, c = i % 3;
      stress[r][i / 3 % 3] += (0.4 * (strain[r][c] + strain[c][r]) + (r == c ? 0.6 * trace : 0)) * inverse[i / 3 % 3][c];
    }
#pragma unroll
    for (int i = 0; i < 72; ++i) f[i / 9][i / 3 % 3] += stress[i / 3 % 3][i % 3] * slope(i / 9, i % 3);
  }
  for (int i = 0; i < 24; ++i) forces[i * gridDim.x * blockDim.x + id] = f[i / 3][i % 3];
}
