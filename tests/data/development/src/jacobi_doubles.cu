// One Jacobi sweep, on rows that are not aligned to lines.
extern "C" __global__ void jacobi_doubles(int pitch, const double* u, const double* source, double* next) {
  const int at = (blockIdx.y * blockDim.y + threadIdx.y + 1) * pitch + blockIdx.x * blockDim.x + threadIdx.x + 1;
  next[at] = 0.25 * (u[at - 1] + u[at + 1] + u[at - pitch] + u[at + pitch] - source[at]);
}
