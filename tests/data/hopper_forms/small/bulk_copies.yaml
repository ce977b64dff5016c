program: ../ptx/bulk.ptx
kernel: bulk_copies
grid: [1]
block: [128]
args:
  - {name: in, type: u32, count: 2048, init: random, seed: 1}
  - {name: loaded, type: u32, count: 2048}
  - {name: stored, type: u32, count: 2048}
