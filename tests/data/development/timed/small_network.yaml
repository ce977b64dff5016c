program: ../ptx/small_network.ptx
kernel: small_network
grid: [1024]
block: [128]
args:
  - {name: input, type: f32, count: 4194304, init: random, seed: 1, min: -1, max: 1}
  - {name: weights, type: f32, count: 3072, init: random, seed: 2, min: -0.3, max: 0.3}
  - {name: output, type: f32, count: 4194304}
