program: ../ptx/wgmma.ptx
kernel: wgmma_k_major
grid: [1]
block: [128]
shared_bytes: 65536
args:
  - {name: bits, type: u32, count: 16384, init: random, seed: 1}
  - {name: swizzle_0, type: u32, count: 1536}
  - {name: swizzle_32, type: u32, count: 1536}
  - {name: swizzle_64, type: u32, count: 1536}
  - {name: swizzle_128, type: u32, count: 1536}
  - {name: columns_apart, type: u32, count: 1536}
  - {name: repeated_rows, type: u32, count: 1536}
  - {name: along_k, type: u32, count: 1536}
  - {name: tf32, type: u32, count: 1536}
  - {name: s8, type: u32, count: 1536}
