program: ../ptx/wgmma.ptx
kernel: wgmma_integers
grid: [1]
block: [128]
shared_bytes: 65536
args:
  - {name: bits, type: u32, count: 16384, init: random, seed: 1}
  - {name: s32_s8_s8_shared, type: u32, count: 1536}
  - {name: s32_s8_s8_registers, type: u32, count: 1536}
  - {name: s32_s8_u8_shared, type: u32, count: 1536}
  - {name: s32_s8_u8_registers, type: u32, count: 1536}
  - {name: s32_u8_s8_shared, type: u32, count: 1536}
  - {name: s32_u8_s8_registers, type: u32, count: 1536}
  - {name: s32_u8_u8_shared, type: u32, count: 1536}
  - {name: s32_u8_u8_registers, type: u32, count: 1536}
  - {name: wraps_up, type: u32, count: 1536}
  - {name: saturates_up, type: u32, count: 1536}
  - {name: wraps_down, type: u32, count: 1536}
  - {name: saturates_down, type: u32, count: 1536}
