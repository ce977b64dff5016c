program: ../ptx/wgmma.ptx
kernel: wgmma_sparse_layouts
grid: [1]
block: [128]
shared_bytes: 65536
args:
  - {name: bits, type: u32, count: 16384, init: random, seed: 1}
  - {name: k_0, type: u32, count: 2560}
  - {name: k_32, type: u32, count: 2560}
  - {name: k_64, type: u32, count: 2560}
  - {name: k_128, type: u32, count: 2560}
  - {name: mn_0, type: u32, count: 2560}
  - {name: mn_32, type: u32, count: 2560}
  - {name: mn_64, type: u32, count: 2560}
  - {name: mn_128, type: u32, count: 2560}
