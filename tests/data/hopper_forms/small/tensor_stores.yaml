program: ../ptx/tensor.ptx
kernel: tensor_stores
grid: [1]
block: [128]
shared_bytes: 4104
args:
  - {name: rank_1, type: u32, count: 100, init: random, seed: 1,
     tensor_map: {shape: [100], box: [24]}}
  - {name: rank_1_box, type: u32, count: 1024, init: random, seed: 101}
  - {name: rank_2, type: u16, count: 960, init: random, seed: 2,
     tensor_map: {shape: [20, 48], box: [5, 24]}}
  - {name: rank_2_box, type: u16, count: 2048, init: random, seed: 102}
  - {name: rank_3, type: u8, count: 2240, init: random, seed: 3,
     tensor_map: {shape: [5, 7, 64], box: [2, 3, 32]}}
  - {name: rank_3_box, type: u8, count: 4096, init: random, seed: 103}
  - {name: rank_4, type: u64, count: 960, init: random, seed: 4,
     tensor_map: {shape: [4, 5, 6, 8], box: [2, 3, 2, 4]}}
  - {name: rank_4_box, type: u64, count: 512, init: random, seed: 104}
  - {name: rank_5, type: f32, count: 2160, init: random, seed: 5, min: -4, max: 4,
     tensor_map: {shape: [3, 4, 3, 5, 12], box: [2, 2, 2, 3, 8]}}
  - {name: rank_5_box, type: f32, count: 1024, init: random, seed: 105, min: -4, max: 4}
  - {name: clipped, type: u32, count: 200, init: random, seed: 6,
     tensor_map: {shape: [10, 20], box: [6, 12]}}
  - {name: clipped_box, type: u32, count: 1024, init: random, seed: 106}
  - {name: outside, type: u32, count: 400, init: random, seed: 7,
     tensor_map: {shape: [2, 10, 20], box: [2, 4, 8]}}
  - {name: outside_box, type: u32, count: 1024, init: random, seed: 107}
  - {name: swizzle_32_row_32_at_0, type: u16, count: 2304, init: random, seed: 8,
     tensor_map: {shape: [24, 96], box: [19, 16], swizzle: 32}}
  - {name: swizzle_32_row_32_at_0_box, type: u16, count: 2048, init: random, seed: 108}
  - {name: swizzle_64_row_64_at_0, type: u16, count: 2304, init: random, seed: 9,
     tensor_map: {shape: [24, 96], box: [19, 32], swizzle: 64}}
  - {name: swizzle_64_row_64_at_0_box, type: u16, count: 2048, init: random, seed: 109}
  - {name: swizzle_128_row_128_at_0, type: u16, count: 2304, init: random, seed: 10,
     tensor_map: {shape: [24, 96], box: [19, 64], swizzle: 128}}
  - {name: swizzle_128_row_128_at_0_box, type: u16, count: 2048, init: random, seed: 110}
  - {name: swizzle_32_row_32_at_128, type: u16, count: 2304, init: random, seed: 11,
     tensor_map: {shape: [24, 96], box: [19, 16], swizzle: 32}}
  - {name: swizzle_32_row_32_at_128_box, type: u16, count: 2048, init: random, seed: 111}
  - {name: swizzle_64_row_64_at_384, type: u16, count: 2304, init: random, seed: 12,
     tensor_map: {shape: [24, 96], box: [19, 32], swizzle: 64}}
  - {name: swizzle_64_row_64_at_384_box, type: u16, count: 2048, init: random, seed: 112}
  - {name: swizzle_128_row_128_at_640, type: u16, count: 2304, init: random, seed: 13,
     tensor_map: {shape: [24, 96], box: [19, 64], swizzle: 128}}
  - {name: swizzle_128_row_128_at_640_box, type: u16, count: 2048, init: random, seed: 113}
