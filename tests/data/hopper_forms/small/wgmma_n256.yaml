program: ../ptx/wgmma.ptx
kernel: wgmma_n256
grid: [1]
block: [128]
shared_bytes: 65536
args:
  - {name: bits, type: u32, count: 16384, init: random, seed: 1}
  - {name: k_major, type: u32, count: 16384}
  - {name: mn_major, type: u32, count: 16384}
  - {name: f16, type: u32, count: 8192}
  - {name: e4m3, type: u32, count: 16384}
