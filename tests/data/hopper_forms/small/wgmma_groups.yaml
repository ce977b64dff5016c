program: ../ptx/wgmma.ptx
kernel: wgmma_groups
grid: [1]
block: [128]
shared_bytes: 65536
args:
  - {name: bits, type: u32, count: 16384, init: random, seed: 1}
  - {name: group_0, type: u32, count: 1024}
  - {name: group_1, type: u32, count: 1024}
  - {name: group_2, type: u32, count: 1024}
