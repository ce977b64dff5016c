program: ../ptx/harmonics.ptx
kernel: harmonics
grid: [1024]
block: [128]
args:
  - {name: direction, type: f32, count: 262144, init: random, seed: 1, min: -0.9, max: 0.9}
  - {name: weights, type: f32, count: 2048, init: random, seed: 2, min: -1, max: 1}
  - {name: potential, type: f32, count: 131072}
