program: ../ptx/blocks.ptx
kernel: mbarrier_rounds
grid: [1]
block: [128]
args:
  - {name: in, type: u32, count: 128, init: random, seed: 1}
  - {name: out, type: u32, count: 128}
