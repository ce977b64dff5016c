program: ../ptx/cholesky_batch.ptx
kernel: cholesky_batch
grid: [1024]
block: [128]
args:
  - {name: matrices, type: f32, count: 8388608, init: random, seed: 1, min: -0.1, max: 0.1}
  - {name: right, type: f32, count: 1048576, init: random, seed: 2, min: -1, max: 1}
  - {name: solution, type: f32, count: 1048576}
