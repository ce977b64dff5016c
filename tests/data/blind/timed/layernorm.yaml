program: ../ptx/layernorm.ptx
kernel: layernorm
grid: [1536]
block: [128]
args:
  - {name: x, type: f32, count: 12582912, init: random, seed: 1, min: -1, max: 1}
  - {name: residual, type: f32, count: 12582912, init: random, seed: 2, min: -1, max: 1}
  - {name: scale, type: f32, count: 2048, init: random, seed: 3, min: 0.5, max: 1.5}
  - {name: y, type: f32, count: 12582912}
