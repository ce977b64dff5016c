// A time step on an array of structures.
struct Body { float x[3], v[3], q[4], w[3], inertia[3], force[3]; };
extern "C" __global__ void rigid_bodies(const Body* bodies, Body* moved) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  const Body a = bodies[id];
  Body b = a;
  b.q[3] -= 0.005f * (a.w[0] * a.q[0] + a.w[1] * a.q[1] + a.w[2] * a.q[2]);
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    b.v[i] += 0.01f * a.force[i], b.x[i] += 0.01f * b.v[i];
    b.w[i] += 0.01f * (a.inertia[j] - a.inertia[k]) * a.w[j] * a.w[k] / a.inertia[i];
    b.q[i] += 0.005f * (a.w[i] * a.q[3] + a.w[j] * a.q[k] - a.w[k] * a.q[j]);
  }
  const float scale = rsqrtf(b.q[0] * b.q[0] + b.q[1] * b.q[1] + b.q[2] * b.q[2] + b.q[3] * b.q[3]);
  for (int i = 0; i < 4; ++i) b.q[i] *= scale;
  moved[id] = b;
}
