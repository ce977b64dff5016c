program: ../ptx/nearest_sixteen.ptx
kernel: nearest_sixteen
grid: [1024]
block: [128]
args:
  - {name: points, type: i32, value: 256}
  - {name: cloud, type: f32, count: 1024, init: random, seed: 1, min: -1, max: 1}
  - {name: query, type: f32, count: 524288, init: random, seed: 2, min: -1, max: 1}
  - {name: nearest, type: i32, count: 2097152}
