program: ../ptx/path_tracer.ptx
kernel: path_tracer
grid: [32, 64]
block: [16, 8]
args:
  - {name: count, type: i32, value: 24}
  - {name: spheres, type: f32, count: 96, init: random, seed: 1, min: -3, max: 3}
  - {name: image, type: f32, count: 786432}
