program: kernel.ptx
kernel: scale
grid: [1024]
block: [256]
args:
  - {name: x, type: f32, count: 262144, init: random, seed: 1}
  - {name: factor, type: f32, value: 2}
