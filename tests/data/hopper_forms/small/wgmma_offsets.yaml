program: ../ptx/wgmma.ptx
kernel: wgmma_offsets
grid: [1]
block: [128]
shared_bytes: 65536
args:
  - {name: bits, type: u32, count: 16384, init: random, seed: 1}
  - {name: k_128_at_384_base_0, type: u32, count: 1536}
  - {name: k_128_at_384_base_3, type: u32, count: 1536}
  - {name: k_128_at_0_base_5, type: u32, count: 1536}
  - {name: k_64_at_128_base_1, type: u32, count: 1536}
  - {name: k_64_at_0_base_6, type: u32, count: 1536}
  - {name: k_32_at_128_base_0, type: u32, count: 1536}
  - {name: k_32_at_128_base_1, type: u32, count: 1536}
  - {name: k_0_at_128_base_1, type: u32, count: 1536}
  - {name: mn_128_at_384_base_0, type: u32, count: 1536}
  - {name: mn_128_at_384_base_3, type: u32, count: 1536}
  - {name: mn_128_at_0_base_5, type: u32, count: 1536}
  - {name: mn_64_at_128_base_1, type: u32, count: 1536}
  - {name: mn_64_at_0_base_6, type: u32, count: 1536}
  - {name: mn_32_at_128_base_0, type: u32, count: 1536}
  - {name: mn_32_at_128_base_1, type: u32, count: 1536}
  - {name: mn_0_at_128_base_1, type: u32, count: 1536}
