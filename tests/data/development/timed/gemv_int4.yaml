program: ../ptx/gemv_int4.ptx
kernel: gemv_int4
grid: [1024]
block: [128]
args:
  - {name: words, type: i32, value: 1024}
  - {name: weights, type: u32, count: 16777216, init: random, seed: 1, min: 0, max: 4294967295}
  - {name: scale, type: f32, count: 524288, init: random, seed: 2, min: -1, max: 1}
  - {name: x, type: f32, count: 8192, init: random, seed: 3, min: -1, max: 1}
  - {name: y, type: f32, count: 16384}
