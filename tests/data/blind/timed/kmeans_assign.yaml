program: ../ptx/kmeans_assign.ptx
kernel: kmeans_assign
grid: [1000]
block: [256]
args:
  - {name: count, type: i32, value: 24}
  - {name: points, type: f32, count: 12288000, init: random, seed: 18, min: 0, max: 1}
  - {name: centres, type: f32, count: 1152, init: random, seed: 19, min: 0, max: 1}
  - {name: nearest, type: i32, count: 256000}
