program: ../ptx/gemv_rows.ptx
kernel: gemv_rows
grid: [64]
block: [256]
args:
  - {name: n, type: i32, value: 512}
  - {name: a, type: f32, count: 8388608, init: random, seed: 1, min: -1, max: 1}
  - {name: x, type: f32, count: 512, init: random, seed: 2, min: -1, max: 1}
  - {name: y, type: f32, count: 16384}
