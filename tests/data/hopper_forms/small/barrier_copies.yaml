program: ../ptx/library.ptx
kernel: barrier_copies
grid: [1]
block: [128]
args:
  - {name: in, type: u32, count: 3072, init: random, seed: 1}
  - {name: out, type: u32, count: 128}
