program: ../ptx/tree_ensemble.ptx
kernel: tree_ensemble
grid: [1024]
block: [256]
args:
  - {name: trees, type: i32, value: 24}
  - {name: feature, type: u8, count: 24576, init: random, seed: 1, min: 0, max: 15}
  - {name: threshold, type: f32, count: 49152, init: random, seed: 2, min: -1, max: 1}
  - {name: rows, type: f32, count: 4194304, init: random, seed: 3, min: -1, max: 1}
  - {name: score, type: f32, count: 262144}
