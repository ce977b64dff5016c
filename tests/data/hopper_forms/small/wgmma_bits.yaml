program: ../ptx/wgmma.ptx
kernel: wgmma_bits
grid: [1]
block: [128]
shared_bytes: 65536
args:
  - {name: bits, type: u32, count: 16384, init: random, seed: 1}
  - {name: s32_b1_b1_shared, type: u32, count: 1536}
  - {name: s32_b1_b1_registers, type: u32, count: 1536}
