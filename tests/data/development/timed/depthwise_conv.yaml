program: ../ptx/depthwise_conv.ptx
kernel: depthwise_conv
grid: [4, 4, 256]
block: [32, 4]
args:
  - {name: in, type: f32, count: 4460544, init: random, seed: 1, min: -1, max: 1}
  - {name: weights, type: f32, count: 6400, init: random, seed: 2, min: -1, max: 1}
  - {name: out, type: f32, count: 4194304}
