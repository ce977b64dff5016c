program: ../ptx/embedding_bag.ptx
kernel: embedding_bag
grid: [4096]
block: [256]
args:
  - {name: lengths, type: i32, count: 32768, init: random, seed: 34, min: 4, max: 32}
  - {name: rows, type: i32, count: 1048576, init: random, seed: 35, min: 0, max: 299999}
  - {name: table, type: f16, count: 38400000, init: random, seed: 36, min: -1, max: 1}
  - {name: pooled, type: f32, count: 4194304}
