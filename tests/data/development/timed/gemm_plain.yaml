program: ../ptx/gemm_plain.ptx
kernel: gemm_plain
grid: [32, 32]
block: [16, 16]
args:
  - {name: n, type: i32, value: 512}
  - {name: a, type: f32, count: 262144, init: random, seed: 1, min: -1, max: 1}
  - {name: b, type: f32, count: 262144, init: random, seed: 2, min: -1, max: 1}
  - {name: c, type: f32, count: 262144}
