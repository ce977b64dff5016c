program: ../ptx/wgmma.ptx
kernel: wgmma_subnormals
grid: [1]
block: [128]
shared_bytes: 65536
args:
  - {name: bits, type: u32, count: 16384, init: random, seed: 1}
  - {name: f32_f16_f16, type: u32, count: 1536}
  - {name: f16_f16_f16, type: u32, count: 768}
  - {name: f32_bf16_bf16, type: u32, count: 1536}
  - {name: f32_tf32_tf32, type: u32, count: 1536}
  - {name: f32_e4m3_e4m3, type: u32, count: 1536}
  - {name: f16_e4m3_e4m3, type: u32, count: 768}
  - {name: f32_e4m3_e5m2, type: u32, count: 1536}
  - {name: f32_e5m2_e5m2, type: u32, count: 1536}
