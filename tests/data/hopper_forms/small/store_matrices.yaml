program: ../ptx/blocks.ptx
kernel: store_matrices
grid: [1]
block: [32]
args:
  - {name: in, type: u32, count: 128, init: random, seed: 1}
  - {name: x1, type: u32, count: 384}
  - {name: x2, type: u32, count: 384}
  - {name: x4, type: u32, count: 384}
  - {name: x1_trans, type: u32, count: 384}
  - {name: x2_trans, type: u32, count: 384}
  - {name: x4_trans, type: u32, count: 384}
