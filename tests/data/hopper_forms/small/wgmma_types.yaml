program: ../ptx/wgmma.ptx
kernel: wgmma_types
grid: [1]
block: [128]
shared_bytes: 65536
args:
  - {name: bits, type: u32, count: 16384, init: random, seed: 1}
  - {name: f32_f16_f16_shared, type: u32, count: 1536}
  - {name: f32_f16_f16_registers, type: u32, count: 1536}
  - {name: f16_f16_f16_shared, type: u32, count: 768}
  - {name: f16_f16_f16_registers, type: u32, count: 768}
  - {name: f32_bf16_bf16_shared, type: u32, count: 1536}
  - {name: f32_bf16_bf16_registers, type: u32, count: 1536}
  - {name: f32_tf32_tf32_shared, type: u32, count: 1536}
  - {name: f32_tf32_tf32_registers, type: u32, count: 1536}
