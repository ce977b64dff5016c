program: ../ptx/blocks.ptx
kernel: mbarrier_copies
grid: [1]
block: [128]
args:
  - {name: in, type: u32, count: 1024, init: random, seed: 1}
  - {name: extra, type: u32, count: 128}
  - {name: counted, type: u32, count: 128}
