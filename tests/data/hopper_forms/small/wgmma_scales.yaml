program: ../ptx/wgmma.ptx
kernel: wgmma_scales
grid: [1]
block: [128]
shared_bytes: 65536
args:
  - {name: bits, type: u32, count: 16384, init: random, seed: 1}
  - {name: no_d, type: u32, count: 1536}
  - {name: predicate_true, type: u32, count: 1536}
  - {name: predicate_false, type: u32, count: 1536}
  - {name: minus_a, type: u32, count: 1536}
  - {name: minus_b, type: u32, count: 1536}
  - {name: minus_both, type: u32, count: 1536}
  - {name: minus_registers, type: u32, count: 1536}
  - {name: minus_tf32, type: u32, count: 1536}
  - {name: minus_e4m3, type: u32, count: 768}
  - {name: no_d_s8, type: u32, count: 1536}
