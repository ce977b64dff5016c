program: ../ptx/wgmma.ptx
kernel: wgmma_narrow
grid: [1]
block: [128]
shared_bytes: 65536
args:
  - {name: bits, type: u32, count: 16384, init: random, seed: 1}
  - {name: n8, type: u32, count: 512}
  - {name: n64, type: u32, count: 4096}
  - {name: n8_f16, type: u32, count: 256}
  - {name: n64_f16, type: u32, count: 2048}
  - {name: n8_s8, type: u32, count: 512}
