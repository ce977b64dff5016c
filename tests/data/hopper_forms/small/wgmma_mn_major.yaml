program: ../ptx/wgmma.ptx
kernel: wgmma_mn_major
grid: [1]
block: [128]
shared_bytes: 65536
args:
  - {name: bits, type: u32, count: 16384, init: random, seed: 1}
  - {name: swizzle_0, type: u32, count: 5120}
  - {name: swizzle_32, type: u32, count: 5120}
  - {name: swizzle_64, type: u32, count: 5120}
  - {name: swizzle_128, type: u32, count: 5120}
  - {name: a_only, type: u32, count: 1536}
  - {name: b_only, type: u32, count: 1536}
  - {name: registers, type: u32, count: 1536}
  - {name: other_order, type: u32, count: 5120}
  - {name: along_n, type: u32, count: 2048}
  - {name: bf16, type: u32, count: 1536}
