program: ../ptx/wgmma.ptx
kernel: wgmma_fp8
grid: [1]
block: [128]
shared_bytes: 65536
args:
  - {name: bits, type: u32, count: 16384, init: random, seed: 1}
  - {name: f32_e4m3_e4m3_shared, type: u32, count: 1536}
  - {name: f32_e4m3_e4m3_registers, type: u32, count: 1536}
  - {name: f16_e4m3_e4m3_shared, type: u32, count: 768}
  - {name: f16_e4m3_e4m3_registers, type: u32, count: 768}
  - {name: f32_e4m3_e5m2_shared, type: u32, count: 1536}
  - {name: f32_e4m3_e5m2_registers, type: u32, count: 1536}
  - {name: f16_e4m3_e5m2_shared, type: u32, count: 768}
  - {name: f16_e4m3_e5m2_registers, type: u32, count: 768}
  - {name: f32_e5m2_e4m3_shared, type: u32, count: 1536}
  - {name: f32_e5m2_e4m3_registers, type: u32, count: 1536}
  - {name: f16_e5m2_e4m3_shared, type: u32, count: 768}
  - {name: f16_e5m2_e4m3_registers, type: u32, count: 768}
  - {name: f32_e5m2_e5m2_shared, type: u32, count: 1536}
  - {name: f32_e5m2_e5m2_registers, type: u32, count: 1536}
  - {name: f16_e5m2_e5m2_shared, type: u32, count: 768}
  - {name: f16_e5m2_e5m2_registers, type: u32, count: 768}
