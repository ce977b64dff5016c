program: ../ptx/viterbi.ptx
kernel: viterbi
grid: [1100]
block: [128]
args:
  - {name: steps, type: i32, value: 32}
  - {name: symbols, type: i8, count: 9011200, init: random, seed: 38, min: -100, max: 100}
  - {name: decisions, type: u32, count: 4505600}
