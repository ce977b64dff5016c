program: ../ptx/bulk.ptx
kernel: bulk_reductions
grid: [1]
block: [128]
args:
  - {name: u32s, type: u32, count: 448, init: random, seed: 1}
  - {name: s32s, type: u32, count: 256, init: random, seed: 1}
  - {name: u64s, type: u64, count: 224, init: random, seed: 1}
  - {name: s64s, type: u64, count: 96, init: random, seed: 1}
  - {name: counters, type: u32, count: 192, init: random, seed: 1, min: 0, max: 9}
  - {name: f16s, type: u16, count: 512, init: random, seed: 1, min: 0, max: 2047}
  - {name: bf16s, type: u16, count: 512, init: random, seed: 1, min: 0, max: 255}
  - {name: f32s, type: u32, count: 128, init: random, seed: 1, min: 0, max: 16777215}
  - {name: f64s, type: u64, count: 64, init: random, seed: 1, min: 0, max: 9007199254740991}
