program: ../ptx/ray_marching.ptx
kernel: ray_marching
grid: [32, 48]
block: [16, 8]
args:
  - {name: spheres, type: f32, count: 32, init: random, seed: 39, min: -1.2, max: 1.2}
  - {name: shade, type: f32, count: 196608}
